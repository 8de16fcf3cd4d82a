"""`redraft eval --function`, which captures every call, against the function in a bare loop."""

import json
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from evaluation import AT_ONCE, CASES, Server
from measure import HERE, Row, in_turns, new_home, ratio, redraft, require, run
from workloads import invoices, write_csv

FUNCTION = HERE / "own_function.py"
INSTRUMENTED = HERE / "instrumented_function.py"
MOST_MEGABYTES = 500


def rows(folder: Path) -> Iterator[Row]:
    cases = write_csv(folder / "cases.csv", ("id", "input", "reference"), invoices(CASES))
    server, peaks = Server(), []

    def bare(script: Path = FUNCTION) -> float:
        done = run(sys.executable, "-P", script, cases, AT_ONCE, OPENAI_BASE_URL=server.url)
        server.expect(CASES)
        return done.seconds

    def captured(*more: object) -> float:
        flags = ["--function", f"{FUNCTION}:due_date", "--cases", cases, "--concurrency", AT_ONCE]
        done = redraft(
            new_home(folder), "eval", *flags, *more, "--json", OPENAI_BASE_URL=server.url
        )
        counts = json.loads(done.output)
        require((counts["calls"], counts["reply_tokens"]) == (CASES, 12 * CASES), done.output)
        server.expect(CASES)
        peaks.append(done.peak_megabytes)
        return done.seconds

    works = {"bare": bare, "captured": captured}
    others = {
        "capped": partial(captured, "--max-calls", 2 * CASES),
        "traced": partial(bare, INSTRUMENTED),
    }
    bare_loop, ours, capped, alone = in_turns(works | others, repeats=15).values()
    yield ratio("Your own function, 1,000 captured cases", ours, "bare loop", bare_loop, 1.25)
    yield ratio("The same with `--max-calls`, so not in batches", capped, "bare loop", bare_loop)
    yield ratio("The instrumentor alone, without Redraft", alone, "bare loop", bare_loop)
    server.delay = 0.5
    bare_loop, ours = in_turns(works, repeats=3, warm_up=False).values()
    yield ratio("Captured, from a server that takes 500 ms", ours, "bare loop", bare_loop)
    server.shutdown()
    server.server_close()
    verdict = "met" if max(peaks) <= MOST_MEGABYTES else "**missed**"
    yield Row("Its peak memory", f"{max(peaks):.0f} MB", target=f"{MOST_MEGABYTES} MB: {verdict}")
