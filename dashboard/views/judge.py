"""Judge: how far a model's grades can be trusted, where it fails, and how to improve it."""

import streamlit as st

from redraft.dashboard import session
from redraft.dashboard.components import (
    controls,
    judge_agreement,
    judge_bias,
    judge_choice,
    judge_class,
    judge_files,
    judge_people,
    judge_queue,
    judge_rivals,
    judge_rubric,
    links,
    studies,
    text,
)

VIEWS = {
    "agreement": ("Agreement", judge_agreement.show),
    "bias": ("Bias", judge_bias.show),
    "people": ("People", judge_people.show),
    "grade": ("Grade blind", judge_queue.show),
    "rubric": ("Edit the rubric", judge_rubric.show),
    "two": ("Two judges", judge_rivals.show),
    "class": ("Class", judge_class.show),
    "labels": ("Import and export", judge_files.show),
    "studies": ("Studies", lambda choice: studies.offer("judge")),
}

studies.open_when_loaded("judge")
runs = session.store().runs.all()
view = links.get("view", "agreement")
if view not in VIEWS:
    text.notice(f'This page has no view "{view}", so it shows the agreement.', "warning")
    view = "agreement"

if not runs:
    text.plain("A judge is a model that grades outputs. Can it be trusted?", "lead")
    text.plain("There are no runs here yet. Load a study with real people's grades to find out.")
    studies.offer("judge")
elif view == "grade":
    judge_queue.show(judge_choice.blind(runs))
else:
    choice = judge_choice.pick(runs, with_standard=view != "class")
    with st.container(horizontal=True, vertical_alignment="center"):
        labels = {name: label for name, (label, _) in VIEWS.items()}
        controls.switch("View", "view", labels, judge_choice.go)
        judge_choice.source(choice.run)
    studies.credit(choice.run)
    VIEWS[view][1](choice)
