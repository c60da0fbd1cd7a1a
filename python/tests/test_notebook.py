"""The explorer as a notebook shows it, in a headless Chromium."""

import os
import shutil

import pytest

import linsat


def test_two_explorers_work_side_by_side(chain, binary, need):
    path = shutil.which(os.getenv("CHROMIUM", "chromium"))
    if path is None and not os.getenv("LINSAT_REQUIRE_TOOLS"):
        pytest.skip("no Chromium")
    cells = [linsat.explore(text)._repr_html_() for text in (chain, binary("addf", "f32"))]
    with need("playwright.sync_api").sync_playwright() as playwright:
        page, faults = playwright.chromium.launch(executable_path=path).new_page(), []
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda it: it.type == "error" and faults.append(it.text))
        page.set_content("<div id=output></div>")
        # As Jupyter does it, which would run no script of a plain fragment.
        page.evaluate("html => output.innerHTML = html", "".join(cells))
        first, second = (page.frame_locator("iframe").nth(at) for at in range(2))
        first.get_by_text("Derivation").first.click()
        first.get_by_text("regroup-products").locator("visible=true").first.wait_for()
        second.get_by_text("@f").first.wait_for()
        assert page.inner_text("body").strip() == "" and not faults
