"""Every view of every page, on a workspace in which each text is Markdown, HTML and a formula."""

import re
from dataclasses import replace
from urllib.parse import urlencode

import pytest
from faults import empty_store
from pages import settle, use_model, visit
from playwright.sync_api import expect

from redraft.core.classroom import lesson, pins
from redraft.core.records import Case, Credit, Grade, GraderInfo, Label, Result, Run
from redraft.core.rubric import Criterion, Rubric
from redraft.core.trace import Call, Exchange, Plan, Rows, Source, Sources, Step, ToolUse, Trace
from redraft.core.version import Version

TEXT = "<i>zz</i> ![zz](/zz.png) <img src=/zz.png> **zz** $zz$ [zz](/zz)"
CALL = Call(TEXT, ({"role": "user", "content": TEXT},), TEXT, {TEXT: TEXT}, TEXT, prompt_tokens=1)
USE = ToolUse(TEXT, {TEXT: TEXT}, 1)
REFLECTION = [
    {"kind": "draft", "call": CALL},
    {"kind": "feedback", "detail": Rows((TEXT,), ((TEXT,),)), "problems": (TEXT,)},
    {"kind": "critique", "call": CALL, "problems": (TEXT,)},
    {"kind": "revision", "call": CALL},
    {"kind": "feedback", "detail": Sources(TEXT, TEXT, (Source(TEXT, TEXT, TEXT),))},
]
AGENT = [
    {"kind": "unreadable", "call": CALL, "problems": (TEXT,)},
    {"kind": "plan", "call": CALL, "detail": Plan((USE,))},
    {"kind": "action", "detail": USE, "parent": 1},
    {"kind": "observation", "problems": (TEXT,), "parent": 2},
    *({"kind": kind} for kind in ("thought", "invented", "human", "answer")),
]
A, B, AGENT_RUN = (f"{name} {TEXT}" for name in ("a", "b", "agent"))
COMPARE_TABS = ("overview", "cases", "changes", "failures", "cost", "slices", "history")
VIEWS = {
    "": [{"tab": "pins"}, {"tab": "labs", "lab": "judge"}],
    "rounds": [
        *({"run": B, "view": view} for view in ("rounds", "pair", "feedback")),
        {"run": B, "open": 2},
        {"run": B, "pin": 1, "case": f"1 {TEXT}", "present": 1, "step": 9},
        {"run": TEXT},
    ],
    "trace": [
        *({"run": AGENT_RUN, "view": view} for view in ("one", "pair", "levels", "run")),
        {"run": AGENT_RUN, "panel": "calls"},
        {"run": AGENT_RUN, "present": 1, "step": 9},
    ],
    "judge": [
        {"run": A, "view": view}
        for view in ("agreement", "bias", "people", "rubric", "two", "class", "labels")
    ],
    "compare": [{"a": A, "b": B, "view": view} for view in (*COMPARE_TABS, "components")],
    "evaluate": [{"from": B}, {"view": "runs", "run": A}],
    "settings": [{}],
}
# Whatever the text would have become, if it had been read as markup.
MARKUP = """() => [...document.querySelectorAll('i, em, strong, a, img, .katex, tspan')]
    .filter(e => e.textContent.trim() == 'zz' || e.matches('.katex, [src*=zz], [href$=zz]'))
    .map(e => e.outerHTML)"""


def stays_text(page, query):
    for chart in page.get_by_test_id("stPlotlyChart").all():
        chart.locator(".main-svg").first.wait_for(state="attached")
    assert page.locator('.notice[role="alert"]').all_inner_texts() == [], query
    assert page.evaluate(MARKUP) == [], query
    typed = page.locator("input").evaluate_all("boxes => boxes.map(box => box.value)")
    assert "<i>zz</i> ![zz]" in " ".join([page.inner_text("body"), *typed]), query


