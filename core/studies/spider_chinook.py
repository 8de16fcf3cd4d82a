"""`spider-chinook`: questions that people wrote about the Chinook database, with their queries."""

import json
from collections.abc import Sequence
from pathlib import Path

from .. import workspace
from ..files.download import CHINOOK, fetch, licence, public_file
from ..files.write import csv_bytes, write_atomically
from ..records import Case, Credit
from .study import Study, StudyRun

_REPO = "ygan/Spider-Syn"
_QUESTIONS = (_REPO, "Spider-Syn/train_spider.json")
_AMBIGUOUS = (827, 828)  # "contains the word you", against a query that also finds "young"
_WRONG = (869, 870, 871, 872)  # they ask for an employee's name, and select the customer's


def spider_cases() -> list[Case]:
    """Each id holds the question's index in the file. Paraphrases share their query as group."""
    rows = json.loads(fetch(public_file(*_QUESTIONS)).read_bytes())
    return [
        Case(f"spider-{index}", row["SpiderQuestion"], row["query"], group=row["query"])
        for index, row in enumerate(rows)
        if row["db_id"] == "chinook_1" and index not in (*_AMBIGUOUS, *_WRONG)
    ]


def _write_cases(paths: Sequence[Path]) -> list[StudyRun]:
    """The study has no outputs, so it makes a cases file and no run."""
    rows = [(case.id, case.input, case.reference, case.group) for case in spider_cases()]
    data = csv_bytes(("id", "input", "reference", "group"), rows)
    write_atomically(workspace.folder("cases") / f"{STUDY.name}.csv", data)
    return []


STUDY = Study(
    "spider-chinook",
    "Spider: SQL questions on the Chinook database",
    ("evaluate",),
    Credit(
        source="Spider's Chinook questions, from the lightly edited copy in Spider-Syn; the "
        f"database is {CHINOOK[0]}",
        url=f"https://github.com/{_REPO}",
        licence=f"{licence(_REPO)}. The database: {licence(CHINOOK[0])}",
        labellers="Spider's annotators, college students, wrote the questions and queries.",
        caveats="Six questions are left out: 869 to 872 have wrong references, and 827 and 828 "
        "are ambiguous. Questions come in pairs of paraphrases, grouped by their query. They are "
        "from Spider's training set, which a model may have seen.",
        look_for="Evaluate the cases spider-chinook on the database chinook, with and without "
        "reflection.",
    ),
    (_QUESTIONS, CHINOOK),
    _write_cases,
)
