"""What the tests of the PyTorch back end share. Each file skips without torch or torch-mlir."""

import pytest


@pytest.fixture(autouse=True)
def fresh_torch():
    import torch

    torch.compiler.reset()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    with torch.no_grad():
        yield


@pytest.fixture
def compiled():
    """`torch.compile`, in which a fallback is an error."""
    import torch

    def compile(model, options=None, **keywords):
        options = {"fallback": False, **(options or {})}
        return torch.compile(model, backend="linsat", options=options, **keywords)

    return compile


@pytest.fixture
def check(compiled):
    """Asserts that a function is one graph, with the values and types of eager PyTorch."""
    import torch

    def check(function, *args, tolerance=None, **keywords):
        actual = compiled(function, fullgraph=True, **keywords)(*args)
        tolerances = {"rtol": tolerance, "atol": tolerance}
        expected = function(*args)
        torch.testing.assert_close(actual, expected, equal_nan=True, **tolerances)
        return actual, expected

    return check


@pytest.fixture
def compilations(monkeypatch):
    """The keywords of each call of `linsat.compile`."""
    import linsat

    calls, compile = [], linsat.compile

    def spy(source, **keywords):
        calls.append(keywords)
        return compile(source, **keywords)

    monkeypatch.setattr(linsat, "compile", spy)
    return calls
