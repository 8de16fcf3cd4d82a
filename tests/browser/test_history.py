"""The browser's Back button undoes one action."""

from pages import choose, settle, visit
from playwright.sync_api import expect


def test_back_and_forward_retrace_what_was_clicked(page):
    visit(page, "/")
    places, entries = [page.url], page.evaluate("history.length")
    for role, name in [
        ("link", "Rounds"),
        ("button", "Previous"),
        ("link", "Trace"),
        ("radio", "The whole run"),
        ("link", "Compare"),
        ("button", "14 fixed"),
    ]:
        page.get_by_role(role, name=name, exact=role != "button").first.click()
        settle(page)
        places.append(page.url)
    assert len(set(places)) == len(places) == page.evaluate("history.length") - entries + 1

    for place in reversed(places[:-1]):
        page.go_back()
        settle(page)
        assert page.url == place
        expect(page.locator(".notice.hue-critique, .notice.hue-error")).to_have_count(0)
    page.go_forward()
    settle(page)
    assert page.url == places[1]
    expect(page.get_by_text("Over the whole run")).to_be_visible()


def test_a_default_follows_the_case_and_a_choice_outlasts_a_reload(page):
    visit(page, "/rounds?view=pair")
    assert "b=" not in page.url
    choose(page, "Show", "Fixed by revision 2")
    expect(page.locator(".rounds-head").last).to_contain_text("Revision 2")

    page.get_by_role("button", name="Ask your own").click()
    page.get_by_role("radio", name="Invoice").click()
    expect(page.get_by_role("textbox", name="An invoice")).to_be_visible()
    page.reload()
    expect(page.get_by_role("textbox", name="An invoice")).to_be_visible()
