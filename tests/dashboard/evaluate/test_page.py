from functools import partial

import pytest
from classroom import classroom_of, ticket_of
from headless import open_page, press, shown

from redraft.core.classroom.allowances import allow_each
from redraft.core.engine import jobs
from redraft.core.evaluation.form import editing
from redraft.core.files.write import write_atomically
from redraft.core.store.samples import open_store
from redraft.core.store.student_store import StudentStore
from redraft.core.strategies import STRATEGIES
from redraft.core.systems import variants
from redraft.core.version import Version
from redraft.dashboard import gate, session

visit = partial(open_page, "evaluate")


@pytest.fixture(autouse=True)
def chosen_model(server):
    open_store().settings.set("model", {"name": "scripted", "base_url": server.url})


def test_it_opens_ready_to_run_and_warns_past_one_change():
    app = visit()
    assert "One thing differs" in shown(app)
    assert "10 cases" in shown(app)
    assert not next(b for b in app.button if b.label == "Evaluate A and B").disabled
    app.selectbox("evaluate-setting").set_value("temperature").run()
    app.number_input("evaluate-b-temperature").set_value(0.5).run()
    assert "2 things differ" in shown(app)
    assert "0.0 → 0.5" in shown(visit())


def test_every_setting_has_an_editor():
    versions = [Version(strategy=s) for s in STRATEGIES]
    versions += [Version(task="essay"), Version(task="text")]
    app, seen = visit(**{"from": "sql-direct"}), set()
    for version in versions:
        for setting in ("task", "strategy"):
            app.selectbox("evaluate-setting").set_value(setting).run()
            app.selectbox(f"evaluate-b-{setting}").set_value(getattr(version, setting)).run()
        for setting in set(variants.settings_of(version)) - seen:
            app.selectbox("evaluate-setting").set_value(setting).run()
            assert "hue-error" not in shown(app), setting
            seen.add(setting)
    assert seen >= set(variants.EDITABLE)


def test_a_link_sets_the_form_and_a_stale_one_says_what_is_missing():
    app = visit(**{"from": "sql-vote", "cases": "sql-tuning"})
    assert "sql · vote" in shown(app)
    assert app.selectbox("evaluate-cases").value == "sql-tuning"
    assert "no run or version &quot;gone&quot;" in shown(visit(**{"from": "gone"}))
    assert "no cases named &quot;gone&quot;" in shown(visit(cases="gone"))


def test_spider_questions_run_on_chinook(workspace):
    (workspace / "cases").mkdir()
    cases = b"input,reference\nHow many?,SELECT 1 FROM Track\n"
    write_atomically(workspace / "cases/spider-chinook.csv", cases)
    assert shown(visit(cases="spider-chinook")).count("database: chinook") == 2


def test_a_version_with_a_function_is_refused(workspace):
    (workspace / "versions").mkdir()
    write_atomically(workspace / "versions/own.toml", b'function = "mine:answer"')
    assert "which a page or an upload may not do" in shown(visit(**{"from": "own"}))


def start_button(app):
    return next(button for button in app.button if button.label.startswith("Evaluate"))


def finish(app):
    start_button(app).click().run()
    jobs.find("evaluate").thread.join()
    assert not jobs.find("evaluate").error


def write_cases(workspace, name, data):
    (workspace / "cases").mkdir(exist_ok=True)
    write_atomically(workspace / "cases" / name, data)


def test_a_refused_edit_stays_in_its_box_and_blocks_the_click_that_follows_it(server):
    app = visit()
    app.selectbox("evaluate-setting").set_value("prompt:draft").run()
    app.text_area("evaluate-b-prompt:draft").set_value("Guess.")
    start_button(app).click().run()
    assert (server.requests, open_store().runs.all(["live"])) == ([], [])
    reloaded = visit()
    assert reloaded.text_area("evaluate-b-prompt:draft").value == "Guess."
    assert "leaves out the input" in shown(reloaded) and start_button(reloaded).disabled
    assert not start_button(press(reloaded, "Drop that edit")).disabled


def test_a_link_counts_once_and_can_be_undone():
    visit().text_area("evaluate-b-system").set_value("My own words.").run()
    app = visit(**{"from": "sql-vote"})
    assert "sql · vote" in shown(app) and "from" not in app.query_params
    press(visit(), "Undo")
    assert visit().text_area("evaluate-b-system").value == "My own words."


