"""Programs and processes for the tests of the installed package.

    python -m pip install . && python -m pytest

A test that needs another package skips without it. `$LINSAT_REQUIRE_TOOLS` makes that a failure,
for all but PyTorch and JAX.
"""

import importlib
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]

# Only a hang takes this long.
PATIENCE = 60


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LINSAT_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def need():
    """Imports a package that CI has and a developer may lack."""
    return importlib.import_module if os.getenv("LINSAT_REQUIRE_TOOLS") else pytest.importorskip


@pytest.fixture(scope="session")
def binary():
    """The text of a function that applies `op` to two values of one type."""

    def text(op, ty):
        return f"""func.func @f(%a: {ty}, %b: {ty}) -> {ty} {{
          %c = arith.{op} %a, %b : {ty}
          return %c : {ty}
        }}"""

    return text


@pytest.fixture(scope="session")
def chain():
    """`(A B) C`, which is far cheaper as `A (B C)`."""
    return """
    !tall = tensor<64x4xf32>
    !wide = tensor<4x64xf32>
    !square = tensor<64x64xf32>
    func.func @chain(%a: !tall, %b: !wide, %c: !tall) -> !tall {
      %no_ab = arith.constant dense<0.0> : !square
      %ab = linalg.matmul ins(%a, %b : !tall, !wide) outs(%no_ab : !square) -> !square
      %no_abc = arith.constant dense<0.0> : !tall
      %abc = linalg.matmul ins(%ab, %c : !square, !tall) outs(%no_abc : !tall) -> !tall
      return %abc : !tall
    }"""


@pytest.fixture
def python(tmp_path):
    """Runs a script in an interpreter of its own, and gives what it prints."""

    def run(script, *words, **variables):
        done = subprocess.run(
            [sys.executable, "-c", textwrap.dedent(script), *map(str, words)],
            capture_output=True,
            text=True,
            check=False,
            timeout=PATIENCE,
            cwd=tmp_path,
            env=os.environ | variables,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run
