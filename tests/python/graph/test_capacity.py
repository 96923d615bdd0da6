"""Sizes that vary from run to run, and lengths that a model computes, against ONNX Runtime at the real sizes."""

import numpy as np
import onnx
import pytest
from formulas import assert_close
from onnx_models import Model, rounded

import tilefuse
from tilefuse.errors import InvalidInput

CAPACITY, END = 75, 2**63 - 1
FLOAT, INT64 = onnx.TensorProto.FLOAT, onnx.TensorProto.INT64


def rows(m, n, *shape, name="n"):
    """Real rows are below -1, and the padding's zeros become NaN."""
    values = np.random.default_rng([n, len(m.inputs)]).uniform(-4, -1, (n, *shape))
    x = m.input(values=rounded(values), declared=[name, *shape])
    return m.Add(x, m.Mul(m.Log(m.Neg(x)), 0.0))


def indices(m, n, end, *shape, name="n"):
    return m.input(
        values=np.random.default_rng([n, len(m.inputs)]).integers(-end, end, (n, *shape)), declared=[name, *shape]
    )


def size_of(m, x, axis=0):
    return m.Gather(m.Shape(x), [axis])


def reductions(m, n):
    x = rows(m, n, 5, 8)
    names = ["Max", "Min", "Mean", "L2", "LogSumExp"]
    results = [getattr(m, f"Reduce{name}")(x, [0], keepdims=at % 2) for at, name in enumerate(names)]
    positions = [m.ArgMax(x, axis=0), m.ArgMin(x, axis=0, select_last_index=1)]
    positions += [m.ReduceMax(m.Greater(x, -1.02), [0]), m.ReduceMin(m.Less(x, -1.02), [0])]
    others = [m.ReduceSum(x), m.ReduceMax(x, [1], keepdims=0), m.GlobalAveragePool(m.Transpose(x, perm=[1, 2, 0]))]
    return results + others + [m.Cast(each, to=FLOAT) for each in positions]


def along_the_axis(m, n):
    x = rows(m, n, 40)
    sums = [m.CumSum(x, np.array(0), reverse=reverse) for reverse in (0, 1)]
    return [m.Softmax(x, axis=0), m.LogSoftmax(x, axis=0), m.LpNormalization(x, axis=0), *sums]


def attention(m, n):
    x = m.Concat(m.gaussian(1, 16), rows(m, n, 16), axis=0)
    x = m.Add(m.LayerNormalization(x, m.gaussian(16)), m.Slice(m.gaussian(100, 16), [0], size_of(m, x), [0]))
    heads = m.Transpose(m.Reshape(x, m.Concat(size_of(m, x), [2, 8], axis=0)), perm=[1, 0, 2])
    weights = m.Softmax(m.Mul(m.MatMul(heads, m.Transpose(heads, perm=[0, 2, 1])), 0.1), axis=-1)
    merged = m.Reshape(m.Transpose(m.MatMul(weights, heads), perm=[1, 0, 2]), [0, -1])
    return [m.Slice(merged, [1], [END], [0]), m.Gemm(x, x, transA=1)]


def layouts(m, n):
    x = rows(m, n, 6)
    pairs = m.Reshape(x, m.Concat(m.Mul(size_of(m, x), np.array(3)), [2], axis=0))
    counted = m.Cast(m.Range(np.array(0), m.Squeeze(size_of(m, pairs)), np.array(1)), to=FLOAT)
    repeated = m.Tile(m.gaussian(1, 6), m.Concat(size_of(m, x), [1], axis=0))
    first, second = m.Split(m.Pad(m.Add(x, repeated), [0, 1, 0, 1]), axis=1, num_outputs=2, outputs=2)
    ends = m.Gather(x, [0, -1])
    return [m.Add(pairs, m.Unsqueeze(counted, [1])), m.Mul(first, second), ends, m.Cast(m.Size(x), to=FLOAT)]


def images(m, n):
    x = m.Relu(m.Conv(rows(m, n, 3, 4, 6), m.filter(8, 3, 3, 3), pads=[1] * 4))
    x = m.Resize(
        m.MaxPool(x, kernel_shape=[2, 2]), None, None, m.Concat(size_of(m, x), [8, 5, 7], axis=0), mode="linear"
    )
    line = m.Unsqueeze(m.Transpose(rows(m, n, 8)), [0])
    grid = m.Reshape(m.Add(rows(m, n, 2), 2.5), [1, -1, 1, 2])
    return [
        m.Flatten(m.GlobalMaxPool(x)),
        m.GridSample(m.gaussian(1, 8, 4, 4), grid),
        m.Conv(line, m.filter(4, 8, 5), pads=[2, 2]),
    ]


