"""Serving a page on loopback, and timing a click inside the browser."""

import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import NamedTuple

from measure import REDRAFT, require
from pages import free_port
from playwright.sync_api import Locator, Page

CHART = ".js-plotly-plot .main-svg"
# True once the script has ended, `selector` is on the page, and every chart is drawn.
DRAWN = """selector => {
    const has = (what, where = document) => where.querySelector(what) !== null;
    const charts = [...document.querySelectorAll('[data-testid="stPlotlyChart"]')];
    return has('[data-test-script-state="notRunning"]') && has(selector)
        && !has('[data-testid="stSkeleton"]') && charts.every(chart => has(".main-svg", chart));
}"""
# Clicks, and gives the seconds until the text of `selector` is new and the page is drawn.
CLICK = f"""async (button, selector) => {{
    const text = () => document.querySelector(selector)?.textContent;
    const before = text(), started = performance.now();
    button.click();
    while (text() === before || !({DRAWN})(selector)) {{
        if (performance.now() - started > 60000) throw new Error(selector + " did not change");
        await new Promise(resume => setTimeout(resume, 5));
    }}
    await new Promise(requestAnimationFrame);
    return (performance.now() - started) / 1000;
}}"""


class Served(NamedTuple):
    url: str
    pid: int


@contextmanager
def serve(command: Sequence[object], home: Path) -> Iterator[Served]:
    """Run a command that ends with its flag for the port. A traceback ends the benchmark."""
    port = free_port()
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(
            [*map(str, command), str(port)],
            stdout=log,
            stderr=log,
            cwd=home,
            env=os.environ | {"REDRAFT_HOME": str(home)},
        )
        try:
            deadline = time.monotonic() + 60
            while not _listens(port):
                require(process.poll() is None and time.monotonic() < deadline, "No server came.")
                time.sleep(0.01)
            yield Served(f"http://127.0.0.1:{port}", process.pid)
        finally:
            process.kill()
            process.wait()
        log.seek(0)
        require("Traceback" not in (said := log.read()), said)


def dashboard(home: Path) -> AbstractContextManager[Served]:
    return serve([REDRAFT, "--no-browser", "--port"], home)


def wait_until_drawn(page: Page, selector: str) -> None:
    page.wait_for_function(DRAWN, arg=selector, polling=10)


def timed_click(button: Locator, selector: str) -> float:
    seconds = float(button.evaluate(CLICK, selector))
    require_no_error(button.page)
    return seconds


def require_no_error(page: Page) -> None:
    errors = page.locator('.notice[role="alert"], [data-testid="stException"]').all_inner_texts()
    require(not errors, f"The page shows {errors}")


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
