import os

import pytest
from pages import Dashboard, chromium, chromium_path, new_page


@pytest.fixture(scope="session")
def browser():
    if not chromium_path():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("needs Chromium on the PATH, or its path in REDRAFT_CHROMIUM")
    with chromium() as running:
        yield running


@pytest.fixture
def dashboard(workspace, tmp_path):
    with Dashboard(tmp_path / "dashboard.log") as running:
        yield running
    assert "Traceback" not in running.log.read_text(), running.log.read_text()


@pytest.fixture
def page(browser, dashboard):
    """A page of the dashboard. Every test also shows that it asks no other host for anything."""
    page = new_page(browser, dashboard.url)
    asked = []
    page.context.on("request", lambda request: asked.append(request.url))
    yield page
    page.context.close()
    assert [url for url in asked if not url.startswith((dashboard.url, "data:", "blob:"))] == []
