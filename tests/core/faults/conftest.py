import sys

import pytest

collect_ignore_glob = [] if sys.platform == "linux" else ["*"]


@pytest.fixture
def store(workspace):
    from faults import empty_store

    return empty_store(workspace)


@pytest.fixture
def table(tmp_path):
    """Twelve cases, each with an output that is right."""
    path = tmp_path / "table.csv"
    rows = "".join(f"c{n},word{n} {'pad ' * 2000},word{n},word{n}\n" for n in range(12))
    path.write_text(f"id,input,output,reference\n{rows}")
    return path


@pytest.fixture
def evaluation(server, table):
    """The arguments of a run that passes all twelve."""
    server.respond(lambda body: body["messages"][-1]["content"].split()[0])
    flags = ["--task", "text", "--cases", table, "--grader", "exact", "--concurrency", 1]
    return ["eval", *flags, "--model", "scripted", "--base-url", server.url, "--no-cache"]
