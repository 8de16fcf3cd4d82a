"""A figure with its 95% interval, or the reason why there is none."""

from dataclasses import dataclass

ALPHA = 0.05
TAIL = ALPHA / 2
Z = 1.959963984540054  # the normal quantile that leaves TAIL above it


@dataclass(frozen=True)
class Estimate:
    """A statistic over `n` items. Never NaN: what is unknown is None, and `undefined` says why.

    A mean can have a value and no interval, when nothing shows how far it might vary.
    """

    value: float | None
    low: float | None
    high: float | None
    n: int
    undefined: str = ""


def undefined(reason: str, n: int) -> Estimate:
    """A statistic that these `n` items cannot give."""
    return Estimate(None, None, None, n, reason)


def around(value: float, low: float, high: float, n: int) -> Estimate:
    """An estimate in plain floats, its interval stretched if need be to hold the value."""
    return Estimate(float(value), float(min(low, value)), float(max(high, value)), int(n))
