"""Odd values and texts, for the tests of parsers."""

import math

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

fuzz = settings(suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])

ODD = [True, -1, 0, 1, 2.5, 2**70, 10**400, math.nan, math.inf, "", "\0", "~nobody-", [], [[]], {}]
VALUES = st.sampled_from([*ODD, {"1": "a", "x": 2}, "1", "$1", "sql"])


def texts(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=12).map("".join)


def damaged(value, odd):
    """Every copy of a JSON value with one part replaced by `odd`."""
    yield odd
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            for part in damaged(value[key], odd):
                copy = value.copy()
                copy[key] = part
                yield copy
