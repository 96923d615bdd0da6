"""Reductions over any axes, against ONNX Runtime and PyTorch, with poison in all padding."""

import numpy as np
import onnx
import pytest
from formulas import BOARD_CASES, assert_close
from onnx_models import Model, rounded

from tilefuse import ops

SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 6))]
TOLERANCES = {"default": 5e-3, "precise": 2e-6}


def random_tensor(model):
    """One that is on the host, or that a layer has left as pixels by channels, and its number of axes."""
    shape = model.random.choice([1, 2, 5, 17, 33, 70], model.random.integers(1, 4)).tolist()
    if model.random.random() < 0.4:
        return model.MaxPool(model.input(2, shape[-1], 7, 9), kernel_shape=[1, 1]), 4
    return model.input(*shape), len(shape)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("precision", TOLERANCES)
@pytest.mark.parametrize("board", BOARD_CASES)
def test_any_axes(open_device, board, precision, seed):
    device = open_device(board)
    for case, kind in enumerate(["Sum", "Mean", "Max", "Min", "L2", "LogSumExp"] * 4):
        model = Model(opset=18, seed=[seed, case])
        x, rank = random_tensor(model)
        axes = model.random.permutation(rank)[: model.random.integers(1, rank + 1)]
        y = getattr(model, f"Reduce{kind}")(x, axes, keepdims=int(model.random.integers(2)))
        model.check(device, y, tolerance=0 if kind in ("Max", "Min") else TOLERANCES[precision], precision=precision)


@pytest.mark.parametrize("precision", TOLERANCES)
@pytest.mark.parametrize("width", [3, 16, 17])
def test_many_narrow_rows(device, width, precision):
    """Each core has more tiles than its buffer holds. All are below zero, so that a padding of zero would win."""
    model = Model()
    x = model.Neg(model.input(values=np.abs(model.gaussian(110 * 32 * 19 + 7, width))))
    model.check(device, model.ReduceMax(x, axes=[1]), tolerance=0, precision=precision)


def test_a_large_map_of_classes_fills_its_tiles(device):
    model = Model()
    x = model.MaxPool(model.input(1, 9, 256, 257), kernel_shape=[1, 1])
    model.check(device, model.Cast(model.ArgMax(x, axis=1), to=1), tolerance=0)
    assert model.results[-1].page_count() == 8 * 9


@pytest.mark.parametrize(("shape", "axis"), [((3001, 40), 0), ((3, 5003), 1)])
def test_a_long_axis_is_spread_over_the_cores(device, shape, axis):
    model = Model()
    x = model.input(values=-np.abs(model.gaussian(*shape)))
    assert model.check(device, model.ReduceMax(x, axes=[axis]), tolerance=0) == ["amax", "amax"]
    assert model.check(device, model.ReduceMean(x, axes=[axis]), tolerance=3e-3) == ["mean", "mean"]


@pytest.mark.parametrize("seed", SEEDS)
def test_positions_of_extremes(device, seed):
    for case in range(8):
        model = Model(seed=[seed, case])
        x, rank = random_tensor(model)
        locate = model.ArgMax if case % 2 else model.ArgMin
        y = locate(
            model.Round(x), axis=int(model.random.integers(rank)), select_last_index=case // 4, keepdims=case // 2 % 2
        )
        model.check(device, y, tolerance=0, kind=onnx.TensorProto.INT64)


def test_a_position_has_more_bits_than_bf16(device):
    model = Model()
    y = model.ArgMax(model.input(values=np.eye(3, 1200, 1001, np.float32)), axis=1)
    model.check(device, y, tolerance=0, kind=onnx.TensorProto.INT64)


@pytest.mark.parametrize("seed", SEEDS)
def test_softmax_and_running_sums_on_any_axis(device, seed):
    for case in range(4):
        model = Model(seed=[seed, case])
        x, rank = random_tensor(model)
        axis = int(model.random.integers(rank))
        sums = model.CumSum(x, np.array(axis), exclusive=case % 2, reverse=case // 2)
        model.check(device, model.Softmax(x, axis=axis), model.LogSoftmax(x, axis=axis), sums)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [("amin", ((0, 2),)), ("argmax", ()), ("argmin", (1, True)), ("cumsum", (-1,)), ("log_softmax", (1,))],
)
def test_eager_calls(upload, download, ttnn, torch, name, arguments):
    x = rounded(np.random.default_rng(0).standard_normal((3, 45, 70)))
    actual = download(getattr(ops, name)(upload(x, ttnn.bfloat16, pad_value=np.nan), *arguments))
    expected = getattr(torch, name)(torch.tensor(x), *arguments).float().numpy()
    if name.startswith("a"):
        np.testing.assert_array_equal(actual, expected, strict=True)
    else:
        assert_close(actual, expected, 5e-3)
