import json
import re
import time
from functools import partial

import pytest
from headless import open_page, press, shown
from reflections import APPROVAL, RIGHT, WRONG, objection, record, record_twins
from scripted import Failure

from redraft.core.classroom import pins
from redraft.core.engine import jobs
from redraft.core.store.samples import open_store

visit = partial(open_page, "rounds")


@pytest.fixture
def store(server):
    store = open_store()
    store.settings.set("model", {"name": "scripted", "base_url": server.url})
    return store


def finished(store):
    """The newest typed run, once its job has ended."""
    run = store.runs.all(["typed"])[0]
    while jobs.find(run.name).running:
        time.sleep(0.02)
    return run, store.results.get(run.name, "typed")


def test_a_run_opens_on_a_fixed_case_and_its_counts_lead_to_cases(store, server):
    record_twins(store, server)
    app = visit(run="with")
    page = shown(app)
    assert "<del>Album</del><ins>Track</ins>" in page
    assert "a case that improved. In all, 1 of 3 did" in page
    app = visit(run="with", view="run")
    assert "It approved 3 of 4 wrong versions" in shown(app)
    assert "Count the tracks." in shown(app.button(key="lead-broken-1").click().run())
    assert len(app.selectbox(key="select-case").options) == 1
    assert "<del>" not in shown(visit(run="with", diff="0"))
    assert "not in this workspace" in shown(visit(run="gone"))
    assert "does not have" in shown(visit(run="with", open="99"))


def test_the_presenter_hides_grades_until_the_last_press(store, server):
    record_twins(store, server)
    place = {"run": "with", "case": "case-2", "present": "1"}
    first, all_steps, last = (shown(visit(**place, step=str(n))) for n in (1, 9, 10))
    assert "FROM Songs" in first
    assert "no such table" not in first
    assert "Revision 2" in all_steps
    assert "✓ pass" not in all_steps
    assert "✓ pass" in last
    without, both = (shown(visit(**place, view="feedback", step=str(n))) for n in (2, 3))
    assert "No problems." in without
    assert "no such table" not in without
    assert "no such table" in both


def test_an_empty_workspace_asks_a_question_with_another_critic(store, server):
    for run in store.runs.all():
        store.runs.delete(run.name)
    server.script(WRONG, APPROVAL)
    app = visit()
    assert "No run here has rounds yet" in shown(app)
    next(box for box in app.text_input if box.label == "Critic model").set_value("strict")
    press(app, "Run")
    _, result = finished(store)
    assert [request["model"] for request in server.requests] == ["scripted", "strict"]
    assert result.grade.status == "fail"  # the example is a bundled case, so it has a reference


def test_an_edited_direct_draft_is_reflected_on_in_a_copy(store, server):
    record(store, server, "direct", {"How many tracks?": [WRONG]}, strategy="direct")
    server.script(APPROVAL)
    app = visit(run="direct", edit="0")
    app.text_area(key="rewrite-0").set_value(RIGHT)
    press(app, "Continue from here")
    run, result = finished(store)
    assert (run.fork.run, result.grade.status) == ("direct", "pass")
    assert [step.kind for step in result.trace.steps] == ["draft", "feedback", "critique"]
    assert store.results.get("direct", "case-1").trace.output == WRONG


def test_a_stored_failure_is_retried_in_a_copy(store, server):
    record(store, server, "run", {"How many?": [WRONG, objection("No."), Failure(400, "Broke.")]})
    server.script(RIGHT, APPROVAL)
    app = visit(run="run")
    assert "status 400: Broke" in shown(app)
    press(app, "Retry from here")
    assert [grade.status for grade in finished(store)[1].round_grades] == ["fail", "pass"]


def test_the_page_says_what_a_charts_critic_received(store, server):
    encoding = {"x": {"field": "drink"}, "y": {"field": "cups", "aggregate": "sum"}}
    spec = json.dumps({"mark": "bar", "encoding": encoding})
    replies = [spec, APPROVAL]
    blind = [spec, Failure(400, "This model does not support image input."), APPROVAL]
    for name, script in (("sees", replies), ("blind", blind)):
        record(store, server, name, {"Cups by drink.": script}, None, task="chart", rounds=0)
    assert "received the picture" in shown(visit(run="sees"))
    page = shown(visit(run="blind"))
    assert "but no picture" in page
    assert 'src="data:image/png' in page


def test_a_conversation_has_the_same_columns_and_marks_invented_citations(store, server):
    replies = ["Yes [Smith 2020].", "Cite more.", "FINAL ESSAY\nYes [Nuclear power] [Jones]."]
    scripts = {"Should we build nuclear power plants?": replies}
    settings = {"task": "essay", "strategy": "converse"}
    record(store, server, "chat", scripts, None, [lambda output, reference: True], **settings)
    page = shown(visit(run="chat", diff="0"))
    assert "Yes <mark>[Smith 2020]</mark>." in page
    assert "Yes [Nuclear power] <mark>[Jones]</mark>." in page
    assert "Model-written science notes" in page


