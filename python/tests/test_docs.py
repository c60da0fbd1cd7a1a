"""Every `python` example in the README and the manual.

The examples of a page are one script, which runs in a folder that has the repository's `examples`.
"""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
# The examples of this page are run by the tests of the PyTorch back end.
ELSEWHERE = ROOT / "docs/pytorch.md"
FENCE = re.compile(r"^```python\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [page for page in PAGES if page != ELSEWHERE and FENCE.search(page.read_text())]


def script(page):
    """The code of `page`, with each line at its own number."""
    text, code = page.read_text(), ""
    for found in FENCE.finditer(text):
        code += "\n" * (text.count("\n", 0, found.start(1)) - code.count("\n")) + found[1]
    return code


def test_the_manual_has_examples():
    assert ROOT / "docs/python.md" in PAGES


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, need):
    code = script(page)
    for package in re.findall(r"^(?:import|from) (\w+)", code, re.MULTILINE):
        (pytest.importorskip if package == "torch" else need)(package)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    # As in a notebook, there is no main file for a spawned worker to run again.
    run = f"import sys; exec(compile(sys.stdin.read(), {str(page)!r}, 'exec'))"
    subprocess.run(
        [sys.executable, "-c", run], input=code, cwd=tmp_path, text=True, timeout=300, check=True
    )
