"""Arguments and results: no copy where none is needed, and never a wrong value."""

import gc
import sys

import numpy as np
import pytest

import linsat

GRID = np.arange(24, dtype=np.float32).reshape(4, 6)


@pytest.fixture(scope="module")
def add(binary):
    return linsat.compile(binary("addf", "tensor<?x?xf32>"))


def address(array):
    return array.__array_interface__["data"][0]


def misaligned(array):
    moved = np.zeros(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    moved[...] = array
    assert not moved.flags.aligned
    return moved


def field(array):
    """Strides that are no multiple of the size of an element."""
    records = np.zeros(array.shape, [("flag", "u1"), ("value", array.dtype)])
    records["value"] = array
    return records["value"]


def read_only(array):
    return np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape)


class Lender:
    """Offers nothing but DLPack, as it was before version 1."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()


LAYOUTS = {
    "dense": GRID,
    "transposed": GRID.T,
    "strided": GRID[::2, 1::2],
    "rows": GRID[:, 1:4],
    "reversed": GRID[::-1, ::-1],
    "broadcast": np.broadcast_to(GRID[0], (3, 6)),
    "one column": GRID[:, 2:3],
    "empty": GRID[:0, ::2],
    "swapped": GRID.astype(">f4"),
    "swapped and transposed": GRID.astype(">f4").T,
    "misaligned": misaligned(GRID),
    "misaligned and transposed": misaligned(GRID).T,
    "field": field(GRID),
    "read-only": read_only(GRID),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_gives_the_right_values(add, layout):
    x = LAYOUTS[layout]
    before = np.array(x, np.float32)
    result = add(x, x)
    np.testing.assert_array_equal(result, 2 * before, strict=True)
    np.testing.assert_array_equal(x, before)


@pytest.mark.parametrize("dtype", ["int8", "int16", "int32", "int64"])
def test_random_views_of_each_width(binary, dtype):
    add = linsat.compile(binary("addi", f"tensor<?x?x?x?xi{dtype[3:]}>"))
    random = np.random.default_rng(0)
    for _ in range(100):
        whole = random.integers(-60, 60, random.integers(1, 5, 4), dtype)
        steps = tuple(slice(None, None, random.choice([-2, -1, 1, 1, 2])) for _ in range(4))
        x = whole[steps].transpose(random.permutation(4))
        np.testing.assert_array_equal(add(x, x.copy()), 2 * x, strict=True)


def test_other_kinds_of_array(add):
    for value in (Lender(GRID), GRID.tolist(), list(GRID), memoryview(GRID), np.ma.array(GRID)):
        np.testing.assert_array_equal(add(value, GRID), 2 * GRID)


def test_a_dense_argument_is_not_copied(python):
    # A copy of these untouched pages would be resident.
    python("""
        import resource, numpy as np, linsat
        first = linsat.compile('''func.func @f(%x: tensor<?xf32>) -> f32 {
          %0 = arith.constant 0 : index
          %y = tensor.extract %x[%0] : tensor<?xf32>
          return %y : f32
        }''')
        x = np.zeros(1 << 28, np.float32)
        x[0] = 7
        x.flags.writeable = False
        peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
        before = peak()
        assert first(x) == 7 and peak() - before < x.nbytes / 8
    """)


def test_results_are_writable_separate_and_outlive_their_function():
    twice = linsat.compile("""!grid = tensor<4x6xf32>
    func.func @f(%x: !grid) -> (!grid, !grid) { return %x, %x : !grid, !grid }""")
    first, second = twice(GRID)
    first += 1
    later = twice(-GRID)
    del twice
    gc.collect()
    np.testing.assert_array_equal([first, second, later[0]], [GRID + 1, GRID, -GRID])
    assert not first.flags.owndata and GRID[0, 0] == 0


def test_dlpack_results_are_shared_unless_a_copy_is_asked_for(add):
    (result,) = add.dlpack(GRID, GRID)
    assert (result.shape, result.element_type) == ((4, 6), "f32")
    shared, legacy = np.from_dlpack(result), np.from_dlpack(Lender(result))
    copy = np.from_dlpack(result, copy=True)
    assert address(shared) == address(legacy) != address(copy)
    np.testing.assert_array_equal(add(result, copy), 4 * GRID)
    with pytest.raises(BufferError):
        result.__dlpack__(dl_device=(2, 0))


def test_no_argument_is_kept(add):
    x = GRID.copy()
    before = sys.getrefcount(x)
    add(x, x)
    with pytest.raises(linsat.InvalidError):
        add(x, None)
    assert sys.getrefcount(x) == before


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (GRID.astype(np.float64), "float64"),
        (GRID.astype(np.int32), "int32"),
        (GRID.astype(np.complex64), "type that linsat lacks"),
        (GRID.astype(object), "object"),
        (GRID.astype("datetime64[s]"), "datetime64"),
        (np.ma.masked_less(GRID, 3), "masked"),
        (GRID.ravel(), r"shape \[24\]"),
        (1.0, r"shape \[\]"),
        ([[1.0], [1.0, 2.0]], "inhomogeneous"),
        ("text", "found str"),
        (None, "found NoneType"),
    ],
)
def test_a_wrong_argument_is_named(add, value, words):
    with pytest.raises(linsat.InvalidError, match=f"argument 1 of `@f`: .*{words}"):
        add(GRID, value)


def test_wrong_counts_and_sizes(add):
    with pytest.raises(linsat.InvalidError, match=r"takes 2 argument\(s\), not 1"):
        add(GRID)
    with pytest.raises(linsat.ExecutionError) as caught:
        add(GRID, GRID.T)
    assert caught.value.line is not None
    with pytest.raises(linsat.ExecutionError, match="out of memory"):
        add(GRID, np.broadcast_to(np.float32(0), (1 << 30, 1 << 30)))


def test_numbers_take_the_type_of_their_argument(binary):
    floats, small = linsat.compile(binary("addf", "f32")), linsat.compile(binary("addi", "i8"))
    np.testing.assert_array_equal(floats(1.5, 2), np.float32(3.5), strict=True)
    assert floats(np.float32(1), np.array(2, np.float32)) == 3
    assert small(-128, True) == -127
    assert linsat.compile(binary("addi", "index"))(2**40, 1) == 2**40 + 1
    for value in (128, 2**70, 1.0):
        with pytest.raises(linsat.InvalidError, match="argument 0"):
            small(value, 0)
    with pytest.raises(linsat.InvalidError, match="out of bounds"):
        linsat.compile(binary("addi", "tensor<1x1xi8>"))([np.array([300])], [[0]])


def test_narrow_integers_and_booleans(binary):
    nibbles = linsat.compile(binary("subi", "tensor<3xi4>"))
    np.testing.assert_array_equal(nibbles([1, -8, 7], [2, 0, 0]), np.int8([-1, -8, 7]), strict=True)
    with pytest.raises(linsat.InvalidError, match="out of range"):
        nibbles([1, 2, 100], [0, 0, 0])
    both = linsat.compile(binary("andi", "tensor<3xi1>"))
    loose = np.uint8([0, 2, 255]).view(bool)
    np.testing.assert_array_equal(both(loose, [True] * 3).view(np.uint8), [0, 1, 1])


def test_bf16_comes_in_either_form_and_goes_out_as_float32(binary, need):
    add = linsat.compile(binary("addf", "tensor<?x?xbf16>"))
    halves = GRID.astype(need("ml_dtypes").bfloat16)
    np.testing.assert_array_equal(add(halves.T, GRID.T), 2 * GRID.T, strict=True)
    (result,) = add.dlpack(halves, halves)
    assert result.element_type == "bf16"
    np.testing.assert_array_equal(add(result, halves), 3 * GRID)


def test_constants_are_copied_and_leave_the_signature(binary):
    weight = GRID.T.copy().T
    minus = linsat.compile(binary("subf", "tensor<4x6xf32>"), constants={0: weight})
    weight[...] = 0
    assert str(minus.signature) == "@f(tensor<4x6xf32>) -> (tensor<4x6xf32>)"
    np.testing.assert_array_equal(minus(2 * GRID), -GRID)
    for constants in ({2: GRID}, {-1: GRID}, {0: GRID.T}):
        with pytest.raises(linsat.InvalidError):
            linsat.compile(binary("subf", "tensor<4x6xf32>"), constants=constants)


def test_torch_tensors(add, binary):
    torch = pytest.importorskip("torch")
    x = torch.from_numpy(GRID)
    negated = torch.complex(x, x).conj().imag
    for value in (x, x.T, x[1:, ::2], x[:1].expand(3, 6), torch.nn.Parameter(x), negated):
        (result,) = add.dlpack(value, value)
        assert torch.equal(torch.from_dlpack(result), 2 * value)
        assert torch.from_dlpack(result).data_ptr() == address(np.from_dlpack(result))
    (result,) = linsat.compile(binary("addf", "tensor<6x4xbf16>")).dlpack(x.bfloat16().T, x.T)
    assert torch.equal(torch.from_dlpack(result), 2 * x.bfloat16().T)
    hollow = x.clone()[1:]
    hollow.untyped_storage().resize_(0)
    for value in (x.to("meta"), x.to_sparse(), x.double(), hollow):
        with pytest.raises(linsat.InvalidError, match="argument 0"):
            add(value, x)
