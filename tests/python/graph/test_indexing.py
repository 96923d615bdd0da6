"""Integers, and reading and writing at positions that are known only at run time, with poison in all padding."""

import numpy as np
import onnx
import pytest
from formulas import BOARD_CASES, assert_close
from onnx_models import Model, rounded

import tilefuse
from tilefuse import ops
from tilefuse.errors import InvalidInput

SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 6))]
INT64, FLOAT = onnx.TensorProto.INT64, onnx.TensorProto.FLOAT


def integers(model, least, end, *shape, dtype=np.int64):
    return model.input(values=np.asarray(model.random.integers(least, end, shape, dtype)))


def test_integer_arithmetic_is_exact_beside_bf16(device):
    model = Model()
    a, b = integers(model, -4000, 4000, 40, 70), integers(model, 1, 4000, 70)
    product = model.Mul(a, b)
    quotients = model.Div(model.Add(product, a), model.Neg(b)), model.Div(product, b), model.Div(product, np.array(49))
    chosen = model.Where(model.Less(model.input(40, 70), 0.0), model.Max(a, b), model.Sub(product, np.array(70_001)))
    joined = model.Concat(
        model.ReduceSum(a, [0]), model.Transpose(model.Reshape(b, [70, 1])), np.full((1, 70), 2**24 - 1), axis=0
    )
    model.check(device, *quotients, chosen, joined, tolerance=0, kind=INT64)


@pytest.mark.parametrize("dtype", [np.uint8, np.int8])
def test_narrow_integers_wrap(device, dtype):
    model, kind = Model(), onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    a, b = (integers(model, np.iinfo(dtype).min, np.iinfo(dtype).max, 9, 40, dtype=dtype) for _ in range(2))
    narrowed = model.Cast(integers(model, -5000, 5000, 9, 40), to=kind)
    model.check(device, model.Max(model.Mul(a, b), model.Sub(a, b)), narrowed, tolerance=0, kind=kind)


def test_casts_between_layers(device):
    model = Model()
    pooled = model.MaxPool(model.input(values=model.gaussian(1, 20, 6, 7, scale=30)), kernel_shape=[2, 2])
    whole = model.Add(model.Cast(pooled, to=INT64), np.array(100_001))
    back = model.Cast(model.Sub(whole, integers(model, 100_000, 100_003, 6)), to=FLOAT)
    model.check(device, whole, tolerance=0, kind=INT64)
    model.check(device, model.Conv(back, model.filter(8, 20, 3, 3)))


def test_an_image_of_integers_needs_no_program_to_become_floats(device):
    model = Model()
    x = model.Cast(model.Transpose(integers(model, 0, 256, 1, 9, 11, 3, dtype=np.int32), perm=[0, 3, 1, 2]), to=FLOAT)
    assert model.check(device, model.Conv(x, model.filter(8, 3, 3, 3))) == ["conv2d"]


def test_an_integer_that_would_be_rounded_is_refused_unless_it_becomes_a_float(device):
    model = Model()
    x = model.Reshape(model.input(values=np.array([1, 2**24 + 1])), [2, 1])
    model.check(device, model.Cast(x, to=FLOAT))
    network = tilefuse.compile(model.proto(model.Neg(x), kind=INT64), device=device)
    with pytest.raises(InvalidInput, match=r"integers from -2\^24 to 2\^24, but element \[1\] is 16777217"):
        network.run(model.arrays)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("precision", ["default", "precise"])
@pytest.mark.parametrize("board", BOARD_CASES)
def test_gather_along_any_axis(open_device, board, precision, seed):
    device = open_device(board)
    for case in range(10):
        model = Model(seed=[seed, case])
        shape = model.random.choice([1, 3, 17, 40, 70], case % 3 + 1).tolist()
        axis = int(model.random.integers(len(shape)))
        x = [model.input(*shape), model.Relu(model.input(*shape)), model.gaussian(*shape)][model.random.integers(3)]
        indices = integers(model, -shape[axis], shape[axis], *model.random.choice([1, 7, 37], model.random.integers(3)))
        model.check(device, model.Gather(x, indices, axis=axis), tolerance=0, precision=precision)


def test_gather_at_computed_indices(device):
    model = Model()
    cells = integers(model, 0, 60, 1100, 2)
    rows, columns = (model.Gather(cells, np.array(part), axis=1) for part in range(2))
    indices = model.Add(model.Mul(model.Div(rows, np.array(2)), np.array(60)), columns)
    model.check(device, model.Gather(model.input(1800, 150), indices), tolerance=0)


