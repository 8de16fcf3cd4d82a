import pytest

from redraft.core.errors import ToolError
from redraft.core.tools.schema import describe, explain_error
from redraft.core.tools.sql import Database


def test_a_small_schema_is_whole_whatever_the_question(shop):
    assert describe(shop).splitlines()[0] == "Album(AlbumId, Title, ArtistId)"
    assert describe(shop, "tracks") == describe(shop)


def test_chinook_fits(mirror):
    chinook = Database(next(mirror.rglob("Chinook_Sqlite.sqlite")))
    assert len(describe(chinook).splitlines()) == 11
    assert describe(chinook, "invoices") == describe(chinook)


def test_names_are_quoted_only_when_needed(make_database):
    odd = make_database('CREATE TABLE "order" ("unit price", "null", "current_date", "a""b", key)')
    assert describe(odd) == '"order"("unit price", "null", "current_date", "a""b", key)'


def test_a_large_schema_keeps_what_the_question_needs(make_database):
    filler = "".join(f"CREATE TABLE a{n} (id, value);" for n in range(400))
    wide = ", ".join(f"c{n}" for n in range(900))
    database = make_database(
        f"BEGIN; {filler} CREATE TABLE zoo (id PRIMARY KEY);"
        f"CREATE TABLE zebra_herd ({wide}, stripes, home REFERENCES zoo); COMMIT"
    )
    text = describe(database, "How many stripes do zebras have?", 600)
    assert len(text) <= 600
    assert all(part in text for part in ("zebra_herd(", "stripes", "zoo(id)", "more tables"))


@pytest.mark.parametrize(
    ("sql", "hint"),
    [
        ("SELECT Nme FROM Artist", "Did you mean Name?\nArtist has the columns: ArtistId, Name"),
        ("SELECT Title FROM [Track]", "JOIN Album ON Track.AlbumId = Album.AlbumId"),
        ("SELECT ArtistName FROM Track", "JOIN Artist ON Album.ArtistId = Artist.ArtistId"),
        ("SELECT Artist.Name FROM Track", "JOIN Artist ON Album.ArtistId = Artist.ArtistId"),
        ("SELECT t.Title FROM Track t, Album a", "Title is in Album."),
        ("SELECT Track.Title FROM Track, Album", "alias before it, in place of Track."),
        ("SELECT Album.Title FROM Album a", "If that table has an alias, put the alias before it."),
        ("SELECT Name FROM Track, Artist", "Track.Name or Artist.Name"),
        ("SELECT * FROM tracks", "Did you mean Track(TrackId, Name, AlbumId)?"),
        ("SELECT * FROM songs", "The tables are: Album, Artist, Track"),
        ("SELECT YEAR(Name) FROM Track", "strftime"),
        ("SELECT TOP 3 Name FROM Track", "LIMIT"),
    ],
)
def test_errors_come_with_help(shop, sql, hint):
    with pytest.raises(ToolError) as caught:
        shop.query(sql)
    text = explain_error(shop, sql, str(caught.value))
    assert text.startswith(str(caught.value)) and hint in text
