"""Random choices that are the same for every rater, on every machine.

Each item's lot is a hash of its id, so it does not move when other items are added.
"""

import hashlib
from collections.abc import Iterable

from ..store.grades import Item

HELD_BACK_SHARE = 0.5


def shuffled(items: Iterable[Item], seed: int = 0) -> list[Item]:
    """Any beginning of this order is a random sample. The grading queue uses seed 0."""
    return sorted(items, key=lambda item: lot(f"order {seed} {item[1]} {item[0]}"))


def is_held_back(item: Item) -> bool:
    """Whether an item is kept for testing a rubric, and not read while writing one."""
    return lot(f"held back {item[0]}") < HELD_BACK_SHARE


def lot(name: str) -> float:
    """A number from 0 to 1 that depends on the name alone."""
    return int.from_bytes(hashlib.sha256(name.encode(errors="replace")).digest()[:6]) / 2**48
