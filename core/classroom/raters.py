"""A rater's name belongs to the first visitor who grades under it."""

from ..errors import InputError
from ..store import Store

_SETTING = "rater owners"


def claim(store: Store, name: str, owner: str) -> None:
    """Refuse a name that is someone else's. Names that only labels hold are the instructor's."""
    key = name.casefold()
    holder = store.settings.get(_SETTING, {}).get(key)
    if holder is None:
        with store.db.transaction():
            owners = store.settings.get(_SETTING, {})
            in_use = key in (rater.casefold() for rater in store.labels.raters())
            holder = owners.setdefault(key, "" if in_use else owner)
            store.settings.set(_SETTING, owners)
    if holder != owner:
        raise InputError("Someone else grades under that name. Add an initial, or pick another.")