def test_only_a_model_is_told_to_turn_off_the_cache_to_see_noise():
    app = visit()
    app.selectbox("evaluate-source-b").set_value(editing.COPY).run()
    assert "noise, turn off cached replies under Options and run it as it is." in shown(app)
    app.selectbox("evaluate-source-a").set_value(editing.SERVICE).run()
    app.selectbox("evaluate-source-b").set_value(editing.COPY).run()
    assert "noise, run it as it is." in shown(app)


def test_a_service_is_b_and_both_versions_get_the_fields(workspace, server, monkeypatch):
    monkeypatch.setenv("SERVICE_KEY", "Bearer secret-1234")
    server.respond(lambda body: body["messages"][0]["content"])
    write_cases(workspace, "rag.csv", b"input,reference,field: context\nWhere?,Lima,Lima\n")
    app = visit(cases="rag")
    app.selectbox("evaluate-setting").set_value("system").run()
    app.text_area("evaluate-a-system").set_value("{context}").run()
    app.selectbox("evaluate-source-b").set_value("service:").run()
    assert "Type the service" in shown(app) and start_button(app).disabled
    for setting, with_key in (("url", f"{server.url}?api_key=sk1234"), ("headers", "X=sk1234")):
        app.text_input(f"evaluate-b-{setting}").set_value(with_key).run()
        assert "hue-error" in shown(app) and "sk1234" not in shown(app)
        assert not any(b"sk1234" in path.read_bytes() for path in workspace.glob("*.sqlite*"))
    body = '{"model": "m", "messages": [{"role": "user", "content": "{input} {context}"}]}'
    app.text_input("evaluate-b-url").set_value(f"{server.url}/chat/completions")
    app.text_area("evaluate-b-body").set_value(body)
    app.text_input("evaluate-b-answer").set_value("choices.0.message.content")
    app.text_input("evaluate-b-headers").set_value("Authorization=SERVICE_KEY").run()
    assert "1 call, and the calls that your own system makes" in shown(app)
    finish(app)
    store = open_store()
    b, a = store.runs.all(["live"])
    outputs = [store.results.get(r.id, store.results.outcomes(r.id)[0].case.id) for r in (a, b)]
    assert [result.trace.output for result in outputs] == ["Lima", "Where? Lima"]
    assert server.headers[-1]["authorization"] == "Bearer secret-1234"
    assert "It is not run again" in shown(visit(**{"from": b.id}))


def test_a_deleted_run_can_be_brought_back_from_the_list():
    open_store().runs.delete("sample-sql-direct")
    app = press(visit(view="runs"), "Bring it back")
    assert app.selectbox("select-run").value == "sample-sql-direct"


def test_a_recordings_version_and_its_judge_run_on_the_chosen_model(server):
    server.respond(lambda body: '{"problems": [], "reason": "Fine.", "grade": "pass"}')
    open_store().settings.set("model", {"name": "scripted", "base_url": server.url})
    app = visit(**{"from": "sample-text-reflect"})
    start_button(app).click().run()
    jobs._jobs["/evaluate"].thread.join()
    runs = open_store().runs.all(["live"])
    assert {(run.version.model, run.graders[0].model) for run in runs} == {("scripted", "scripted")}
    assert all(open_store().results.count(run.id) == 4 for run in runs)


def test_a_student_evaluates_on_the_class_model_and_is_offered_no_service(monkeypatch, server):
    server.respond(lambda body: "SELECT 1")
    room = classroom_of(open_store(), "Student A")
    (student,) = room.roster.students
    allow_each(open_store(), [student.owner], 100)
    monkeypatch.setattr(gate, "classroom", room)
    monkeypatch.setattr(session, "_ticket", lambda: ticket_of(room, "Student A"))
    app = visit(**{"from": "sample-sql-direct"})
    assert "An HTTP service" not in app.selectbox("evaluate-source-b").options
    assert "Model" not in app.selectbox("evaluate-setting").options
    app.number_input("evaluate-limit").set_value(2).run()
    start_button(app).click().run()
    jobs._jobs[f"{student.owner}/evaluate"].thread.join()
    own = StudentStore(open_store(), student.owner)
    assert [own.results.count(run.id) for run in own.runs.all(["live"])] == [2, 2]
    assert open_store().runs.all(["live"]) == [] and room.allowance(student.owner).spent > 0
