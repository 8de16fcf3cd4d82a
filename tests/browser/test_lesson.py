import re

from pages import Dashboard, choose, new_page, settle, visit
from playwright.sync_api import expect

from redraft.core.classroom.lesson import INVOICES, LESSON
from redraft.core.store.samples import open_store
from redraft.datasets.record import MODEL


def key(page, name):
    settle(page)
    page.keyboard.press(name)


def test_the_whole_lesson_by_keyboard_with_no_model(page, workspace):
    """The `page` fixture also checks that nothing was asked of another host."""
    store = open_store()
    store.settings.set("model", {"name": f"local:{workspace}/absent.gguf", "base_url": ""})
    guide = page.locator(".st-key-guide")
    visit(page, "/")
    expect(page.get_by_role("button", name="Start the lesson")).to_be_in_viewport()
    for number, topic in enumerate(LESSON, 1):
        key(page, "n")
        expect(guide).to_contain_text(f"Stop {number} of 7")
        example = topic.example(store)
        expect(guide).to_contain_text(topic.question)
        expect(guide).not_to_contain_text(example.answer)
        assert f"/{example.view.page}?".replace("/start", "/") in page.url
        settle(page)
        grades = page.locator(".badge.hue-pass, .rounds-reason")
        if number in (1, 4):
            expect(page.get_by_test_id("stMain")).not_to_contain_text(re.compile("✓|✗|95%"))
            choose(page, "Case", "2. ")  # the next key must not be typed into this box
        key(page, "a")
        expect(guide).to_contain_text(example.answer)
        if number == 1:
            expect(grades.first).to_be_visible()
        settle(page)
        expect(page.locator(".notice.hue-error, .notice.hue-critique")).to_have_count(0)
    key(page, "b")
    expect(guide).to_contain_text("Stop 6 of 7")
    key(page, "n")
    expect(guide).to_contain_text("Stop 7 of 7")
    page.get_by_test_id("stTopNavLink").filter(has_text="Rounds").click()
    expect(page.get_by_role("button", name="Return to this stop")).to_be_visible()
    key(page, "n")
    expect(page.get_by_text("Hand it in")).to_be_visible()
    assert not (workspace / "absent.gguf").exists()


def test_a_lab_is_handed_in_and_a_deleted_recording_comes_back(page):
    visit(page, "/?tab=labs&lab=invoices")
    page.get_by_role("textbox", name="Your name").fill("<b>Student</b>")
    page.get_by_role("textbox", name="What did you change").fill("The form of the date.")
    page.get_by_role("button", name="Export my result").click()
    with page.expect_download() as download:
        page.get_by_role("dialog").get_by_role("button", name="Download").click()
    handed_in = download.value.path().read_text("utf-8")
    assert "&lt;b&gt;Student" in handed_in
    assert re.search(r"The form of the date\..*95% interval.*Version B", handed_in, re.DOTALL)

    open_store().runs.delete(INVOICES)
    visit(page, "/")
    key(page, "n")
    page.get_by_role("button", name="Restore the recordings").click()
    expect(page.locator(".rounds-step").first).to_be_visible()


def test_pinned_examples_are_presented_and_opened_by_a_student(
    page, browser, tmp_path, monkeypatch
):
    for path, note in (("/compare", "Is it **better**?"), ("/rounds", "Guess first")):
        visit(page, path)
        page.get_by_role("button", name="Pin").click()
        page.get_by_role("textbox", name="A note").fill(note)
        page.get_by_role("button", name="Pin this view").dblclick()
        expect(page.get_by_text("Pinned.")).to_be_visible()
    visit(page, "/?tab=pins")
    notes = page.get_by_role("textbox", name="Note")
    for name, row, order in [
        ("Up", 1, ["Guess first", "Is it **better**?"]),
        ("Remove", 0, ["Is it **better**?"]),
        ("Undo", 0, ["Guess first", "Is it **better**?"]),
    ]:
        button = page.get_by_role("button", name=re.compile(f"{name}$")).nth(row)
        button.dblclick(delay=150)
        settle(page)
        assert [note.input_value() for note in notes.all()] == order
        if name == "Remove":
            page.reload()
    open_store().runs.rename("sample-sql-reflect", "renamed")
    notes.first.fill("Guess first, please")
    page.get_by_role("button", name="Export as one file").click()
    with page.expect_download() as download:
        page.get_by_role("dialog").get_by_role("button", name="Download").click()
    page.keyboard.press("Escape")
    download.value.save_as(file := tmp_path / "examples.json")
    assert "Guess first, please" in file.read_text("utf-8")

    page.get_by_role("button", name="Present them").click()
    expect(page.get_by_text("Guess first")).to_be_visible()
    key(page, "PageDown")
    expect(page.locator(".rounds-step")).to_have_count(1)
    page.get_by_role("button", name="Replay").click()
    expect(page.locator(".rounds-step").nth(1)).to_be_visible()
    expect(page.get_by_text(f"Recording of {MODEL}").first).to_be_visible()
    visit(page, re.sub(r"step=\d+", "step=99", page.url))
    for _ in range(3):  # a clicker alone leads on to the next example
        if "/compare" not in page.url:
            key(page, "PageDown")
            settle(page)
    expect(page.get_by_text("Example 2 of 2")).to_be_visible()
    page.goto("about:blank")

    monkeypatch.setenv("REDRAFT_HOME", str(tmp_path / "student"))
    with Dashboard(tmp_path / "student.log") as theirs:
        student = new_page(browser, theirs.url)
        visit(student, "/?tab=pins")
        student.locator("input[type=file]").set_input_files(file)
        student.get_by_role("button", name="Open", exact=True).first.click()
        expect(student.get_by_text("Example 1 of 2")).to_be_visible()
        key(student, "n")
        expect(student.get_by_text("Is it **better**?")).to_be_visible()
        student.context.close()
