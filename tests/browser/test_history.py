"""The browser's Back button undoes one action, and the menu keeps each page's place."""

import re
from urllib.parse import parse_qs, urlsplit

from pages import choose, settle, visit
from playwright.sync_api import expect

from redraft.core.store.samples import open_store


def test_back_and_forward_retrace_what_was_clicked(page):
    visit(page, "/")
    places, entries = [page.url], page.evaluate("history.length")
    warnings, warned = page.locator(".notice.hue-critique, .notice.hue-error"), {page.url: []}
    for role, name in [
        ("link", "Rounds"),
        ("button", "Previous"),
        ("link", "Trace"),
        ("tab", "Where does the run go wrong?"),
        ("link", "Compare"),
        ("button", "26 fixed"),
    ]:
        page.get_by_role(role, name=name, exact=role != "button").first.click()
        settle(page)
        places.append(page.url)
        warned[page.url] = warnings.all_inner_texts()
        assert all(said.startswith("Form counts in this result") for said in warned[page.url])
    assert len(set(places)) == len(places) == page.evaluate("history.length") - entries + 1

    for place in reversed(places[:-1]):
        page.go_back()
        settle(page)
        assert page.url == place
        expect(warnings).to_have_text(warned[place])
    page.go_forward()
    settle(page)
    assert page.url == places[1]
    expect(page.get_by_text("Over the whole run.")).to_be_visible()


def test_a_default_follows_the_case_and_a_choice_outlasts_a_reload(page):
    visit(page, "/rounds?view=pair")
    assert "b=" not in page.url
    choose(page, "Show", "Broken by revision 1")
    expect(page.locator(".rounds-head").last).to_contain_text("Revision 2")

    page.get_by_role("button", name="Ask your own").click()
    page.get_by_role("radio", name="Invoice").click()
    page.get_by_role("textbox", name="An invoice").fill("Pay by 1 May.")
    choose(page, "Strategy", "Vote")
    page.reload()
    expect(page.get_by_role("textbox", name="An invoice")).to_have_value("Pay by 1 May.")
    expect(page.get_by_role("slider", name="Drafts")).to_be_attached()


def test_the_menu_returns_to_a_view_after_a_reload_and_a_rename(page):
    visit(page, "/rounds?run=sample-invoice-reflect&case=caterer&view=pair")
    place = parse_qs(urlsplit(page.url).query)
    menu = page.get_by_test_id("stTopNavLink")
    menu.filter(has_text="Settings").click()
    expect(page).to_have_url(re.compile("/settings"))
    open_store().runs.rename("sample-invoice-reflect", "renamed")
    page.reload()
    settle(page)
    menu.filter(has_text="Rounds").dblclick()
    expect(page.get_by_text("Juniper Ladle").first).to_be_visible()
    settle(page)
    assert parse_qs(urlsplit(page.url).query) == place
