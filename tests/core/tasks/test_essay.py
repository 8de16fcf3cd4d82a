import pytest
from systems import SATISFIED, act, said
from wikipedia_server import ARTICLES, WikipediaServer

from redraft.core.tasks.essay import check_citations
from redraft.core.trace import Source

ESSAY = {"task": "essay", "search": "wikipedia"}


@pytest.fixture
def wiki(monkeypatch):
    with WikipediaServer() as running:
        monkeypatch.setenv("REDRAFT_WIKIPEDIA_URL", running.url)
        yield running


@pytest.mark.parametrize(
    ("essay", "real", "invented"),
    [
        ("No citation [].", [], []),
        ("Twice [Tide] [Tide], and [Source: tide].", ["Tide", "Source: tide"], []),
        ("[Tide; Smith 2020]", ["Tide"], ["Smith 2020"]),
        ("[Ebb; flow]", ["Ebb; flow"], []),
        ("[1] [Tide tables]", [], ["1", "Tide tables"]),
    ],
)
def test_citations_are_held_against_what_was_retrieved(essay, real, invented):
    retrieved = [Source("Tide", ""), Source("Ebb; flow", "")]
    assert check_citations(essay, retrieved) == (real, invented)


def test_sources_enter_before_the_revision_and_an_invented_citation_stands(make, server, wiki):
    replies = ["The sea moves [Smith 2020].", SATISFIED, "The sea moves [Tide].", SATISFIED]
    trace = make("reflect", *replies, **ESSAY).run("Tides?")
    first, second = (turn.feedback for turn in trace.rounds)
    assert (first.detail.origin, first.detail.invented) == ("Wikipedia", ("Smith 2020",))
    assert ARTICLES["Tide"] not in said(server.requests[0])
    assert ARTICLES["Tide"] in said(server.requests[2])
    assert (second.problems, trace.stop) == ((), "no_problems")


def test_search_that_is_down_is_not_no_hits_and_the_loop_goes_on(make, wiki):
    wiki.fail(403, "<html>Blocked</html>")
    down = make("reflect", "An essay.", SATISFIED, **ESSAY).run("Tides?")
    empty = make("reflect", "An essay.", SATISFIED, **ESSAY).run("Zebras?")
    assert "Search failed" in down.last("feedback").text
    assert "Search failed" not in empty.last("feedback").text
    assert down.output == "An essay."


def test_an_agent_is_told_that_search_is_down(make, wiki):
    wiki.fail(403)
    replies = [act("tides", "wikipedia"), act("tides", "wikipedia"), "Answer: The Moon."]
    down, up = make("react", *replies, tools=("wikipedia",)).run("Tides?").of("observation")
    assert "Search failed" in down.problems[0]
    assert up.detail.found[0].title == "Tide"


def test_with_feedback_off_nothing_is_searched(make, wiki):
    make("reflect", "An essay.", SATISFIED, feedback=False, **ESSAY).run("Tides?")
    assert wiki.requests == []


def test_the_bundled_notes_are_not_presented_as_wikipedia(make):
    trace = make("reflect", "An essay.", SATISFIED, task="essay", rounds=0).run("Nuclear waste?")
    sources = trace.last("feedback").detail
    assert sources.found and sources.origin.startswith("Model-written")
    assert trace.stop == "round_limit"  # it cites none of them
