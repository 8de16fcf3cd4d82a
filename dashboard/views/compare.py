"""Compare: is B better than A, how sure is that, at what cost, and which cases moved?"""

from collections.abc import Sequence

import streamlit as st

from redraft.core.comparison.pairing import Pairing
from redraft.core.comparison.related import on_same_cases, partner
from redraft.core.records import Run
from redraft.dashboard import session
from redraft.dashboard.components import (
    compare_cases,
    compare_cost,
    compare_head,
    compare_overview,
    compare_parts,
    controls,
    links,
    studies,
    text,
)
from redraft.dashboard.components import compare_data as data


def nothing_to_compare() -> None:
    text.plain("A comparison needs two runs on the same cases.", "lead")
    text.plain("Run one version, change one thing, and run it again. Or load a published study.")
    if session.may("manage"):
        links.link("evaluate", "Evaluate two versions", ":material/arrow_forward:")
    studies.offer("compare")


def overview(pairing: Pairing, runs: Sequence[Run]) -> None:
    comparison = data.comparison(pairing)
    if comparison.pairs:
        compare_overview.overview(pairing, comparison)
        compare_cases.example(pairing, comparison)
        return
    compare_overview.counts(pairing, comparison)
    if len(on_same_cases(pairing.a, runs)) > 1:
        pair = pairing.a.name, partner(pairing.a, runs).name
        st.button("Set A against a run on its own cases", on_click=compare_head.show, args=pair)


def page(runs: Sequence[Run]) -> None:
    pairing = data.pairing(*compare_head.controls(runs))
    compare_head.answer(pairing, data.comparison(pairing))
    controls.tabs(
        {
            "overview": ("Overview", lambda: overview(pairing, runs)),
            "cases": ("Cases", lambda: compare_cases.cases(pairing)),
            "changes": ("What changed", lambda: compare_head.what_changed(pairing)),
            "failures": ("Failures", lambda: compare_parts.failures(pairing)),
            "cost": ("Cost", lambda: compare_cost.costs(pairing, runs)),
            "slices": ("Slices", lambda: compare_parts.slices(pairing)),
            "components": ("Components", lambda: compare_parts.components(pairing)),
            "history": ("History", lambda: compare_cost.history(pairing, runs)),
        },
        clears=data.SELECTION,
        default="cases" if links.get("case") or links.get("show") else "",
    )


studies.open_when_loaded("compare")
stored = session.store().runs.all()
if len(stored) < 2:
    nothing_to_compare()
else:
    page(stored)
