"""Pages that linsat wrote, open in a headless Chromium.

    LINSAT=target/release/linsat python -m pytest tests/page

The browser is `$CHROMIUM`, or else the one on the PATH. Every test also fails on a console error
and on any request but that for the page itself.
"""

import functools
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[2]
LINSAT = Path(os.environ.get("LINSAT", ROOT / "target/release/linsat")).resolve()
FOLDERS = [ROOT / "tests/page", ROOT / "benches/workloads/graphs"]


@pytest.fixture(scope="session")
def linsat():
    """Runs the binary, and returns what it prints."""

    def run(*words):
        done = subprocess.run([LINSAT, *words], capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def page_of(linsat, tmp_path_factory):
    """The path of the page for a program, which is written once."""

    @functools.cache
    def write(name):
        source = next(path for it in FOLDERS if (path := it / f"{name}.mlir").exists())
        page = tmp_path_factory.mktemp("page") / f"{name}.html"
        linsat("explore", source, "-o", page)
        return page

    return write


@pytest.fixture(scope="session")
def browser():
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    path = next(filter(None, map(shutil.which, names)), None)
    assert path, "install Chromium, or name it in $CHROMIUM"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser, page_of):
    """Opens the page for a program, with Playwright's options for a context."""
    pages, faults = [], []

    def open_page(name, **options):
        url = page_of(name).as_uri()
        page = browser.new_page(**{"viewport": {"width": 1440, "height": 860}, **options})
        page.on("console", lambda it: it.type in ("error", "warning") and faults.append(it.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda it: it.url != url and faults.append(f"requested {it.url}"))
        page.goto(url)
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not faults
