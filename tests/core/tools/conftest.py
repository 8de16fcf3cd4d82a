import sqlite3
from contextlib import closing

import pytest

from redraft.core.tools.sql import Database

SHOP = """
CREATE TABLE Artist (ArtistId INTEGER PRIMARY KEY, Name TEXT);
CREATE TABLE Album (AlbumId INTEGER PRIMARY KEY, Title TEXT, ArtistId INTEGER REFERENCES artist);
CREATE TABLE Track (TrackId INTEGER PRIMARY KEY, Name TEXT, AlbumId REFERENCES Album(AlbumId));
INSERT INTO Artist VALUES (1, 'AC/DC'), (2, 'Queen');
"""


@pytest.fixture
def make_database(tmp_path):
    def make(script, name="data.sqlite"):
        path = tmp_path / name
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(f"PRAGMA synchronous = OFF; {script}")
        return Database(path)

    return make


@pytest.fixture
def shop(make_database):
    return make_database(SHOP)
