from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from redraft.core.errors import InputError
from redraft.core.tools.documents import Documents


@pytest.fixture(scope="module")
def notes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notes")
    (folder / "deep").mkdir()
    (folder / "a.md").write_text(
        f"# Tides\n\n{'The sea is wet. ' * 200}\n\nThe Moon pulls the sea."
    )
    (folder / "deep" / "bees.TXT").write_text("Bees pollinate flowers.")
    (folder / ".hidden.md").write_text("Bees")
    return Documents(folder, "Notes")


def test_a_question_finds_the_best_passage_of_each_document(notes):
    result = notes.search("What is pulling on the seas?")
    (source,) = result.found
    assert (result.origin, source.title) == ("Notes", "Tides")
    assert "Moon pulls" in source.text and len(source.text) <= 700
    assert [source.title for source in notes.search("bee").found] == ["bees.TXT"]
    assert [len(notes.search("bees sea", limit).found) for limit in (1, 3)] == [1, 2]
    assert notes.search("quasar").found == ()


@given(st.text(max_size=30) | st.text('"*^:()-NEAR OD', max_size=30))
def test_any_text_is_a_safe_query(notes, text):
    assert "bees.TXT" in [source.title for source in notes.search(f"{text} pollination").found]


def test_threads(notes):
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(notes.search, ["sea"] * 50))) == 1


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        *((name, "Le café est très bon.") for name in ("utf-8-sig", "utf-16", "utf-32", "cp1252")),
        ("cp1251", "Луна притягивает воду, и поэтому в океане бывают приливы и отливы."),
    ],
)
def test_encodings(tmp_path, encoding, text):
    (tmp_path / "a.txt").write_bytes(text.encode(encoding))
    assert Documents(tmp_path).search(text.split()[1]).found[0].text == text


def test_bad_folders(tmp_path):
    with pytest.raises(InputError, match="no folder"):
        Documents(tmp_path / "missing")
    with pytest.raises(InputError, match="holds no"):
        Documents(tmp_path)
    (tmp_path / "a.txt").write_bytes(bytes(range(256)) * 4)
    with pytest.raises(InputError, match=r"a\.txt"):
        Documents(tmp_path)
