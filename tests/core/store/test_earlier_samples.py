"""A workspace that holds earlier recordings of the samples keeps them, beside today's."""

from contextlib import closing
from dataclasses import replace

from released_samples import FILES, store_with_them
from sqlite_utils import Database

from redraft.core import compare
from redraft.core.analysis.by_round import by_round
from redraft.core.analysis.comparison.related import opening_pair, suggestions
from redraft.core.analysis.opening import opening_run
from redraft.core.classroom import pins
from redraft.core.classroom.lesson import JUDGED, LESSON
from redraft.core.files import bundled
from redraft.core.files.source import Upload
from redraft.core.records import Fork, Label, Run
from redraft.core.store.migrations import m008_critic_alone
from redraft.core.store.samples import open_store, read_sample, restore_samples
from redraft.core.systems.system import System
from redraft.datasets import record

REFLECT, CASE = "sample-sql-reflect", "acdc-albums"


def names(store):
    return {run.name for run in store.runs.all()}


def test_they_keep_their_names_labels_pins_and_forks():
    store = store_with_them()
    run, results = store.runs.get(REFLECT), list(store.results.each(REFLECT))
    store.labels.add(REFLECT, [Label(CASE, "correct", "a model", 1, "model")])
    pins.add_pin(store, pins.Pin("rounds", {"run": REFLECT, "case": CASE}, ""))
    store.add(Run("fork", "typed", fork=Fork(REFLECT, CASE, 0, 1)), results[:1])

    store = open_store()
    assert names(store) == {*bundled.files("samples"), *(f"{name}-2" for name in FILES)}
    assert store.runs.get(REFLECT).id == run.id and list(store.results.each(REFLECT)) == results
    assert [len(store.labels.all(name)) for name in (REFLECT, f"{REFLECT}-2")] == [1, 0]
    assert pins.read_pins(store)[0].view["run"] == run.id
    assert store.runs.get("fork").fork.run == REFLECT
    newer = store.runs.get(f"{REFLECT}-2")
    assert newer.version.model == record.MODEL and newer.label != run.label


def test_pages_and_the_lesson_open_on_the_newer_ones():
    store_with_them()
    store = open_store()
    runs = store.runs.all()
    shown = [opening_run("rounds", runs).name, opening_run("trace", runs).name, *opening_pair(runs)]
    shown += [name for pair in suggestions(runs) for name in (pair.a, pair.b)]
    for topic in LESSON:
        values = topic.example(store).view.values
        shown += [values[key] for key in ("run", "a", "b") if key in values]
    assert {store.runs.get(name).version.model for name in shown} == {record.MODEL}


def test_the_lesson_stays_whole_when_the_earlier_ones_are_deleted():
    store_with_them()
    store = open_store()
    for name in FILES:
        store.runs.delete(name)
    store.runs.rename(JUDGED, f"{JUDGED}-2")
    assert [topic.missing(store) for topic in LESSON] == [[]] * len(LESSON)
    views = [topic.example(store).view.values for topic in LESSON]
    assert {view[key] for view in views for key in ("run", "a", "b") if key in view} <= names(store)
    store.runs.delete(f"{REFLECT}-2")
    assert {name for topic in LESSON for name in topic.missing(store)} == {REFLECT}


def test_a_deleted_sample_does_not_return_as_a_newer_recording():
    store_with_them().runs.delete(REFLECT)
    store = open_store()
    assert not {REFLECT, f"{REFLECT}-2"} & names(store)
    restore_samples(store)
    restored = names(store)
    assert {REFLECT, f"{REFLECT}-2"} <= restored
    restore_samples(store)
    assert names(store) == restored


def test_a_pins_file_brings_the_recording_that_was_pinned(tmp_path, monkeypatch):
    store = store_with_them()
    pinned = store.results.get(REFLECT, CASE)
    pins.add_pin(store, pins.Pin("rounds", {"run": REFLECT, "case": CASE}, ""))
    file = Upload("pins.json", pins.export_pins(store))
    monkeypatch.setenv("REDRAFT_HOME", str(tmp_path / "elsewhere"))
    pins.import_pins(store := open_store(), file)
    assert store.results.get(pins.read_pins(store)[0].view["run"], CASE) == pinned
    assert store.results.get(REFLECT, CASE) != pinned


def test_their_critic_is_counted_alone_whether_loaded_now_or_migrated():
    store = store_with_them()

    def approved():
        wrong = by_round(store, REFLECT).critic.wrong_passed
        return wrong.count, wrong.share.n

    assert approved() == (49, 69)
    with closing(Database(store.db.path)) as db:
        db.execute("UPDATE rounds SET problems = 1 WHERE problems = 0 AND feedback_problems")
        assert approved() == (5, 69)
        m008_critic_alone(db)
    assert approved() == (49, 69)


def test_one_goes_on_with_its_own_prompts_whatever_the_defaults_say(server):
    run, (result, *_), _ = read_sample(FILES[REFLECT])
    today = record.evaluation("sql-reflect").system.version
    assert run.version.prompts["draft"] != today.prompts["draft"]
    server.respond(lambda body: '{"problems": []}')
    System(replace(run.version, model="scripted", base_url=server.url)).run(result.case.input)
    assert server.requests[0]["messages"] == list(result.trace.calls[0].messages)


def test_their_invoice_comparison_tells_the_right_day_from_the_right_form():
    store_with_them()
    warnings = compare("sample-invoice-vague", "sample-invoice-clear").warnings
    assert warnings[-1].endswith("the right day in any form, A has 26 of 44 and B has 14 of 44.")
