"""Fills `corpus/` with an input for each case in the project, and a dictionary for each target."""

import hashlib
import json
import re
import shutil
import struct
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent


def texts(*patterns: str) -> Iterator[str]:
    for pattern in patterns:
        for path in sorted(ROOT.glob(pattern)):
            yield path.read_text(encoding="utf-8")


def found(regex: str, *patterns: str) -> Iterator[str]:
    for text in texts(*patterns):
        yield from re.findall(regex, text, re.MULTILINE | re.DOTALL)


def programs() -> Iterator[str]:
    """Each case, and where `mlir-opt` is installed its generic form too."""
    upstream = shutil.which("mlir-opt-22") or shutil.which("mlir-opt")
    for text in texts("tests/**/*.mlir", "examples/*.mlir"):
        if upstream:
            flags = ["-split-input-file", "-mlir-print-op-generic", "-allow-unregistered-dialect"]
            command = [upstream, *flags]
            done = subprocess.run(command, input=text, text=True, capture_output=True, check=False)
            text += "// -----" + done.stdout
        for case in text.split("// -----"):
            case = re.sub(r"\s*//.*", "", case)
            aliases = "".join(re.findall(r"^[#!].*\n", case, re.MULTILINE))
            functions = re.findall(r"^func\.func [^\n]*\n(?: .*?\n)*?}", case, re.MULTILINE)
            yield case
            yield from (aliases + function for function in functions)


def rules() -> Iterator[str]:
    yield from found(r"^\(rule .*?\)$(?!\n )", "rules/*.rules")
    yield from found(r"^```lisp\n(.*?)^```", "rules/README.md")


def costs() -> Iterator[str]:
    yield from texts("examples/*.cost")
    yield "version 1\ndefault = pow(2, -rank) % min(1, floor(sqrt(log2(m))), inf)"
    yield json.dumps(
        {"format": 1, "cpu": "", "seconds_per_cycle": 3e-10}
        | {"error_before": 0.2, "error_after": 0.1}
        | {"rates": dict.fromkeys(found(r'^    \w+[^\n"]*"(\w+)"', "src/cost/rates.rs"), 1.0)}
    )


def data() -> Iterator[str | bytes]:
    yield from found(r'r#"(\{.*?)"#', "tests/extract/*.rs", "src/api/extract/*.rs")
    yield from ["4", "%1", "%1=1"]
    for version, length in [(1, "<H"), (2, "<I"), (3, "<I")]:
        for descr, fortran in [("<f4", False), (">i2", True), ("|b1", False)]:
            header = repr({"descr": descr, "fortran_order": fortran, "shape": (2, 3)}).encode()
            prefix = b"\x93NUMPY" + bytes([version, 0]) + struct.pack(length, len(header))
            yield prefix + header + bytes(range(6 * int(descr[2])))


def write(target: str, seeds: Iterable[str | bytes], *sources: str) -> None:
    """The dictionary holds the short strings in the source of the target's parser."""
    folder = HERE / "corpus" / target
    folder.mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        contents = seed.encode() if isinstance(seed, str) else seed
        (folder / hashlib.sha1(contents).hexdigest()).write_bytes(contents)
    words = sorted(set(found(r'["`]([!#-\[\]-_a-~]{2,40})["`]', *sources)))
    folder.with_suffix(".dict").write_text("".join(f'"{word}"\n' for word in words))


write("mlir", programs(), "src/mlir/**/*.rs", "src/ir/**/*.rs")
write("rules", rules(), "src/rules/**/*.rs", "src/ir/scalar.rs", "rules/README.md")
write("costs", costs(), "src/cost/*.rs", "docs/costs.md")
write("data", data(), "src/npy.rs", "src/api/extract/read.rs", "docs/extraction.md")
