"""What every source of passages offers."""

import re
import unicodedata
from typing import Protocol

from ..trace import Sources

_FILLER = """
a about after all also an and any are as at be because been but by can could did do does
for from had has have how i if in into is it its many me much my no not of on or our please s
should so some t tell than that the their them then there these they this those to us was we
were what when where which who whom why will with would you your essay explain write
"""


class Search(Protocol):
    """Wikipedia, a folder of documents, or anything else that finds passages."""

    origin: str

    def search(self, query: str, limit: int = 3) -> Sources:
        """The best passages, or none. A search that could not be made raises ToolError."""
        ...


def content_words(query: str) -> list[str]:
    """The distinct words that carry a query's meaning; all its words if it has no such word."""
    words = list(dict.fromkeys(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", query).lower())))
    filler = set(_FILLER.split())
    return [word for word in words if word not in filler] or words
