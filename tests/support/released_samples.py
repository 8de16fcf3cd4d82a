"""Four of the recordings that 72a3a44 shipped, byte for byte. They are local-small's."""

from pathlib import Path
from unittest.mock import patch

from redraft.core.files import bundled
from redraft.core.store.samples import open_store

FOLDER = Path(__file__).parents[1] / "fixtures" / "released-samples"
FILES = {path.name.split(".")[0]: path for path in sorted(FOLDER.iterdir())}


def store_with_them():
    """The workspace, as it was before today's recordings came."""
    with patch.object(bundled, "files", lambda folder: FILES):
        return open_store()
