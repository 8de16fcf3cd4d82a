"""The strip above a page while a visitor follows the lesson."""

from html import escape

import streamlit as st

from redraft.core.classroom.lesson import LESSON, Example, run_to_grade
from redraft.core.errors import InputError
from redraft.core.store.samples import restore_samples
from redraft.dashboard import session
from redraft.dashboard.widgets import figure_cache, links, presenter, text


def show(page: str) -> None:
    """Draw the stop that the URL names, if it names one."""
    if not (number := links.get_number("lesson")):
        return
    if number > len(LESSON):
        raise InputError(f"The lesson has {len(LESSON)} stops. Pick one on the Start page.")
    topic = LESSON[number - 1]
    with st.container(key="guide", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            title(f"Stop {number} of {len(LESSON)}", topic.title)
            has_strayed = _is_whole(number) and _example(number).view.page != page
            if has_strayed and st.button("Return to this stop", size="small", type="tertiary"):
                open_stop(number)
            revealed = links.is_on("answer")
            st.button(
                "Hide the answer" if revealed else "Show the answer",
                shortcut="A",
                size="small",
                key="guide-answer",
                on_click=links.put,
                kwargs={"answer": None if revealed else 1},
            )
            if move := moves("Labs" if number == len(LESSON) else "Next stop", "lesson"):
                open_stop(number + move)
        if not _is_whole(number):
            _offer_to_restore(number)
        elif not has_strayed or revealed:
            _text(number, revealed)


def hides_answer(page: str) -> bool:
    """Return whether this page shows a stop whose answer has not been asked for yet."""
    number = links.get_number("lesson")
    if not 1 <= number <= len(LESSON) or links.is_on("answer") or not _is_whole(number):
        return False
    return _example(number).view.page == page


def open_stop(number: int) -> None:
    """Go to a stop of the lesson, counted from 1. Past the last come the labs."""
    if not 1 <= number <= len(LESSON):
        links.go("start", tab="labs" if number else "lesson")
    if not _is_whole(number):
        links.go("start", lesson=number)
    view = _example(number).view
    links.go(view.page, lesson=number, answer=None, **view.values)


def title(place: str, words: str) -> None:
    st.html(
        f'<span class="kind hue-draft">{place}</span> <b class="guide-title">{escape(words)}</b>'
    )


def moves(forward: str, parameter: str) -> int:
    """Draw Back, the button that leads on, and Close. Returns -1 or 1 for a move, or else 0."""
    back = st.button("Back", shortcut="B", size="small", key="guide-back")
    onward = st.button(forward, shortcut="N", size="small", type="primary", key="guide-next")
    closed = {parameter: None, "answer": None, "talk": None}
    st.button("Close", size="small", type="tertiary", on_click=links.put, kwargs=closed)
    return int(onward) - int(back)


def _text(number: int, revealed: bool) -> None:
    """Draw the explanation and the question. A related study would give the answer away."""
    topic, example = LESSON[number - 1], _example(number)
    question = f"<b>Question.</b> {escape(topic.question)}"
    parts = [escape(example.text), f"<b>Try.</b> {escape(topic.to_try)}<br>{question}"]
    columns = "".join(f"<div>{part}</div>" for part in ([question] if presenter.is_on() else parts))
    answer = f'<div class="guide-answer">{escape(example.answer)}</div>' if revealed else ""
    st.html(f'<div class="guide-text">{columns}</div>{answer}')
    if example.study and revealed:
        said, view = example.study
        with st.container(horizontal=True, vertical_alignment="center"):
            text.plain(said, "muted")
            links.link(view.page, "Open that study", **view.values)


def _offer_to_restore(number: int) -> None:
    text.plain("This stop's recording was deleted or renamed.")
    if session.may("manage") and st.button("Restore the recordings"):
        session.require("manage")
        restore_samples(session.store())
        open_stop(number)


def _is_whole(number: int) -> bool:
    return not LESSON[number - 1].missing(session.store())


def _example(number: int) -> Example:
    store, topic = session.store(), LESSON[number - 1]
    what = topic.title, run_to_grade(store)
    return figure_cache.until_changed(what, store.runs.all(), lambda: topic.example(store))
