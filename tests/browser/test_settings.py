import re

from pages import choose, settle, visit
from playwright.sync_api import expect
from scripted import Failure, ScriptedServer

KEY = "made-up-key-0123456789"


def fill(page, label, value):
    page.get_by_label(label, exact=True).fill(value)
    page.keyboard.press("Tab")
    settle(page)


def test_a_provider_is_chosen_and_tested_and_its_key_stays_out_of_the_workspace(
    page, dashboard, server, workspace
):
    test = page.get_by_role("button", name="Use and test it")
    visit(page, "/settings")
    choose(page, "Provider", "Ollama")
    expect(page.get_by_label("Model name")).to_have_value("qwen3:4b")
    choose(page, "Provider", "Another OpenAI-compatible server")
    fill(page, "Model name", "scripted")
    expect(test).to_be_disabled()
    page.get_by_label("Base URL", exact=True).fill(server.url)
    page.get_by_label("API key", exact=True).fill(KEY)  # at once, before the page answers
    settle(page)
    page.keyboard.press("Tab")
    settle(page)
    server.script(Failure(401, f"Incorrect API key: {KEY}"), "Hello, **world**.")
    test.click()
    expect(page.get_by_role("alert")).to_contain_text("refused the key")
    assert KEY not in page.get_by_role("alert").inner_text()
    test.click()
    expect(page.get_by_text("Hello, **world**.")).to_be_visible()

    server.respond(lambda body: '{"due_date": "2025/04/02"}')
    visit(page, "/evaluate")
    page.get_by_role("button", name="Evaluate A and B").click()
    page.wait_for_url(re.compile("/compare"))
    assert {headers["authorization"] for headers in server.headers} == {f"Bearer {KEY}"}

    visit(page, "/settings")
    fill(page, "API key", KEY)
    with ScriptedServer() as other:
        fill(page, "Base URL", other.script("Another.").url)
        test.click()
        expect(page.get_by_text("Another.")).to_be_visible()
        assert KEY not in str(other.headers)
    test.click()
    expect(page.get_by_role("alert")).to_contain_text(other.url)
    expect(page.get_by_text("Another.")).to_have_count(0)

    kept = [path for path in workspace.rglob("*") if path.is_file()]
    assert kept
    assert [path for path in (*kept, dashboard.log) if KEY.encode() in path.read_bytes()] == []
