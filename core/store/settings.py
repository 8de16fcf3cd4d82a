"""Small named JSON values: the chosen model, prices, pinned examples. Never a key."""

from typing import Any

from .codec import from_json, to_json
from .connection import Connection


class Settings:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def get(self, name: str, default: Any = None) -> Any:
        value = self._db.value("SELECT value FROM settings WHERE name = ?", (name,))
        return default if value is None else from_json(value)

    def set(self, name: str, value: object) -> None:
        self._db.write("INSERT OR REPLACE INTO settings VALUES (?, ?)", [(name, to_json(value))])

    def remove(self, name: str) -> None:
        self._db.write("DELETE FROM settings WHERE name = ?", [(name,)])
