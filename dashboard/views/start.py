"""Start: a real repair at a glance, the lesson, the labs and the pinned examples."""

import streamlit as st

from redraft.dashboard.components import controls, links, start_lesson

TABS = {"lesson": "Lesson", "labs": "Labs", "pins": "Pinned examples"}
PARTS_STOP = 4


def front() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html('<h1 class="start-title">See a model correct itself, and whether that helped</h1>')
        tab = controls.switch("Part", "tab", TABS, lambda tab: st.query_params.clear())
    if tab == "labs":
        from redraft.dashboard.components import start_labs

        start_labs.show()
    elif tab == "pins":
        from redraft.dashboard.components import start_pins

        start_pins.show()
    else:
        start_lesson.overview()


if links.get_number("lesson") == PARTS_STOP:
    start_lesson.evaluation_parts()
elif not links.get_number("lesson"):
    front()
