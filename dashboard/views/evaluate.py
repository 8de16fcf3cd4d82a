"""Evaluate: run versions on cases, bring in runs made elsewhere, and look after them all."""

import streamlit as st

from redraft.dashboard import session
from redraft.dashboard.components import (
    evaluate_import,
    evaluate_new,
    evaluate_running,
    evaluate_runs,
    text,
)

TABS = {
    "New evaluation": evaluate_new.new_evaluation,
    "Import": evaluate_import.import_tab,
    "Runs": evaluate_runs.runs_tab,
}

session.require("manage")
evaluate_new.follow_link()
with st.container(), text.explained():
    evaluate_running.status()
tabs = st.tabs(list(TABS), key="view", on_change="rerun", bind="query-params")
for tab, draw in zip(tabs, TABS.values(), strict=True):
    if tab.open:
        with tab, text.explained():
            draw()
