"""Evaluate: run versions on cases, bring in runs made elsewhere, and look after them all."""

import streamlit as st

from redraft.dashboard import session
from redraft.dashboard.components import (
    controls,
    evaluate_import,
    evaluate_new,
    evaluate_running,
    evaluate_runs,
    text,
)

TABS = {
    "new": ("New evaluation", evaluate_new.new_evaluation),
    "import": ("Import", evaluate_import.import_tab),
    "runs": ("Runs", evaluate_runs.runs_tab),
}


session.require("manage")
evaluate_new.follow_link()
with st.container(), text.explained():
    evaluate_running.status()
controls.tabs(TABS, clears=("run",))
