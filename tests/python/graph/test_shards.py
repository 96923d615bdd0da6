"""Tall activations lie in L1 as a run of rows on each core."""

import pytest
from formulas import SWEPT_BOARDS
from onnx_models import Model


def are_sharded(model):
    return [spec.memory.is_sharded() for spec in model.results]


@pytest.mark.parametrize("more_rows", [0, 1, 32 * 77 + 5], ids=["even", "one more", "a short last shard"])
@pytest.mark.parametrize("board", SWEPT_BOARDS)
def test_linears_pass_their_rows_on_within_each_core(open_device, board, more_rows):
    device, model = open_device(board), Model()
    grid = device.compute_with_storage_grid_size()
    x = model.Relu(model.linear(model.input(64 * grid.x * grid.y + more_rows, 24), 72))
    y = model.Relu(model.Add(model.linear(model.Relu(model.linear(x, 40)), 72), x))
    model.check(device, model.linear(model.Mul(x, y), 8), tolerance=1.2e-2)
    assert are_sharded(model) == [True] * 4 + [False]


def test_rows_that_panes_read_stay_spread_over_all_cores(device):
    model = Model()
    x = model.Relu(model.conv(model.Relu(model.conv(model.input(1, 16, 85, 90), 40)), 32))
    model.check(device, model.conv(x, 8, 3))
    assert are_sharded(model) == [True, False, False]


def test_few_rows_are_not_sharded(device):
    model = Model()
    model.check(device, model.linear(model.Relu(model.linear(model.input(3000, 24), 72)), 8))
    assert are_sharded(model) == [False, False]
