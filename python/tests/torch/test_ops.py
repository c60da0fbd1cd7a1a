"""Ops against eager PyTorch. Each test is one graph of many, since compiling takes the time."""

import math

import pytest

torch = pytest.importorskip("torch")
pytest.importorskip("torch_mlir")

F = torch.nn.functional

SPECIAL = [-math.inf, -3.5, -2.0, -0.5, 0.0, 0.5, 1.0, 2.5, 7.0, math.inf, math.nan]


def test_special_values(check):
    def model(a, b):
        unary = [torch.relu, torch.sign, torch.round, torch.trunc, torch.sigmoid, torch.rsqrt]
        unary += [torch.isfinite, F.hardtanh, F.softplus, F.elu, torch.Tensor.bool]
        binary = [torch.maximum, torch.minimum, torch.fmax, torch.remainder, torch.fmod, torch.pow]
        binary += [torch.ne, torch.ge, torch.lt, torch.atan2, torch.logical_and]
        binary += [torch.floor_divide, torch.hypot]
        both = torch.maximum(a, b.nan_to_num())
        reductions = [both.amax(0), both.amin(1), both.max(0), both.argmin(0), F.max_pool1d(b, 2)]
        orders = [b.sort(stable=True), b.topk(3), b.topk(3, largest=False), b.double().argsort()]
        return [f(a) for f in unary], [f(a, b) for f in binary], reductions, orders

    values = torch.tensor(SPECIAL)
    check(model, values.unsqueeze(1), values.flip(0).unsqueeze(0))