def test_the_last_press_shows_the_grade_of_every_version(store, server):
    replies = [WRONG, *(r for n in range(3) for r in (objection("No."), f"{RIGHT} t{n}")), APPROVAL]
    record(store, server, "long", {"How many?": replies}, rounds=3)
    page = shown(visit(run="long", case="case-1", present="1", step="99"))
    grades = re.findall(r"<b>([\w ]+)</b> <span[^>]*>([^<]+)", page)
    assert grades == [("Draft", "✗ fail"), *((f"Revision {n}", "✓ pass") for n in (1, 2, 3))]


def test_a_version_is_marked_against_the_one_that_it_returns_to(store, server):
    replies = [WRONG, objection("Look."), "PRAGMA table_list", objection("Now."), RIGHT, APPROVAL]
    record(store, server, "run", {"How many?": replies})
    page = shown(visit(run="run"))
    assert "<del>Album</del><ins>Track</ins>" in page and "marked against draft" in page


def test_only_a_trend_is_charted(store, server):
    record_twins(store, server)
    record(store, server, "two", {"How many?": [WRONG, objection("No."), RIGHT, APPROVAL]})
    level = [WRONG, objection("No."), f"{WRONG} a", objection("No."), f"{WRONG} b", APPROVAL]
    record(store, server, "level", {"How many?": level})
    for name, charts in (("with", 1), ("two", 0), ("level", 0)):
        app = visit(run=name, view="run")
        assert "The rounds fixed" in shown(app) and len(app.get("plotly_chart")) == charts


def test_a_typed_text_is_judged_by_its_criteria_and_asked_again_if_unreadable(store, server):
    server.script("A notice.", APPROVAL)
    app = visit(ask="text")
    next(box for box in app.text_input if "Criteria" in box.label).set_value("Name the cat")
    press(app, "Run")
    run, _ = finished(store)
    for reply, status in (("Hm.", "ungraded"), ('{"reason": "No name.", "grade": "fail"}', "fail")):
        server.script(reply)
        press(visit(run=run.id), "Grade it")
        jobs.find(f"grade {run.id}").thread.join()
        assert "Name the cat" in json.dumps(server.requests[-1])
        assert finished(store)[1].grade.status == status
    app = visit(run=run.id)
    assert "No name." in shown(app) and "A model gave these grades" in shown(app)
    assert "Grade it" not in [button.label for button in app.button]


def test_an_unsent_edit_is_kept_for_its_own_case(store, server):
    record_twins(store, server)
    visit(run="with", case="case-1", edit="0").text_area(key="rewrite-0").set_value("Mine").run()
    texts = [visit(run="with", case=f"case-{n}", edit="0").text_area[0].value for n in (1, 3)]
    assert texts == ["Mine", RIGHT]


def test_a_pins_note_stands_only_over_its_own_example(store, server):
    record_twins(store, server)
    pins.add_pin(store, pins.Pin("rounds", {"run": "with", "case": "case-2"}, "Look here"))
    [pin] = pins.read_pins(store)
    store.runs.rename("with", "renamed")
    page = shown(visit(**pin.view, pin="1"))
    assert "Look here" in page and "FROM Songs" in page
    assert "Look here" not in shown(visit(run="renamed", case="case-1", pin=pin.id))
    store.runs.delete("renamed")
    app = visit(**pin.view, pin=pin.id)
    assert "was deleted" in shown(app) and "rounds-step" not in shown(app)
    assert "FROM Songs" in shown(press(app, "Restore the run"))


def test_a_link_to_another_page_keeps_the_lesson(store):
    app = open_page("compare", lesson="7", view="cases")
    to_rounds = [link.proto for link in app.get("page_link") if "Rounds" in link.proto.label]
    assert to_rounds and all("lesson=7" in link.query_string for link in to_rounds)


def test_a_recording_says_that_it_is_one_and_names_its_model_once(store):
    run = store.runs.get("sample-sql-reflect")
    (line,) = re.findall(r"Model: .*?</div>", shown(visit(run=run.name)))
    assert line.count(run.version.model) == 1 and f"Recording, {run.created[:10]}" in line


def test_the_sides_of_a_pair_do_not_repeat_the_model_of_the_heading(store):
    run = store.runs.get("sample-sql-reflect")
    page = shown(visit(run=run.name, view="feedback"))
    sides = re.findall(r"<b>With(?:out)? feedback</b>.*?</div>", page)
    assert len(sides) == 2 and all("Recording, " in side for side in sides)
    assert run.version.model in page and run.version.model not in "".join(sides)
