"""Arguments, results, sizes, options and fallbacks."""

import warnings

import pytest

import linsat

torch = pytest.importorskip("torch")
pytest.importorskip("torch_mlir")

from linsat.torch import FallbackWarning  # noqa: E402

nn, assert_close = torch.nn, torch.testing.assert_close


def test_the_entry_point_needs_no_import(python):
    script = """
        import sys, torch
        f = torch.compile(lambda x: x * 2 + 1, backend="linsat", options={"fallback": False})
        print(f(torch.ones(2)).tolist(), "linsat" in sys.modules)
    """
    assert python(script) == "[3.0, 3.0] True\n"


def test_options_reach_the_compiler(compiled, compilations, tmp_path):
    compiled(lambda x: x + 1, {"fp": "strict", "dump": tmp_path})(torch.ones(3))
    assert compilations == [{"constants": {}, "threads": 1, "fp": "strict"}]
    (dumped,) = tmp_path.iterdir()
    assert linsat.Program.open(dumped).signature().arguments == ["tensor<3xf32>"]
    with pytest.raises(Exception, match="thraeds"):
        compiled(lambda x: x + 2, {"thraeds": 2})(torch.ones(3))


@pytest.mark.parametrize("how", ["dynamic", "marked", "automatic"])
def test_one_compilation_serves_many_sizes(compiled, compilations, how):
    linear = nn.Linear(8, 8)

    def model(x):
        rows = x.shape[0]
        y = linear(x)[1:].reshape(-1, 4).softmax(0) / rows**0.5
        return y, x.T[:, : rows // 2], rows * 2 + 1

    function = compiled(model, dynamic=True if how == "dynamic" else None)
    for rows in (6, 7, 11, 40):
        x = torch.randn(rows, 8)
        if how == "marked":
            torch._dynamo.mark_dynamic(x, 0)
        assert_close(function(x), model(x))
    assert len(compilations) == (2 if how == "automatic" else 1)


def test_two_dynamic_axes_can_be_merged_and_split(compiled, compilations):
    model = nn.Sequential(nn.Embedding(9, 8), nn.Linear(8, 8), nn.LayerNorm(8), nn.Flatten(0, 1))
    function = compiled(model, dynamic=True)
    for shape in [(2, 5), (7, 3)]:
        x = torch.randint(9, shape)
        assert_close(function(x), model(x))
    assert len(compilations) == 1


def test_an_integer_argument_may_be_symbolic(compiled, compilations):
    def model(x, count):
        return x.sum() + torch.arange(count) * (count % 3)

    function, x = compiled(model, dynamic=True), torch.randn(4)
    for count in (5, 9, 13):
        assert_close(function(x, count), model(x, count))
    assert len(compilations) == 1


def test_a_float_argument_may_change(compiled):
    function, x = compiled(lambda x, scale: x * scale), torch.randn(4)
    for scale in (0.5, 1.5, 2.5):
        assert_close(function(x, scale), x * scale)


def test_an_image_may_have_any_size(compiled, compilations):
    model = nn.Sequential(
        nn.Conv2d(2, 4, 3, stride=2, padding=1),
        nn.MaxPool2d(3, 2, 1),
        nn.ConvTranspose2d(4, 2, 2, stride=2),
        nn.AdaptiveAvgPool2d(1),
    )
    function = compiled(model, dynamic=True)
    for shape in [(3, 2, 17, 20), (5, 2, 30, 23)]:
        x = torch.randn(shape)
        assert_close(function(x), model(x))
    assert len(compilations) == 1


@pytest.mark.parametrize(
    "arrange",
    [
        lambda x: x.contiguous(memory_format=torch.channels_last),
        lambda x: x.mT,
        lambda x: x[:, 1:, ::2],
        lambda x: x[:, :1].expand(2, 3, 4, 5),
    ],
)
def test_results_have_the_strides_of_eager(check, arrange):
    def model(x):
        return x.relu(), (x + 1).permute(2, 0, 1, 3), (x * 2)[:, 1], x.sum(0).expand(3, -1, -1, -1)

    actual, expected = check(model, arrange(torch.randn(2, 3, 4, 5)))
    assert [x.stride() for x in actual] == [x.stride() for x in expected]


def test_results_alias_as_in_eager(check):
    def model(x):
        y = x * 2
        return y, y[1], x[1:].T, x.clone(), x.clone()

    x = torch.ones(4, 3)[1:]
    (y, row, view, first, second), _ = check(model, x)
    y += 1
    view += 4
    first += 7
    assert [row[0], x[1, 0], x[0, 0], second[1, 0]] == [3, 5, 1, 1]


def test_inputs_and_buffers_are_updated(compiled):
    def model(norm, x, cache, at):
        x.mul_(2)
        cache[:, 0] = 1
        cache.index_copy_(0, at, x[:1])
        return norm(x)

    states = [
        [nn.BatchNorm1d(3), torch.arange(12.0).view(4, 3), torch.zeros(5, 3), torch.tensor([2])]
        for _ in range(2)
    ]
    function = compiled(model)
    for _ in range(2):
        assert_close(function(*states[0]), model(*states[1]))
    assert_close(*([state[0].state_dict(), state[1:]] for state in states))


def test_graph_breaks_join_up(compiled, compilations):
    def model(x):
        y = (x @ x).T
        return y.T.view(-1) + 1 if y.sum() > 0 else y - 1

    x = torch.rand(3, 3)
    assert_close(compiled(model)(x), model(x))
    assert len(compilations) == 2


def test_gradients_are_right(compiled, compilations):
    model = nn.Sequential(nn.TransformerEncoderLayer(8, 2, 16, dropout=0), nn.MaxPool1d(2))
    x = torch.randn(5, 2, 8, requires_grad=True)
    with torch.enable_grad():
        losses = [run(x).square().sum() for run in (compiled(model), model)]
        gradients = [torch.autograd.grad(loss, [x, *model.parameters()]) for loss in losses]
    assert_close(*gradients, rtol=1e-4, atol=1e-4)
    assert [call["constants"] for call in compilations] == [{}]


def test_inputs_that_once_shared_memory_need_not(compiled):
    function = compiled(lambda a, b: (a * b).sum())
    with torch.enable_grad():
        both = torch.randn(2, 4, requires_grad=True)
        for a, b in [both, (both[0], torch.randn(4, requires_grad=True))]:
            assert_close(torch.autograd.grad(function(a, b), [a, b]), (b, a))


def test_an_offset_counts_from_the_start_of_the_storage():
    function = torch.compile(lambda x: x.as_strided([2], [1], 4) + 1, backend="linsat")
    x = torch.arange(12.0)
    assert function(x[:8]).tolist() == [5, 6]
    with pytest.warns(FallbackWarning, match="as_strided"):
        assert function(x[2:10]).tolist() == [5, 6]


def test_autocast_is_followed(check):
    with torch.autocast("cpu"):
        check(nn.Sequential(nn.Linear(8, 8), nn.GELU()), torch.randn(3, 8), tolerance=1e-2)


@pytest.mark.parametrize("index", [5, -1])
def test_an_index_out_of_range_raises(compiled, index):
    function = compiled(nn.Embedding(5, 3))
    function(torch.tensor([0, 4]))
    with pytest.raises(linsat.ExecutionError, match="out of bounds"):
        function(torch.tensor([0, index]))


def test_an_assertion_raises(compiled):
    def model(x):
        torch._assert_async(x.sum() > 0, "the sum is not positive")
        return x + 1

    function = compiled(model)
    assert_close(function(torch.ones(2)), torch.full([2], 2.0))
    with pytest.raises(RuntimeError, match="the sum is not positive"):
        function(-torch.ones(2))


@pytest.mark.parametrize(
    ("model", "named"),
    [
        (lambda x: torch.linalg.qr(x + 1).R, "aten.linalg_qr"),
        (lambda x: torch.fft.rfft(x).abs(), "aten._fft_r2c"),
        (lambda x: nn.functional.dropout(x, 0.5) + 1, "aten.native_dropout"),
        (lambda x: (x.to("meta") + 1).shape[0] + x.to("meta"), "device meta"),
    ],
)
def test_a_fallback_warns_once_and_names_the_op(model, named):
    function = torch.compile(model, backend="linsat")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for size in (3, 3, 4):
            x, results = torch.randn(size, size), []
            for run in (function, model):
                torch.manual_seed(1)
                results.append(run(x))
            assert_close(*results)
    (warning,) = [it for it in caught if it.category is FallbackWarning]
    assert named in str(warning.message)
    assert "test_backend.py" in str(warning.message)


def test_a_fallback_can_be_an_error(compiled):
    with pytest.raises(Exception, match="UnsupportedError.*aten.linalg_qr"):
        compiled(lambda x: torch.linalg.qr(x).R)(torch.randn(3, 3))
