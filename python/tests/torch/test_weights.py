"""Weights are constants, and yet no result is stale."""

import contextlib
import gc
import io
import weakref

import pytest

import linsat

torch = pytest.importorskip("torch")
pytest.importorskip("torch_mlir")

nn, assert_close = torch.nn, torch.testing.assert_close


def network():
    return nn.Sequential(nn.Linear(4, 5), nn.BatchNorm1d(5)).eval()


CHANGES = {
    "load_state_dict": lambda model: model.load_state_dict(network().state_dict()),
    "in place": lambda model: model[0].weight.mul_(2),
    "one element through data": lambda model: model[0].weight.data[3, 1].fill_(9),
    "new data": lambda model: setattr(model[0].weight, "data", torch.randn(5, 4)),
    "new parameter": lambda model: setattr(model[0], "bias", nn.Parameter(torch.randn(5))),
    "buffer": lambda model: model[1].running_var.add_(1),
    "through NumPy": lambda model: model[0].bias.detach().numpy().fill(3),
}


@pytest.mark.parametrize("mode", [contextlib.nullcontext, torch.inference_mode])
@pytest.mark.parametrize("change", CHANGES)
def test_a_change_is_seen(compiled, compilations, change, mode):
    with mode():
        model, x = network(), torch.randn(3, 4)
        function = compiled(model)
        before = function(x)
        CHANGES[change](model)
        assert not torch.allclose(before, model(x))
        assert_close(function(x), model(x))
    assert [len(call["constants"]) for call in compilations] == [6, 6]


def test_a_change_of_memory_that_numpy_owns_is_seen(compiled):
    model, x = nn.Linear(30, 30), torch.randn(2, 30)
    array = torch.randn(30, 30).numpy().copy()
    model.weight.data = torch.from_numpy(array)
    function = compiled(model)
    function(x)
    array *= 2
    assert_close(function(x), model(x))
    model.weight[0, 1] = 5
    assert_close(function(x), model(x))


def test_a_change_during_the_compilation_is_seen(compiled, monkeypatch):
    model, x, compile = nn.Linear(4, 4), torch.randn(3, 4), linsat.compile

    def interrupted(source, **keywords):
        function = compile(source, **keywords)
        model.weight[1, 2] = 7
        return function

    monkeypatch.setattr(linsat, "compile", interrupted)
    function = compiled(model)
    function(x)
    assert_close(function(x), model(x))


def test_two_graphs_see_a_change_of_a_weight_that_they_share(compiled):
    model, x = nn.Linear(4, 4), torch.randn(3, 4)
    first, second = compiled(lambda x: model(x) + 1), compiled(lambda x: model(x) * 2)
    for _ in range(2):
        assert_close([first(x), second(x)], [model(x) + 1, model(x) * 2])
        model.weight.data[1, 2] = 7


def test_reading_weights_compiles_nothing(compiled, compilations):
    model, x = network(), torch.randn(3, 4)
    function = compiled(model)
    function(x)
    torch.save(model.state_dict(), io.BytesIO())
    assert_close(function(x), model(x))
    assert len(compilations) == 1


def test_each_instance_is_compiled_once(compiled, compilations):
    function, x = compiled(lambda model, x: model(x)), torch.randn(3, 4)
    for model in [network(), network()] * 2:
        assert_close(function(model, x), model(x))
    assert len(compilations) == 2


def test_weights_that_keep_changing_become_arguments(compiled, compilations):
    model, x = network(), torch.randn(3, 4)
    function = compiled(model)
    for _ in range(7):
        model[0].weight.add_(0.1)
        assert_close(function(x), model(x))
    assert [len(call["constants"]) for call in compilations] == [6, 6, 6, 0]


def test_weights_can_be_arguments_from_the_start(compiled, compilations):
    model, x = network(), torch.randn(3, 4)
    assert_close(compiled(model, {"freeze": False})(x), model(x))
    assert [call["constants"] for call in compilations] == [{}]


def test_the_code_of_an_instance_dies_with_it(compiled):
    function, x = compiled(lambda model, x: model(x)), torch.randn(3, 4)
    first, second = network(), network()
    function(first, x), function(second, x)
    storage = weakref.ref(second[0].weight.untyped_storage())
    del second
    gc.collect()
    assert storage() is None