def indexed(m, n):
    x, cells = rows(m, n, 40), rows(m, n // 2 + 1, 40, name="cells")
    at = indices(m, n, n // 2 + 1)
    spread = m.Expand(m.Unsqueeze(at, [1]), m.Shape(x))
    return [
        m.Gather(cells, at),
        m.ScatterElements(cells, spread, x, reduction="add"),
        m.ScatterND(m.gaussian(9, 9, 40), indices(m, n, 9, 2), x),
        m.ScatterElements(x, indices(m, n, 40, 3), rows(m, n, 3), axis=1, reduction="max"),
        m.GatherElements(x, indices(m, n, 40, 3), axis=1),
        m.GatherND(m.Reshape(x, [0, 5, 8]), indices(m, n, 5, 1), batch_dims=1),
    ]


def built(build, n):
    """The same model for every n."""
    model = Model(opset=20)
    return model, build(model, n)


@pytest.mark.parametrize(
    ("build", "precision", "tolerance"),
    [
        (indexed, "default", 4e-3),
        *(
            pytest.param(*case, marks=pytest.mark.slow)
            for case in [
                (along_the_axis, "default", 8e-3),
                (along_the_axis, "precise", 5e-7),
                (indexed, "precise", 1e-7),
                (reductions, "default", 8e-3),
                (reductions, "precise", 5e-7),
                (attention, "default", 1e-2),
                (attention, "precise", 2e-5),
                (layouts, "default", 5e-3),
                (layouts, "precise", 1e-7),
                (images, "default", 1e-2),
                (images, "precise", 2e-5),
            ]
        ),
    ],
)
def test_every_size_up_to_the_capacity(device, build, precision, tolerance):
    model, outputs = built(build, 2)
    capacity = {"n": CAPACITY} | ({"cells": 50} if build is indexed else {})
    network = tilefuse.compile(model.proto(*outputs), precision=precision, device=device, capacity=capacity)
    for n in (CAPACITY, 1, 33):
        model, outputs = built(build, n)
        for actual, expected in zip(network.run(model.arrays).values(), model.reference(*outputs), strict=True):
            assert actual.shape == expected.shape
            assert_close(actual, expected, tolerance)


def pooled(cells, *, is_cut=True, places=9):
    """Each cell's largest point, as FRNet has it, and those on a map."""
    m = Model(opset=18)
    x = rows(m, len(cells), 40)
    at = m.input(values=np.array(cells), name="cells", declared=["n"])
    count = m.Unsqueeze(m.Add(m.ReduceMax(at, keepdims=0, name="last"), np.array(1)), [0])
    lowest = onnx.numpy_helper.from_array(np.float32([-9]))
    buffer = m.ConstantOfShape(m.Concat(count, size_of(m, x, 1), axis=0), value=lowest)
    spread = m.Clip(m.Expand(m.Unsqueeze(at, [1]), m.Shape(x)), np.array(-99), m.Squeeze(size_of(m, buffer)))
    most = m.ScatterElements(buffer, m.Identity(spread), x, reduction="max", name="pool")
    if not places:
        return m, [most]
    where = m.input(values=np.arange(places)[::-1, None].copy(), name="places", declared=["m", 1])
    where = m.Slice(where, [0], count, [0]) if is_cut else where
    return m, [most, m.ScatterND(m.gaussian(20, 40), where, most)]


@pytest.mark.parametrize(
    "sizes", [{"shapes": {"cells": [6], "places": [9, 1]}}, {"capacity": {"n": 40, "places": [12, 1]}}]
)
def test_a_length_that_the_model_computes(device, sizes):
    model, outputs = pooled([0] * 6)
    network = tilefuse.compile(model.proto(*outputs), precision="precise", device=device, **sizes)
    for cells in ([3, 0, 8, 3, -1, 1], [0, 1, 0, 1, 1, 0]):
        model, outputs = pooled(cells)
        for actual, expected in zip(network.run(model.arrays).values(), model.reference(*outputs), strict=True):
            assert_close(actual, expected, 1e-7)
    for cells, message in [
        ([0, 1, 2, 3, 4, 2**24], r"the length last:0 \+1 is 1677721., but its capacity is 1 to"),
        ([0, 1, 2, 3, 4, 9], r"the length last:0 \+1 (is 10, but|may not pass m)"),
        ([-1] * 6, r"the length last:0 \+1 is 0"),
        ([0, 1, 2, 3, 4, -6], r"node pool: an index is outside the last:0 \+1 positions"),
    ]:
        with pytest.raises(InvalidInput, match=message):
            network.run(pooled(cells)[0].arrays)


def test_a_computed_length_takes_the_capacity_of_the_axis_that_it_meets(device):
    model, outputs = pooled([3, 0, 2, 3, 1, 1], is_cut=False, places=4)
    network = tilefuse.compile(model.proto(*outputs), {"cells": [6], "places": [4, 1]}, device=device)
    assert network.outputs[0].shape == (4, 40)
    assert_close(network.run(model.arrays)[outputs[1]], model.reference(*outputs)[1], 4e-3)
    with pytest.raises(InvalidInput, match="must be equal, but differ by -1"):
        network.run(pooled([2, 0, 2, 2, 1, 1], is_cut=False, places=4)[0].arrays)


def test_a_computed_length_may_be_given_a_capacity(device):
    model, outputs = pooled([30, 2], places=0)
    network = tilefuse.compile(model.proto(*outputs), {"cells": [2]}, device=device, capacity={"last:0": 39})
    assert_close(network.run(model.arrays)[outputs[0]], model.reference(outputs[0])[0], 4e-3)


def test_sizes_past_the_capacity_or_that_disagree_are_refused(device):
    model = Model()
    y = model.Add(model.input(3, 4, name="a", declared=["n", 4]), model.input(3, 4, name="b", declared=["n", 4]))
    network = tilefuse.compile(model.proto(y), device=device, capacity={"a": (8, 4)})
    for first, second, message in [
        (9, 9, r"a \(up to 8x4\) was given an array of shape 9x4; n may be from 1 to the capacity"),
        (0, 0, "shape 0x4"),
        (3, 4, "n is 3 in the input a, but 4 in b"),
    ]:
        with pytest.raises(InvalidInput, match=message):
            network.run({"a": np.ones((first, 4)), "b": np.ones((second, 4))})
    for options, message in [
        ({"capacity": {"k": 8}}, "its open dimensions are n"),
        ({"capacity": {"n": 0}}, "from 1 to 2"),
        ({"capacity": {"n": 2.5}}, "a whole number"),
        ({"capacity": {"a": (8, 5)}}, "cannot have the capacity 8x5"),
        ({"capacity": {"n": 7, "a": (8, 4)}}, "the capacities 7 and 8"),
        ({"capacity": {"n": 7, y: 3}}, "no single integer"),
        ({"capacity": {"n": 7}, "shapes": {"a": (8, 4)}}, "has 8 along n, whose capacity is 1 to 7"),
        ({"capacity": {"n": 7}, "fixed": {"a": np.ones((3, 4))}}, "is fixed, so n cannot vary"),
    ]:
        with pytest.raises(InvalidInput, match=message):
            tilefuse.compile(model.proto(y), device=device, **options)


@pytest.mark.parametrize(
    "build",
    [
        lambda m, x: m.Add(x, m.gaussian(8, 4), name="it"),
        lambda m, x: m.Reshape(m.Transpose(x), [-1], name="it"),
        lambda m, x: m.Reshape(x, [-1, 8], name="it"),
        lambda m, x: m.Reshape(x, [32], name="it"),
        lambda m, x: m.Concat(x, x, axis=0, name="it"),
        lambda m, x: m.Slice(x, [-2], [END], [0], name="it"),
        lambda m, x: m.Slice(x, [0], [END], [0], [2], name="it"),
        lambda m, x: m.Pad(x, [0, 0, 1, 0], name="it"),
        lambda m, x: m.Tile(x, [2, 1], name="it"),
        lambda m, x: m.Squeeze(x, name="it"),
        lambda m, x: m.Split(x, axis=0, outputs=2, name="it")[0],
        lambda m, x: m.LayerNormalization(m.Transpose(x), np.ones(1, np.float32), name="it"),
        lambda m, x: m.MatMul(m.gaussian(3, 8), x, name="it"),
        lambda m, x: m.MaxPool(m.Unsqueeze(m.Transpose(x), [0]), kernel_shape=[3], name="it"),
        lambda m, x: m.Conv(m.Unsqueeze(m.Transpose(x), [0]), m.filter(2, 4, 3), strides=[2], name="it"),
        lambda m, x: m.Resize(x, None, np.float32([2, 1]), name="it"),
        lambda m, x: m.Resize(x, None, None, [8, 8], name="it"),
    ],
)
def test_what_would_let_padding_in_is_refused_by_name(build):
    model = Model()
    y = model.Relu(build(model, model.input(8, 4, declared=["points", 4])))
    with pytest.raises(InvalidInput, match=r"the length .*points varies, and .* is not supported \(it\)$"):
        tilefuse.compile(model.proto(y), capacity={"points": 8})