@pytest.mark.parametrize("dtype", [torch.int64, torch.int8, torch.uint8])
def test_integers(check, dtype):
    def model(a, b):
        divisions = [a // b, a % b, a.fmod(b), a.div(b, rounding_mode="trunc"), a / b]
        bits = [a & b, ~a, a >> 2, a << 1, a**3, a.abs(), a * b + 3, a > b, a.half(), a.bool()]
        return divisions, bits, a.sum(), a.amax(), a.cumsum(0), a.sort(stable=True), (a > 0).any()

    check(model, *(torch.tensor(it).to(dtype) for it in ([-128, -7, 0, 7, 99], [3, -2, 5, -4, 7])))


def test_results_that_a_shortcut_would_change(check):
    def model(x, y, n):
        quotients = [(x / 41).long(), (x / 41).floor(), x.div(41, rounding_mode="trunc")]
        tails = [y.fmod(0.1), y.hypot(y), (x / 41).erfc().log()]
        return quotients, tails, [n**n, n**70], (x * 0 + 0.1).repeat(200).cumsum(0)

    y = torch.tensor([1, -1e30, 1e200], dtype=torch.float64)
    check(model, torch.arange(0.0, 300), y, torch.tensor([0, 2, 3, 64, 65], dtype=torch.int8))


def test_a_rounded_quotient_of_doubles_is_exact(check):
    check(lambda x: (x / 49).floor(), torch.arange(0.0, 300, dtype=torch.float64))


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_halves_accumulate_in_single_precision(check, dtype):
    def model(x, weight):
        return x.sum(), x.mean(1), x @ weight, F.layer_norm(x, [600]), x.softmax(1), x == 0.5

    check(model, torch.rand(3, 600).to(dtype), torch.rand(600, 2).to(dtype), tolerance=1e-2)


def test_booleans(check):
    def model(a, b):
        joined = F.pad(torch.cat([a, b]), (1, 0), value=True)
        return a + b, a * b, ~a ^ b, a.sum(), joined.cumsum(1), a.all(1), a.tril(), b.amax(0)

    check(model, torch.rand(3, 4) > 0.3, torch.rand(3, 4) > 0.5)


def test_pooling(check):
    def model(x):
        return [
            F.max_pool2d(x, 3, 2, 1, ceil_mode=True),
            F.max_pool2d(x, 2, 1, 1, dilation=2, return_indices=True),
            F.max_pool3d(x, 2),
            F.avg_pool1d(x[0], 3, 2, 1, count_include_pad=False),
            F.avg_pool2d(x, 3, 2, 1, ceil_mode=True),
            F.avg_pool3d(x, 2, divisor_override=3),
            F.adaptive_avg_pool2d(x, (3, 4)),
            F.adaptive_max_pool2d(x, (4, 3), return_indices=True),
        ]

    check(model, torch.randn(2, 3, 7, 8))


def test_convolutions(check):
    def model(x, weight):
        return [
            F.conv1d(x[:, :, 0], weight[:, :, 0], stride=2, padding=1, groups=2),
            F.conv2d(x, weight, weight[:, 0, 0, 0], dilation=(1, 2), padding="same", groups=2),
            F.conv3d(x.unsqueeze(2), weight.unsqueeze(2), groups=2),
            F.conv_transpose2d(x, weight, stride=2, padding=1, output_padding=1, groups=2),
            F.conv_transpose1d(x[:, :, 0], weight[:, :, 0], stride=3, dilation=2),
        ]

    check(model, torch.randn(2, 4, 5, 6), torch.randn(4, 2, 4, 3), tolerance=1e-5)


def test_resampling_and_padding(check):
    def model(x, grid):
        modes = ["nearest", "nearest-exact", "bilinear", "bicubic"]
        return [
            [F.interpolate(x, size=(10, 4), mode=mode) for mode in modes],
            [F.interpolate(x, size=(2, 9), mode=mode, antialias=True) for mode in modes[2:]],
            [F.pad(x, (2, 1, 0, 3), mode=mode) for mode in ("reflect", "replicate", "circular")],
            F.interpolate(x, scale_factor=2),
            F.pad(x, (-1, 2), value=3),
            F.grid_sample(x, grid, align_corners=False),
            F.unfold(x, 2),
        ]

    check(model, torch.randn(1, 2, 5, 6), torch.randn(1, 3, 3, 2), tolerance=1e-5)


@pytest.mark.parametrize("dynamic", [False, True])
def test_indexing(check, dynamic):
    def model(x, rows, places):
        return [
            [x[rows], x[:, rows - 4], x[rows, :, rows], x.gather(1, places), x.roll(2, 1)],
            x.as_strided((2, 3), (7, 2), 1) + 1,
            x.scatter_add(1, places, x),
            x.scatter_reduce(1, places, x, "amax", include_self=False),
            x.index_put((rows,), x[0], accumulate=True),
            x.index_put((x > 0,), x.new_zeros(())),
            x.masked_scatter(x < 0, x * 2),
            F.embedding_bag(rows, x[0], rows[1:], mode="mean"),
            torch.searchsorted(x[0, 0].sort().values, x),
            x.cummax(1),
        ]

    arguments = torch.randn(4, 5, 6), torch.tensor([2, 0, 2]), torch.randint(5, (3, 2, 6))
    check(model, *arguments, dynamic=dynamic)


def test_attention_and_norms(check):
    def model(q, k, mask):
        attend = F.scaled_dot_product_attention
        return [
            attend(q, k, k, mask, enable_gqa=True),
            attend(q, q, q, is_causal=True, scale=0.3),
            attend(q[0], q[1], q[1], mask.float()),
            [F.group_norm(q, 2, q[0, :, 0, 0]), F.instance_norm(q), F.rms_norm(q, [8])],
        ]

    # The first row attends to nothing.
    mask = torch.ones(5, 5, dtype=torch.bool).tril(-1)
    check(model, torch.randn(2, 4, 5, 8), torch.randn(2, 2, 5, 8), mask)


def test_recurrent_cells(check):
    lstm, gru = torch.nn.LSTMCell(3, 4), torch.nn.GRUCell(3, 4)
    check(lambda x: gru(x, lstm(x, lstm(x))[0]), torch.randn(2, 3))


def test_rarer_ops(check):
    def model(x, rows):
        return [
            [x[0].addbmm(x, x), torch.cdist(x[0], x[1], 1), F.bilinear(x[0], x[1], x)],
            [x.logcumsumexp(1), x.kthvalue(2), x.median(1)],
            x.put(rows, x[0, 0, :2]),
            x.index_reduce(1, rows, x[:, 1:], "prod"),
            x[0].diagonal_scatter(x[1, 0, 1:], 1),
        ]

    check(model, torch.randn(2, 3, 3), torch.tensor([2, 0]), tolerance=1e-5)
