"""Tries a user's regular expression, in a worker, since a pattern may backtrack for ever."""

import re
from typing import Any


def answer(request: dict[str, Any]) -> dict[str, Any]:
    try:
        return {"found": bool(re.search(request["pattern"], request["text"]))}
    except (re.error, OverflowError, RecursionError) as error:
        return {"error": str(error)}