@pytest.mark.parametrize("count", [2048, pytest.param(1500, marks=pytest.mark.slow)])
def test_long_lists_of_indices_are_computed_as_tables(device, count):
    model = Model(opset=18)
    cells = model.Div(integers(model, -40, 80, count, 3), np.array(2))
    row, column = (model.Slice(cells, [at], [at + 1], [1]) for at in (2, 0))
    shifted = model.Where(
        model.Less(column, np.array(0)), model.random.integers(0, 9, (count, 1)), model.Sub(column, np.array(1))
    )
    y = model.GatherND(model.input(40, 40, 8), model.Concat(row, shifted, axis=-1))
    model.check(device, y, tolerance=0)
    network = tilefuse.compile(model.proto(y), device=device)
    assert {node.name for node in model.nodes} == {node for nodes in network.nodes for node in nodes}
    for program in network.programs():
        if program.name.startswith("elementwise"):
            assert all(cores.end.x < 2 for cores in program.kernels[0].core_ranges), "it takes more than two tiles"
    model.arrays["x0"][-1, 2] = 80
    with pytest.raises(InvalidInput, match="an index is outside the 40 x 40 positions"):
        network.run(model.arrays)


@pytest.mark.parametrize(
    ("precision", "width"),
    [("default", 250), *(pytest.param(*case, marks=pytest.mark.slow) for case in [("default", 200), ("precise", 250)])],
)
def test_many_rows_are_packed_before_they_are_read(device, precision, width):
    model = Model(opset=18)
    rows = model.Gather(model.input(3, 30, width), integers(model, -30, 30, 1500), axis=1)
    indices, updates = integers(model, -700, 700, 4500, 1), model.Reshape(rows, [-1, width])
    most = model.ScatterND(np.full((700, width), -0.5, np.float32), indices, updates, reduction="max")
    least = model.ScatterND(model.input(700, width), indices, updates, reduction="min")
    programs = model.check(device, rows, most, least, tolerance=0, precision=precision)
    assert (programs.count("sort_indices"), programs.count("pack_rows")) == (1, 2)


def test_gather_of_elements_and_at_several_coordinates(device):
    model = Model()
    x = model.input(3, 20, 9, 40)
    elements = model.GatherElements(x, integers(model, -20, 20, 3, 2, 8, 40), axis=1)
    rows = model.GatherND(x, integers(model, -9, 9, 3, 50, 2), batch_dims=1)
    model.check(device, elements, rows, model.GatherND(x, [[2, -1], [0, 7]]), tolerance=0)


@pytest.mark.parametrize("operator", ["Gather", "GatherND", "GatherElements", "ScatterND", "ScatterElements"])
def test_an_index_outside_its_axis_is_reported(device, operator):
    model = Model()
    x, at = model.input(5, 5, 40), integers(model, -5, 5, *((70, 2) if operator.endswith("ND") else (70, 1, 1)))
    chosen = model.Expand(at, [70, 5, 40]) if operator == "ScatterElements" else at
    updates = {"ScatterND": [model.input(70, 40)], "ScatterElements": [model.input(70, 5, 40)]}.get(operator, [])
    y = getattr(model, operator)(x, model.Neg(model.Neg(chosen)), *updates, name="/cells/node")
    network = tilefuse.compile(model.proto(y), device=device)
    for place, index in enumerate([5, -6, 2**24, -(2**24)]):
        wrong = model.arrays[at].copy()
        wrong.flat[-place] = index
        with pytest.raises(InvalidInput, match=r"node /cells/node: an index is outside the 5 (x 5 )?positions"):
            network.run(model.arrays | {at: wrong})
    np.testing.assert_array_equal(network.run(model.arrays)[y], model.reference(y)[0])


def test_embedding(upload, download, ttnn):
    weight = rounded(np.random.default_rng(0).standard_normal((300, 40)))
    indices = upload(
        np.float32([[299, -300, 257], [np.nan, np.inf, 3e38], [300, -301, -(2**24)]]), ttnn.float32, pad_value=np.nan
    )
    actual = download(ops.embedding(indices, upload(weight, ttnn.bfloat16)))
    np.testing.assert_array_equal(actual, [weight[[299, 0, 257]], *np.zeros((2, 3, 40))])


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("precision", "tolerance"), [("default", 3e-3), ("precise", 2e-5)])
def test_grid_sample(device, precision, tolerance, seed):
    for case in range(6):
        model = Model(opset=20, seed=[seed, case])
        images, channels = model.random.integers(1, 3), model.random.choice([3, 40, 150])
        sides = (1, 40) if case == 0 else model.random.integers(2, 40, 2)
        grid = model.random.uniform(-1.5, 1.5, (images, *model.random.integers(3, 30, 2), 2)).astype(np.float32)
        y = model.GridSample(
            model.input(images, channels, *sides),
            model.input(values=grid),
            mode="nearest" if case in (3, 4) else "linear",
            padding_mode=["zeros", "border", "reflection"][case % 3],
            align_corners=(case + seed) % 2,
        )
        model.check(device, y, tolerance=tolerance, precision=precision)


def test_grid_sample_of_fp32(upload, download, ttnn, torch):
    image = np.broadcast_to(np.arange(256, dtype=np.float32).reshape(16, 16), (1, 32, 16, 16))
    centre = ops.grid_sample(upload(image, ttnn.float32), upload(np.zeros((1, 8, 8, 2)), ttnn.float32))
    np.testing.assert_array_equal(download(centre), np.full((1, 32, 8, 8), 127.5))

    arrays = [np.random.default_rng(0).standard_normal(shape, np.float32) for shape in ((1, 32, 16, 16), (1, 8, 8, 2))]
    actual = download(ops.grid_sample(*(upload(each, ttnn.float32, pad_value=np.nan) for each in arrays)))
    assert_close(actual, torch.nn.functional.grid_sample(*map(torch.tensor, arrays), align_corners=False).numpy(), 2e-6)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("precision", "tolerance"), [("default", 3e-3), ("precise", 1e-6)])
