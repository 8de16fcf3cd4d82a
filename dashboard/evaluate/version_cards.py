"""Versions A and B side by side, with one setting open for editing."""

from collections.abc import Sequence
from dataclasses import replace
from html import escape

import streamlit as st

from redraft.core.evaluation.batch import BatchEntry
from redraft.core.evaluation.form import editing, many, planning, sources
from redraft.core.evaluation.form.editing import (
    COPY,
    MANY,
    NEW,
    RUN,
    SERVICE,
    UPLOAD,
    VERSION,
    Form,
    VersionSide,
)
from redraft.core.files import bundled
from redraft.core.files.write import file_stem
from redraft.core.systems import variants
from redraft.core.tasks import task_titles
from redraft.core.wording.diff import diff_html
from redraft.core.wording.glossary import provenance
from redraft.dashboard import session
from redraft.dashboard.evaluate import form_state as state
from redraft.dashboard.evaluate import set_editor, setting_editors
from redraft.dashboard.widgets import pickers, saved, tables, text

_NO_B = "none:"


def versions(form: Form, planned: Sequence[BatchEntry], digest: str) -> bool:
    """Draw both cards. Return False while one holds a choice that cannot be used yet."""
    is_owner, usable = session.may("manage"), True
    known = [s for side in form.sides for s in editing.settings_of(side, is_owner)]
    known = many.settings_of(form, is_owner) if form.is_set else list(dict.fromkeys(known))
    setting, offered = form.setting if form.setting in known else known[0], _sources()
    for column, which, side in zip(st.columns(2), "ab", (form.a, form.b), strict=True):
        is_set = which == "b" and form.is_set
        with column, st.container(border=True, key=f"evaluate-side-{which}", height="stretch"):
            with st.container(horizontal=True, vertical_alignment="bottom"):
                _source(form, which, side, offered)
                if which == ("b" if form.b else "a"):
                    _setting(form, setting, known)
                if side and not is_set:
                    _files(which, side)
            if side is None:
                st.caption("Only A will run. Pick a copy of A to measure a change.")
            elif is_set:
                set_editor.editor(form, setting)
            else:
                _summary(which, side, _fate_of_a(form, planned, digest) if which == "a" else "")
                usable = setting_editors.editor(which, side, setting) and usable
    if form.is_set:
        set_editor.listing(form, planned)
    elif form.b:
        _changes(form.a, form.b)
    return usable


def _fate_of_a(form: Form, planned: Sequence[BatchEntry], digest: str) -> str:
    """Say whether A is run again, if it is a stored run."""
    run = sources.run_of(session.store(), form.a.source)
    if run is None or not planned:
        return ""
    if planned[0].version is None:
        return f"{provenance(run)}. It is not run again."
    why = planning.why_run_again(session.store(), form, run, digest)
    return f"{provenance(run)}. It is run again, as {why}." if why else ""


def _setting(form: Form, setting: str, known: list[str]) -> None:
    state.field(
        st.selectbox,
        "What to vary" if form.is_set else "What to change",
        "setting",
        setting,
        lambda form, setting: replace(form, setting=setting),
        options=known,
        format_func=variants.label,
    )


def _sources() -> dict[str, str]:
    is_owner = session.may("manage")
    runs = filter(sources.can_copy, session.store().runs.all())
    return {
        **({SERVICE: "An HTTP service"} if is_owner else {}),
        **{VERSION + name: f"Version: {name}" for name in bundled.files("versions")},
        **{NEW + task: f"New: {title}" for task, title in task_titles().items()},
        **{
            RUN + run.id: f"Run: {pickers.run_label(replace(run, title=''))}"
            for run in runs
            if is_owner or not (run.version and run.version.url)
        },
    }


def _source(form: Form, which: str, side: VersionSide | None, offered: dict[str, str]) -> None:
    if which == "b":
        kinds = {COPY: "A copy of A", MANY: "Many versions of A", _NO_B: "None: run A alone"}
        if form.a.is_service:
            del kinds[MANY]
        offered = kinds | offered
    if side and side.source not in offered:
        kind = "Uploaded" if side.source.startswith(UPLOAD) else "Copied from"
        origin = "a deleted run" if side.source.startswith(RUN) else side.origin
        offered = {side.source: f"{kind}: {origin}", **offered}

    def picked(form: Form, source: str) -> Form:
        store = session.store()
        if which == "b":
            return sources.with_b(store, form, None if source == _NO_B else source)
        if source == SERVICE:
            return sources.with_a(store, form, sources.new_service(form.a.version))
        return sources.with_a(store, form, sources.side_from(store, source))

    state.field(
        st.selectbox,
        f"Version {which.upper()}",
        f"source-{which}",
        side.source if side else _NO_B,
        picked,
        undo=f"You chose another {which.upper()}.",
        options=list(offered),
        format_func=offered.__getitem__,
        help="A copy of A follows it, and keeps what you changed." if which == "a" else None,
    )


