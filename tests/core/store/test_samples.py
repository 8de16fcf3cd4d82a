"""The recorded samples, and the page that reports them."""

import gzip
import re
import runpy
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest

from redraft.core.evaluation.run import cases_hash
from redraft.core.files import bundled
from redraft.core.store.archive import read_archive
from redraft.core.store.samples import open_store
from redraft.core.strategies import strategy_of
from redraft.core.systems.system import System
from redraft.datasets import record

ROOT = Path(__file__).parents[3]


def text_of(name):
    return gzip.decompress(bundled.files("samples")[f"sample-{name}"].read_bytes()).decode()


@cache
def sample(name):
    return read_archive(text_of(name), name)


def first_calls(name):
    calls = (result.trace.calls[0] for result in sample(name).results)
    return [(call.messages, call.settings, call.reply) for call in calls]


def test_a_new_workspace_holds_every_sample_and_each_has_its_version_file():
    assert {run.name for run in open_store().runs.all()} == {f"sample-{n}" for n in record.SAMPLES}
    assert record.SAMPLES.keys() <= bundled.files("versions").keys()


@pytest.mark.parametrize("name", record.SAMPLES)
def test_a_sample_is_a_whole_recording_of_one_model(name):
    run, results = sample(name).run, sample(name).results
    cases = record.evaluation(name).cases
    assert (run.origin, run.title) == ("sample", record.SAMPLES[name].title)
    assert [result.case.id for result in results] == [case.id for case in cases]
    assert (run.planned, run.cases_hash) == (len(cases), cases_hash(cases))
    assert all(result.trace.finished and result.trace.calls for result in results)
    assert {call.model for result in results for call in result.trace.calls} == {record.MODEL}
    assert run.version.model == record.MODEL
    assert not re.search(r"/(tmp|home|root|work|Users)/", text_of(name))


@pytest.mark.parametrize("name", record.SAMPLES)
def test_a_sample_carries_its_own_prompts_and_has_the_settings_of_its_version_file(name):
    recorded, present = sample(name).run.version, record.evaluation(name).system.version
    assert set(strategy_of(recorded).prompts) <= recorded.prompts.keys() <= present.prompts.keys()
    assert replace(recorded, prompts=present.prompts).changed(present) == []
    assert System(recorded).version.prompts.items() >= recorded.prompts.items()


@pytest.mark.parametrize("name", ["sql-reflect", "sql-reflect-no-feedback", "sql-vote"])
def test_every_sql_strategy_starts_from_the_direct_draft(name):
    assert first_calls(name) == first_calls("sql-direct")


def test_invoice_reflection_starts_from_the_clear_draft():
    assert first_calls("invoice-reflect") == first_calls("invoice-clear")


@pytest.mark.parametrize(
    ("a", "b", "setting"),
    [
        ("sql-reflect", "sql-reflect-no-feedback", "feedback"),
        ("invoice-vague", "invoice-clear", "system"),
    ],
)
def test_samples_made_to_be_compared_differ_in_one_setting(a, b, setting):
    assert sample(a).run.version.changed(sample(b).run.version) == [setting]


def test_recording_again_calls_no_model_and_writes_the_same_bytes(server, tmp_path, monkeypatch):
    monkeypatch.setattr(record, "MODEL", "scripted")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setitem(record.SAMPLES, "sql-direct", record.Sample("Two", "sql", 2))
    server.script("SELECT 1", "SELECT 2")
    store, folder = record.Store(tmp_path / "work.sqlite"), tmp_path / "samples"
    folder.mkdir()
    first = record.record("sql-direct", store, folder).read_bytes()
    assert record.record("sql-direct", store, folder).read_bytes() == first
    assert len(server.requests) == 2
    results = read_archive(gzip.decompress(first).decode(), "the sample").results
    assert [result.trace.output for result in results] == ["SELECT 1", "SELECT 2"]


def test_the_results_page_holds_the_current_tables():
    page = (ROOT / "docs" / "results.md").read_text("utf-8")
    for title, table in runpy.run_path(str(ROOT / "benchmarks" / "results.py"))["tables"]().items():
        assert table in page, f"{title}: paste the output of benchmarks/results.py"
