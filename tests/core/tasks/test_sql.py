import json

import pytest
from systems import RIGHT

from redraft.core.tasks.sql import read_query


@pytest.mark.parametrize(
    "form",
    [
        "{}",
        "```sql\n{}\n```\nThis counts them.",
        "Sure:\n```\n{}",
        "Here is the query:\n{}",
        '<think>SELECT {{1}}</think>{{"sql": "{}"}}',
    ],
)
def test_a_query_is_bare_fenced_or_json(form):
    assert read_query(form.format(RIGHT)) == RIGHT


@pytest.mark.parametrize(
    "query", ["SELECT 'note: SELECT 1'", "SELECT '{\"name\": 1}'", "select `a b` from t"]
)
def test_what_is_inside_a_query_is_left_alone(query):
    assert read_query(query) == query
    assert read_query(json.dumps({"sql": query})) == query
