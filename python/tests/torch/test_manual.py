"""Every example of docs/pytorch.md runs."""

import re

import pytest

pytest.importorskip("torch")
pytest.importorskip("torch_mlir")
pytest.importorskip("onnx")


@pytest.mark.filterwarnings("error::linsat.torch.FallbackWarning")
def test_the_examples_run_in_order(root, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", (root / "docs/pytorch.md").read_text(), re.DOTALL)
    assert examples
    exec("\n".join(examples), {"__name__": "manual"})  # noqa: S102