def _files(which: str, side: VersionSide) -> None:
    with st.popover("TOML file", key=f"evaluate-file-{which}"), text.explained():
        suggested = f"my-{side.version.task}-{which}"
        name = file_stem(saved.field(st.text_input, "Name", f"save-{suggested}", suggested))
        toml = replace(side.version, name=name).to_toml()
        st.code(toml, "toml", wrap_lines=True, height=150)
        with st.container(horizontal=True):
            st.download_button("Download", toml, f"{name}.toml", key=f"evaluate-download-{which}")
            save = st.button("Save in the workspace", key=f"evaluate-save-{which}")
        if save:
            sources.save_version(name, side.version)
            command = f", and runs with: redraft eval {name}" if session.may("manage") else "."
            text.notice(f"Saved. It is in the list now{command}", "good")
        if session.may("manage"):
            _upload(which)


def _upload(which: str) -> None:
    file = tables.upload("Or upload a version", f"evaluate-toml-{which}", ["toml"])
    if file is None:
        return
    new = sources.uploaded(file)

    def use(form: Form) -> Form:
        if which == "a":
            return sources.with_a(session.store(), form, new)
        return editing.in_focus(replace(form, b=new))

    undo = f"The upload replaced {which.upper()}."
    st.button(f"Use it as {which.upper()}", on_click=state.change, args=(use, undo))


def _summary(which: str, side: VersionSide, fate: str) -> None:
    version = side.version
    if not side.is_service:
        parts = [version.task, version.strategy, f"on {variants.shown(version, 'model')}"]
        text.plain(" · ".join([*parts, *variants.reaches(version)]), "muted")
    if fate:
        text.plain(fate, "muted")
    if side.is_service or not session.may("manage"):
        return
    if (version.model, version.base_url) != session.chosen_model():
        st.button(
            "Switch to the model chosen on Settings",
            f"evaluate-switch-{which}",
            type="tertiary",
            size="small",
            icon=":material/swap_horiz:",
            on_click=state.change,
            args=(lambda form: editing.edit(form, which, "model", ("", "")),),
        )
    if side.named and variants.changes(version, editing.accept_models(side).version):
        wanted = variants.shown(side.named, "model")
        if side.named.critic_model or side.named.critic_base_url:
            wanted += f", with the critic {variants.shown(side.named, 'critic_model')}"
        text.notice(
            f"This version came from elsewhere, and names the model {wanted}. "
            "Nothing is sent there unless you say so.",
            "warning",
        )
        st.button(
            "Send my cases to that model",
            key=f"evaluate-accept-{which}",
            on_click=state.change,
            args=(lambda form: editing.accepting(form, which),),
        )


def _changes(first: VersionSide, second: VersionSide) -> None:
    if first.is_service != second.is_service:
        text.plain("A service against a model: Compare says which is better, but not why.", "muted")
        return
    a, b = first.version, second.version
    changed = variants.changes(a, b)
    uncached = "" if first.is_service else "turn off cached replies under Options and "
    heading = {
        0: f"Nothing differs yet. Edit B. Or, to see how much is noise, {uncached}run it as it is.",
        1: "One thing differs:",
    }.get(len(changed), "")
    if not heading:
        text.notice(
            f"{len(changed)} things differ, so Compare cannot say which one made the difference.",
            "warning",
        )
    lines = [f'<div class="muted">{heading}</div>']
    for setting in changed:
        before, after = variants.shown(a, setting), variants.shown(b, setting)
        is_text = variants.is_text(setting)
        change = diff_html(before, after) if is_text else escape(f"{before} → {after}")
        lines.append(f'<div class="prose"><b>{variants.label(setting)}:</b> {change}</div>')
    st.html(f'<div class="evaluate-changes" tabindex="0">{"".join(lines)}</div>')
