"""Bundled data, written by a model for this project. README.md lists what is here."""

from pathlib import Path

FOLDER: Path = Path(__file__).parent
