"""Pages and their URLs. What a view shows is in its query string, so a link reopens it."""

from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import streamlit as st

from redraft.dashboard import gate, session
from redraft.dashboard.components import text

PAGES = ("start", "rounds", "trace", "judge", "compare", "evaluate", "settings", "class")
_FOR_THE_INSTRUCTOR = ("evaluate", "settings", "class")


def pages() -> list[Any]:
    hidden: Sequence[str] = () if gate.room else ("class",)
    if not session.may("manage"):
        hidden = _FOR_THE_INSTRUCTOR
    return [
        st.Page(
            _file(name),
            title=name.title(),
            url_path=None if name == "start" else name,
            default=name == "start",
            visibility="hidden" if name in hidden else "visible",
        )
        for name in PAGES
    ]


def get(name: str, default: str = "") -> str:
    return st.query_params.get(name, default)


def get_number(name: str, default: int = 0) -> int:
    value = get(name)
    return int(value) if value.isdecimal() and len(value) < 10 else default


def put(**values: object) -> None:
    """Change the URL. None removes a parameter."""
    for name, value in values.items():
        if value is None:
            st.query_params.pop(name, None)
        elif get(name) != str(value):
            st.query_params[name] = str(value)


def link(page: str, label: str, icon: str | None = None, **values: object) -> None:
    """A link to a view. The label is read as Markdown, so it must be our own words."""
    st.page_link(_file(page), label=label, icon=icon, query_params=_query(values))


def go(page: str, **values: object) -> NoReturn:
    st.switch_page(_file(page), query_params=_query(values))


def select(
    label: str,
    parameter: str,
    options: Sequence[str],
    show: Callable[[str], str] = str,
    *,
    default: str | None = None,
    clears: Sequence[str] = (),
    polled: Sequence[str] = (),
    **widget: Any,
) -> str:
    """A select box kept in the URL. Choosing removes the parameters in `clears`.

    A value in `polled` gets a box of its own: a slow browser's first poll could still carry the
    shared box's old value, which would count as choosing it.
    """
    value = get(parameter)
    if value not in options:
        if value:
            what = label.lower() if label[1:2].isalpha() else label  # "A, the run to beat"
            text.notice(
                f'This link names "{value}" ({what}), which is not in this workspace. '
                "It may have been renamed or deleted, so another is shown.",
                "warning",
            )
            put(**dict.fromkeys(clears))
        value = default if default is not None and default in options else options[0]
    put(**{parameter: value})
    key = f"select-{parameter}" + (f"-{value}" if value in polled else "")
    st.session_state[key] = value

    def chosen() -> None:
        picked = st.session_state.get(key, value)
        if picked != value:  # a slow browser may report a select box that has gone
            put(**dict.fromkeys(clears))
            put(**{parameter: picked})

    st.selectbox(label, options, format_func=show, key=key, on_change=chosen, **widget)
    return value


def _file(page: str) -> str:
    return f"views/{page}.py"


def _query(values: dict[str, object]) -> dict[str, str]:
    return {name: str(value) for name, value in values.items() if value is not None}
