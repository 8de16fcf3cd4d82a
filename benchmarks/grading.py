"""Thirty browsers grading one run at once, against one. It reads /proc, so it needs Linux."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import quantiles

from browsing import CLICK, Served, dashboard, require_no_error, wait_until_drawn
from measure import Row, new_home, ratio, require
from pages import chromium, new_page
from playwright.sync_api import Browser, Page

from redraft.core.store import Store

RUN, CLIENTS, GRADES, GRADES_ALONE, PAUSE_MS = "sample-sql-direct", 30, 10, 20, 1000
PROGRESS = ".judge-progress"
# Every page starts at the same moment, and presses Pass and Fail by turns.
GRADE = f"""([count, at]) => {{ window.waits = (async () => {{
    const sleep = time => new Promise(resume => setTimeout(resume, time)), waits = [];
    await sleep(at - Date.now());
    for (let n = 0; n < count; n++) {{
        const button = `[class*="st-key-judge-grade-${{n % 2 ? "Fail" : "Pass"}}"] button`;
        waits.push(await ({CLICK})(document.querySelector(button), "{PROGRESS}"));
        await sleep({PAUSE_MS});
    }}
    return waits;
}})() }}"""


def rows(folder: Path) -> Iterator[Row]:
    home = new_home(folder)
    with dashboard(home) as served, chromium() as browser:
        alone = _grade(home, {"alone": _join(browser, served, "alone")}, GRADES_ALONE)
        browser.contexts[0].close()
        pages = {name: _join(browser, served, name) for name in map(str, range(CLIENTS))}
        before = _processor_seconds(browser, served)
        together = _grade(home, pages, GRADES)
        after = _processor_seconds(browser, served)
    work = f"{CLIENTS} browsers grading: 95th percentile"
    yield ratio(work, _p95(together), "one browser", _p95(alone))
    yield Row("Their labels", f"{len(together)} given, all stored; no error", target="met")
    server, browsers = ((b - a) / len(together) * 1000 for a, b in zip(before, after, strict=True))
    yield Row("Processor time for a grade", f"server {server:.0f} ms, browser {browsers:.0f} ms")


def _join(browser: Browser, served: Served, rater: str) -> Page:
    page: Page = new_page(browser, served.url)
    page.goto(f"/judge?run={RUN}&view=grade")
    page.get_by_role("textbox", name="Your name").fill(rater)
    page.keyboard.press("Enter")
    wait_until_drawn(page, PROGRESS)
    return page


def _grade(home: Path, pages: Mapping[str, Page], count: int) -> list[float]:
    """The seconds from each press to the next output."""
    start = next(iter(pages.values())).evaluate("Date.now() + 1500")
    for page in pages.values():
        page.evaluate(GRADE, [count, start])
    waits = [wait for page in pages.values() for wait in page.evaluate("window.waits")]
    labels = Store(home / "redraft.sqlite").labels.all(RUN)
    for rater, page in pages.items():
        require_no_error(page)
        stored = [label.value for label in labels if label.rater == rater]
        require(stored == [1 - n % 2 for n in range(count)], f"Rater {rater} has {stored}.")
    return waits


def _processor_seconds(browser: Browser, served: Served) -> tuple[float, float]:
    """Used so far by the server, and by all of the browser's processes."""
    ticks = Path(f"/proc/{served.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    found = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"), sum(p["cpuTime"] for p in found)


def _p95(seconds: list[float]) -> float:
    return quantiles(seconds, n=20, method="inclusive")[-1]