def result(number, passed, steps):
    case = Case(f"{number} {TEXT}", TEXT, TEXT, tags={TEXT: f"{number % 2} {TEXT}"})
    steps = [Step(n, text=f"{TEXT} {n}", seconds=1, **step) for n, step in enumerate(steps)]
    trace = Trace(TEXT, tuple(steps), "answered", (Exchange(TEXT, TEXT),), ((TEXT,),))
    grade = Grade.of(passed, TEXT[:40])
    judged = Grade.of(number % 3 == 0, TEXT)
    grades = [replace(judged, grader=f"{n} {TEXT}", criterion=TEXT) for n in (1, 2)]
    return Result(case, trace, grade, tuple(grades), (Grade.of(False, TEXT), grade))


@pytest.fixture(autouse=True)
def hostile(workspace, server):
    store, rubric = empty_store(workspace), Rubric(TEXT, (Criterion(TEXT, TEXT),))
    judges = tuple(GraderInfo(f"{n} {TEXT}", "judge", TEXT, rubric) for n in (1, 2))
    fed = Version(TEXT, strategy="reflect", model=TEXT, system=TEXT, criteria=TEXT)
    versions = {
        A: replace(fed, feedback=False),
        B: fed,
        AGENT_RUN: replace(fed, strategy="plan", tools=(TEXT,)),
    }
    for place, (name, version) in enumerate(versions.items()):
        run = Run(name, "live", version, judges, name, TEXT, "same", 6, credit=Credit(*[TEXT] * 6))
        steps = AGENT if name == AGENT_RUN else REFLECTION
        results = [result(n, n % 2 == place % 2, steps) for n in range(6)]
        labels = [
            Label(each.case.id, TEXT, f"{rater} {TEXT}", n % 2, note=TEXT)
            for n, each in enumerate(results)
            for rater in (1, 2)
        ]
        store.add(run, results, labels)
    pins.add_pin(store, pins.Pin("rounds", {"run": B}, TEXT))
    use_model(server, TEXT)


@pytest.fixture(autouse=True)
def nothing_is_fetched(hostile, page):
    asked = []
    page.on("request", lambda request: asked.append(request.url.partition("?")[0]))
    yield
    assert [url for url in asked if re.search(r"/zz\b", url)] == []


@pytest.mark.parametrize("name", VIEWS, ids=lambda name: name or "start")
def test_text_stays_text(page, name):
    for query in VIEWS[name]:
        visit(page, f"/{name}?{urlencode(query)}")
        stays_text(page, query)


def test_text_stays_text_in_the_lesson_and_the_labs(page, workspace):
    """Anyone may give a run the name of one of the lesson's recordings."""
    store = empty_store(workspace)
    for name in {name for topic in lesson.LESSON for name in topic.needs}:
        like = {lesson.AGENT: AGENT_RUN, lesson.WITHOUT_FEEDBACK: A}.get(name, B)
        run = store.runs.get(like)
        graders = (GraderInfo("date"), *run.graders)
        copy = replace(
            run, name=name, graders=graders, version=replace(run.version, task="invoice")
        )
        store.add(copy, list(store.results.each(like)), store.labels.all(like))
    visit(page, "/")
    stays_text(page, "start")
    for number in range(1, len(lesson.LESSON) + 1):
        page.keyboard.press("n")
        expect(page.locator(".st-key-guide")).to_contain_text(f"Stop {number} of")
        settle(page)
        page.keyboard.press("a")
        expect(page.locator(".guide-answer")).to_be_visible()
        if "view=grade" in page.url:
            page.get_by_role("textbox", name="Your name").fill(TEXT)
            page.get_by_role("button", name="Start grading").click()
            expect(page.locator(".judge-item")).to_be_visible()
        settle(page)
        stays_text(page, page.url)
    visit(page, "/?tab=labs&lab=invoices")
    page.get_by_role("textbox", name="Your name").fill(TEXT)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Export my result")).to_be_enabled()
    stays_text(page, "lab")
