"""Reading the TOML files that users write: versions and rubrics."""

import difflib
import re
import tomllib
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from . import limits
from .errors import InputError

# A key such as a.b.c nests too, and tomllib's memory grows as the square of its length.
_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_DEEP_KEY = rf"(?m)(?:^|[\[{{,])[ \t]*+(?:{_PART}[ \t]*+\.[ \t]*+){{{limits.JSON_DEPTH}}}"


def read_toml(path: str | Path) -> dict[str, Any]:
    from .files.table import read_text

    return parse_toml(read_text(path), str(path))


def parse_toml(text: str, where: str) -> dict[str, Any]:
    too_deep = InputError(f"{where} is nested too deeply. Flatten it.")
    if len(text) > limits.CELL_CHARS:
        raise InputError(f"{where} is over {limits.CELL_CHARS:,} characters long. Shorten it.")
    if re.search(_DEEP_KEY, text):
        raise too_deep
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise InputError(f"{where} is not valid TOML: {error}. Mend it and try again.") from None


def check_keys(keys: Iterable[str], known: Collection[str], where: str) -> None:
    """A misspelt key is an error, since ignoring it would run something that was not meant."""
    for key in keys:
        if key not in known:
            raise InputError(f'{where} has an unknown key "{key}". {suggest(key, known)}')


def suggest(name: str, known: Collection[str]) -> str:
    """The next step after an unknown name."""
    close = difflib.get_close_matches(name, list(known), n=1)
    return f'Did you mean "{close[0]}"?' if close else f"Use one of: {', '.join(known)}."
