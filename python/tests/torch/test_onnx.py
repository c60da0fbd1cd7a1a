"""`from_onnx` against ONNX Runtime."""

import numpy as np
import pytest

import linsat

pytest.importorskip("torch")
pytest.importorskip("torch_mlir")
onnx = pytest.importorskip("onnx")
onnxruntime = pytest.importorskip("onnxruntime")

RANDOM = np.random.default_rng(0)


def parse(graph, opset=18, **weights):
    model = onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["": {opset}]> {graph}')
    for name, shape in weights.items():
        values = RANDOM.standard_normal(shape, np.float32)
        model.graph.initializer.append(onnx.numpy_helper.from_array(values, name))
    return model


def classifier(opset=18):
    graph = """classify (float[batch, 3, 8, 8] x) => (float[batch, 20] y, int64[batch] best) {
        c = Conv <pads = [1, 1, 1, 1]> (x, filter)
        r = Relu(c)
        p = MaxPool <kernel_shape = [2, 2], strides = [2, 2]> (r)
        f = Flatten(p)
        y = MatMul(f, weight)
        best = ArgMax <axis = 1, keepdims = 0> (y)
    }"""
    return parse(graph, opset, filter=(4, 3, 3, 3), weight=(64, 20))


def assert_agrees(program, model, *cases):
    function = linsat.compile(program)
    session = onnxruntime.InferenceSession(model.SerializeToString())
    for arguments in cases:
        names = [it.name for it in session.get_inputs()]
        expected = session.run(None, dict(zip(names, arguments, strict=True)))
        actual = [np.from_dlpack(it) for it in function.dlpack(*arguments)]
        for ours, theirs in zip(actual, expected, strict=True):
            np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=1e-4, strict=True)


def images(batch):
    return [RANDOM.standard_normal((batch, 3, 8, 8), np.float32)]


@pytest.mark.parametrize("opset", [9, 18])
def test_a_dynamic_axis_stays_so(opset):
    model = classifier(opset)
    before = model.SerializeToString()
    assert_agrees(linsat.from_onnx(model), model, images(1), images(5))
    assert model.SerializeToString() == before


def test_an_axis_can_be_fixed():
    program = linsat.from_onnx(classifier(), sizes={"batch": 2})
    assert program.signature().results == ["tensor<2x20xf32>", "tensor<2xi64>"]
    with pytest.raises(linsat.InvalidError, match="no input has an axis named 'rows'.*batch"):
        linsat.from_onnx(classifier(), sizes={"rows": 2})


def test_external_data_is_read_from_beside_the_file(tmp_path):
    model, path = classifier(), tmp_path / "model.onnx"
    copy = onnx.load_from_string(model.SerializeToString())
    onnx.save(copy, path, save_as_external_data=True, location="data", size_threshold=0)
    assert_agrees(linsat.from_onnx(path), model, images(2))
    with pytest.raises(linsat.InvalidError, match="external"):
        linsat.from_onnx(onnx.load(path, load_external_data=False))
    (tmp_path / "data").unlink()
    with pytest.raises(linsat.IoError, match="filter"):
        linsat.from_onnx(path)


def test_sorting_and_scattering():
    model = parse("""f (float[3, 6] x) => (float[3, 6] y) <int64[1] k = {2}> {
        values, places = TopK(x, k)
        negated = Neg(values)
        y = ScatterElements <axis = 1> (x, places, negated)
    }""")
    assert_agrees(linsat.from_onnx(model), model, [RANDOM.standard_normal((3, 6), np.float32)])


def test_dynamic_axes_merge_and_a_nan_is_unequal_to_itself():
    model = parse("""f (float[b, s, 2] x) => (bool[n, 2] y) <int64[2] shape = {-1, 2}> {
        rows = Reshape(x, shape)
        y = Equal(rows, rows)
    }""")
    x = np.float32([1, np.nan, 3] * 4).reshape(2, 3, 2)
    assert_agrees(linsat.from_onnx(model), model, [x])


@pytest.mark.parametrize("op, reference", [("Max", np.maximum), ("Min", np.minimum)])
def test_a_nan_in_any_operand_of_an_extreme_is_kept(op, reference):
    model = parse(f"""f (float[n, 4] x, float[4] v) => (float[n, 4] y) <float half = {{0.5}}> {{
        y = {op}(half, x, v, half)
    }}""")
    x, v = np.float32([[np.nan, 1, -1, 0], [2, np.nan, 0, 3]]), np.float32([1, 0, np.nan, -2])
    actual = linsat.compile(linsat.from_onnx(model))(x, v)
    np.testing.assert_array_equal(actual, reference(reference(x, v), 0.5))


def test_padding_that_crops_and_windows_that_overhang():
    graph = """f (float[1, 1, 5, 5] x) => (float[1, 1, 3, 3] y)
        <int64[8] shift = {0, 0, 1, -2, 0, 0, -1, 2}> {
        shifted = Pad(x, shift)
        y = AveragePool <kernel_shape = [2, 2], strides = [2, 2], ceil_mode = 1,
            count_include_pad = 1> (shifted)
    }"""
    model, x = parse(graph, opset=19), RANDOM.standard_normal((1, 1, 5, 5), np.float32)
    assert_agrees(linsat.from_onnx(model), model, [x])
    with pytest.raises(linsat.UnsupportedError, match="AveragePool"):
        linsat.from_onnx(parse(graph.replace("ceil_mode", "pads = [1, 1, 0, 0], ceil_mode")))


def test_an_op_that_is_not_lowered_is_named():
    model = parse("f (float[3] x) => (float[3] y) { y = Mystery(x) }")
    with pytest.raises(linsat.UnsupportedError, match="Mystery"):
        linsat.from_onnx(model)


def test_bad_files_are_refused(tmp_path):
    path = tmp_path / "model.onnx"
    with pytest.raises(linsat.IoError, match="cannot read"):
        linsat.from_onnx(path)
    for contents in (b"", b"not a model"):
        path.write_bytes(contents)
        with pytest.raises(linsat.InvalidError, match="not an ONNX model"):
            linsat.from_onnx(path)
