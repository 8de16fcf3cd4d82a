"""The workspace database. All SQL about Redraft's own data lives in this package."""

from collections.abc import Iterable
from pathlib import Path

from ..records import Label, Result, Run
from .connection import Connection
from .grades import Grades, Labels
from .results import Results
from .runs import Runs
from .settings import Settings


class Store:
    """One workspace file. Threads may share it, and other processes may write at the same time."""

    def __init__(self, path: Path) -> None:
        self.db = Connection(path)
        self.runs = Runs(self.db)
        self.results = Results(self.db, self.runs)
        self.grades = Grades(self.db, self.runs)
        self.labels = Labels(self.db, self.runs)
        self.settings = Settings(self.db)

    def add(self, run: Run, results: Iterable[Result], labels: Iterable[Label] = ()) -> None:
        """Store a whole run, or nothing of it."""
        places: dict[str, int] = {}
        with self.db.transaction():
            self.runs.create(run)
            placed = ((places.setdefault(r.case.id, len(places)), r) for r in results)
            self.results.save(run.name, placed)
            self.labels.add(run.name, labels)
