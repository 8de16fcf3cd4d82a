"""Evaluate: run versions on cases, bring in runs made elsewhere, and look after them all."""

import streamlit as st

from redraft.dashboard import session
from redraft.dashboard.components import (
    evaluate_import,
    evaluate_new,
    evaluate_running,
    evaluate_runs,
    links,
    text,
)

TABS = {
    "new": ("New evaluation", evaluate_new.new_evaluation),
    "import": ("Import", evaluate_import.import_tab),
    "runs": ("Runs", evaluate_runs.runs_tab),
}
VIEWS = {label: view for view, (label, _) in TABS.items()}


def opened() -> None:
    links.put(view=VIEWS[st.session_state["evaluate-tab"]], run=None)


session.require("manage")
evaluate_new.follow_link()
with st.container(), text.explained():
    evaluate_running.status()
view = links.get("view") if links.get("view") in TABS else "new"
label, draw = TABS[view]
if st.session_state.get("evaluate-tab") != label:
    st.session_state["evaluate-tab"] = label
tabs = st.tabs(list(VIEWS), key="evaluate-tab", on_change=opened)
with tabs[list(TABS).index(view)], text.explained():
    draw()
