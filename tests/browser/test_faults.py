"""The dashboard outlives a full disk, and says what was not saved."""

import resource
import sys

import pytest
from faults import empty_store
from judged import add_run
from pages import settle, use_model, visit
from playwright.sync_api import expect

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="sets another process's limits")


@pytest.fixture(autouse=True)
def store(workspace, server):
    store = empty_store(workspace)
    use_model(server)
    return store


def room_on_disk(dashboard, size):
    resource.prlimit(dashboard.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


def test_a_grade_that_the_disk_refuses_is_given_again(page, dashboard, store):
    add_run(store)
    visit(page, "/judge?run=answers&view=grade")
    page.get_by_role("textbox", name="Your name").fill("A model")
    page.get_by_role("button", name="Start grading").click()
    settle(page)
    output = page.locator(".judge-item").inner_text()

    room_on_disk(dashboard, 2_000)
    page.get_by_role("button", name="Pass").click()
    expect(page.get_by_role("alert")).to_contain_text("That was not saved")
    expect(page.get_by_role("alert")).to_contain_text("full")
    assert page.locator(".judge-item").inner_text() == output and not store.labels.all("answers")

    room_on_disk(dashboard, resource.RLIM_INFINITY)
    page.get_by_role("button", name="Pass").click()
    expect(page.get_by_text("1 of 40 graded")).to_be_visible()
    assert len(store.labels.all("answers")) == 1


def test_an_evaluation_that_fills_the_disk_is_resumed(page, dashboard, store, server):
    def fills_the_disk(body):
        if len(server.requests) == 15:
            room_on_disk(dashboard, 2_000)
        return '{"due_date": "2025/04/02"}'

    server.respond(fills_the_disk)
    visit(page, "/evaluate")
    page.get_by_role("button", name="Evaluate A and B").click()
    expect(page.get_by_role("alert")).to_contain_text("full")
    assert 10 <= sum(store.results.count(run.name) for run in store.runs.all()) < 20

    room_on_disk(dashboard, resource.RLIM_INFINITY)
    page.get_by_role("button", name="Resume").click()
    page.wait_for_url("**/compare*")
    assert [store.results.summary(run.name).decided for run in store.runs.all()] == [10, 10]
