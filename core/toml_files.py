"""Reading the TOML files that users write: versions and rubrics."""

import difflib
import tomllib
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from .errors import InputError


def read_toml(path: str | Path) -> dict[str, Any]:
    from .files.table import read_text

    return parse_toml(read_text(path), str(path))


def parse_toml(text: str, where: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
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
