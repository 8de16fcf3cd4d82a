import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from redraft.core.models.replies import read_json, split_reasoning, unfence

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)
PIECES = [*'{}[]"\\:,1 \na', "```", "<think>", "</think>", '"a"', "json"]


@pytest.mark.parametrize(
    "text",
    [
        '{"a": 1}',
        '```json\n{"a": 1}\n```',
        '```json {"a": 1}```',
        '```\n{"a": 1}',
        'As in [1], with {braces} and 5" of text: {"a": 1}. Or {"a": 2}.',
        '<think>{"a": 0}</think>{"a": 1}',
        'Perhaps {"a": 0}\n</think>\n{"a": 1}',
        'A list [ that never ends {"a": 1}',
        '{"oops": \n{"a": 1}',
    ],
)
def test_json_is_found(text):
    assert read_json(text) == read_json(text, key="a") == {"a": 1}


@pytest.mark.parametrize(
    "text", ["", "No JSON", '<think>{"a": 1}', '{"a": NaN}', '{"problems": [], "more": "cut']
)
def test_no_json(text):
    assert read_json(text) is None


def test_a_broken_object_does_not_give_up_its_list_as_the_reply():
    assert read_json('{"problems": [] but wait}') is None


def test_strings_may_hold_control_characters_and_tags():
    assert read_json('{"a": "x\n\ty </think> ```"}') == {"a": "x\n\ty </think> ```"}


def test_key_picks_the_first_object_that_holds_it():
    assert read_json('{"b": 1} then {"c": [{"a": 2}]} {"a": 3}', key="a") == {"a": 2}
    assert read_json('{"b": 1} ["a"]', key="a") is None


@pytest.mark.parametrize("piece", ["[", '{"a":', '{"', '["\\', '\n{"a', "{ ", "[x"])
def test_huge_broken_text_is_given_up(piece):
    assert read_json(piece * 50_000) is None


def test_nesting_is_bounded():
    assert read_json("[" * 50 + "]" * 50) is not None
    assert read_json('{"a":' * 5000 + "1" + "}" * 5000, key="a") is None
    assert read_json("[" * 150 + "]" * 150) is None


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (" SELECT 1 ", "SELECT 1"),
        ("Here:\n```sql\nSELECT 1\n```\nor\n```\nSELECT 2\n```", "SELECT 1"),
        ("```SELECT 1```", "SELECT 1"),
        ("```SELECT\n1```", "SELECT\n1"),
        ("```sqlite\r\nSELECT 1", "SELECT 1"),
        ("SELECT 1\n```", "SELECT 1"),
        ("````\n```\n````", "```"),
    ],
)
def test_unfence(text, code):
    assert unfence(text) == code


def test_tags_in_mid_reply_are_text():
    assert split_reasoning("Use <think> and </think>.") == ("Use <think> and </think>.", "")


@given(VALUES, st.sampled_from(["%s", "Sure: %s Done.", "```json\n%s\n```", "<think>{</think>%s"]))
def test_any_object_survives_any_wrapping(value, wrapping):
    assert read_json(wrapping % json.dumps({"a": value}), key="a") == {"a": value}


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join) | st.text())
def test_any_text_can_be_read(text):
    assert all(part in text for part in (*split_reasoning(text), unfence(text)))
    json.dumps(read_json(text), allow_nan=False)
    assert "a" in (read_json(text, key="a") or "a")