@pytest.mark.parametrize("board", BOARD_CASES)
def test_scatter_of_rows(open_device, board, precision, tolerance, seed):
    device = open_device(board)
    for case, reduction in enumerate(["none", "add", "max", "min", "mul"]):
        model = Model(opset=18, seed=[seed, case])
        rows, count = model.random.choice([7, 33, 300, 1100], 2)
        width = model.random.choice([1, 17, 64, 150])
        count = min(count, 4 * rows) if reduction == "mul" else count
        indices = model.Expand(integers(model, -rows, rows, count, 1), [count, width])
        y = model.ScatterElements(model.input(rows, width), indices, model.input(count, width), reduction=reduction)
        exact = reduction not in ("add", "mul")
        assert "index_reduce" in model.check(device, y, tolerance=0 if exact else tolerance, precision=precision)


def test_scatter_at_several_coordinates_and_of_elements(device):
    model = Model(opset=18)
    x = model.input(3, 9, 40)
    cells = model.ScatterND(x, integers(model, -3, 3, 5, 4, 2), model.input(5, 4, 40), reduction="max")
    elements = model.ScatterElements(x, integers(model, -9, 9, 2, 12, 33), model.input(2, 12, 33), axis=1)
    model.check(device, cells, elements, model.ScatterND(x, [[2]], model.input(1, 9, 40)), tolerance=0)


def test_scatter_into_zeros(device):
    model = Model()
    y = model.ScatterND(
        np.zeros(4, np.float32), model.input(values=np.array([[1], [3]])), model.input(values=np.float32([5, 7]))
    )
    np.testing.assert_array_equal(tilefuse.compile(model.proto(y), device=device).run(model.arrays)[y], [0, 5, 0, 7])


@pytest.mark.parametrize("rows", [40, 14_100])
def test_more_updates_than_a_core_can_list(upload, download, ttnn, rows):
    random = np.random.default_rng(0)
    indices = np.concatenate([random.integers(0, 34, 9000), [rows, -rows - 1, 2**24, -1]])
    updates = random.integers(-8, 9, (len(indices), 3)).astype(np.float32)
    expected, is_inside = np.ones((rows, 3), np.float32), (indices >= -rows) & (indices < rows)
    operands = [upload(np.float32(each), ttnn.float32, pad_value=np.nan) for each in (expected, indices, updates)]
    np.add.at(expected, indices[is_inside], updates[is_inside])
    np.testing.assert_array_equal(download(ops.index_reduce(operands[0], 0, *operands[1:], "sum")), expected)


def test_a_pad_inside_a_tile(upload, download, ttnn):
    padded = download(ops.pad(upload(np.ones((1, 2, 3, 4)), ttnn.float32), (0, 28, 0, 29), value=3))
    np.testing.assert_array_equal(
        padded, np.pad(np.ones((1, 2, 3, 4)), [(0, 0), (0, 0), (0, 29), (0, 28)], constant_values=3)
    )


def test_further_functions(device):
    model = Model(opset=20)
    x = model.input(values=model.random.uniform(-0.99, 0.99, (9, 40)).astype(np.float32))
    names = ["Tan", "Asin", "Acos", "Atan", "Sinh", "Cosh", "Asinh", "Atanh", "Softsign", "Selu", "Celu"]
    results = [getattr(model, name)(x) for name in names] + [model.Acosh(model.Add(x, 2.0))]
    model.check(device, *results, tolerance=5e-7, precision="precise")
    halves = model.input(values=np.arange(-20, 20, dtype=np.float32) / 4)
    model.check(device, model.Round(halves), model.ThresholdedRelu(halves), tolerance=0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rows", "width", "count", "crowded"),
    [(20_000, 130, 45_000, 0), (300_000, 2, 70_000, 0), (40_000, 40, 40_000, 1500), (17, 300, 9_000, 0)],
)
@pytest.mark.parametrize("reduce", ["sum", "copy"])
def test_scatter_of_many_chunks_into_many_buckets(upload, download, ttnn, reduce, rows, width, count, crowded):
    random = np.random.default_rng(0)
    indices = random.integers(-rows, rows, count)
    indices[::2] = random.integers(rows - crowded, rows, count // 2) if crowded else indices[::2]
    updates = random.integers(-8, 9, (count, width)).astype(np.float32)
    expected = random.integers(-8, 9, (rows, width)).astype(np.float32)
    operands = [upload(np.float32(each), ttnn.float32, pad_value=np.nan) for each in (expected, indices, updates)]
    if reduce == "sum":
        np.add.at(expected, indices, updates)
    else:
        expected[indices] = updates
    np.testing.assert_array_equal(download(ops.index_reduce(operands[0], 0, *operands[1:], reduce)), expected)
