"""Each lab's script runs from start to end, against the scripted server."""

import json
import runpy
from pathlib import Path

import pytest

from redraft.core import Model, load_run
from redraft.core.classroom.labs import ESSAYS, LABS

SCRIPTS = Path(__file__).parents[2] / "docs/labs"
SPEC = {
    "title": "Rainfall",
    "mark": "line",
    "encoding": {
        "x": {"field": "month", "type": "ordinal", "title": "Month"},
        "y": {"field": "rainfall", "type": "quantitative", "title": "Rainfall"},
    },
}


@pytest.fixture
def run_lab(server, monkeypatch, tmp_path, capsys):
    make = Model.__init__
    monkeypatch.setattr(
        Model, "__init__", lambda model, name, **_: make(model, name, base_url=server.url)
    )
    monkeypatch.chdir(tmp_path)

    def run(name):
        runpy.run_path(str(SCRIPTS / LABS[name].script))
        return capsys.readouterr().out

    return run


def test_the_essay_lab_passes_the_students_critique_to_the_writer(run_lab, server):
    done = '{"problems": []}'
    server.script("First.", '{"problems": ["Short."]}', "Second [Nuclear power].", done)
    server.script("Mine [Nuclear power].", done)
    printed = run_lab("essay")
    assert "critique (yours)" in printed
    assert printed.count("Stopped: no_problems") == 2
    assert "strongest argument against" in json.dumps(server.requests[4])


def test_the_invoice_lab_compares_ten_cases(run_lab, server):
    server.respond(lambda body: '{"due_date": "1999/01/01"}')
    printed = run_lab("invoices")
    assert len(server.requests) == 20
    assert printed.count("Wrong date") == 10
    assert "cannot tell yet" in printed.lower()


def test_the_judge_lab_holds_the_judge_against_the_typed_grades(run_lab, server, monkeypatch):
    essays = len(load_run(ESSAYS))
    grades = iter(["fail", *["Pass"] * (essays - 1)])
    monkeypatch.setattr("builtins.input", lambda prompt: next(grades))
    server.respond(lambda body: '{"reason": "It does.", "grade": "pass"}')
    assert f"agreed with you on {essays - 1} of {essays}" in run_lab("judge")


def test_the_homework_saves_each_picture(run_lab, server, tmp_path):
    server.script(json.dumps(SPEC), '{"problems": []}')
    assert "Stopped: no_problems" in run_lab("chart")
    assert (tmp_path / "chart-0.png").read_bytes().startswith(b"\x89PNG")
