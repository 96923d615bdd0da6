"""Elements that are picked one by one, bit for bit against ONNX Runtime, with poison in all padding."""

import numpy as np
import pytest
from onnx_models import Model

SEEDS = [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 12))]


@pytest.mark.parametrize("seed", SEEDS)
def test_constant_indices_along_any_axis(device, seed):
    model = Model(seed=seed)
    shape = model.random.integers(1, 45, 3)
    wanted, axis = model.random.integers(1, shape + 1), seed % 3
    wanted[axis] = model.random.integers(2, 70)
    x = model.Transpose(model.Neg(model.input(*shape[::-1])), perm=[2, 1, 0])
    y = model.GatherElements(x, model.random.integers(-shape[axis], shape[axis], wanted), axis=axis)
    assert "take" in model.check(device, y, precision="precise" if seed % 2 else "default", tolerance=0)


def test_a_tile_whose_elements_all_lie_apart_fills_its_room(device):
    model = Model()
    x = model.input(32, 64 * 32)
    y = model.GatherElements(x, np.tile(64 * np.arange(32), (32, 1)), axis=1)
    assert model.check(device, y, precision="precise", tolerance=0) == ["take"]


@pytest.mark.parametrize("case", ["planes", "patches", "joined columns", "padded"])
def test_small_blocks_go_element_by_element(device, case):
    model = Model()
    x = model.Neg(model.input(1, 3, 70, 98))
    if case == "planes":
        x = model.Reshape(model.Neg(model.input(150 * 250, 6)), [300, 250, 3])
        y = model.Max(model.Neg(model.input(3, 300, 250)), model.Transpose(x, perm=[2, 0, 1]))
    elif case == "patches":
        y = model.Reshape(model.Transpose(model.Reshape(x, [3, 10, 7, 14, 7]), perm=[1, 3, 0, 2, 4]), [140, 147])
        y = model.Max(model.input(140, 147), y)
    elif case == "joined columns":
        y = model.Concat(*(model.Neg(model.input(3000, width)) for width in (4, 1, 3, 2)), axis=1)
    else:
        y = model.Pad(model.Slice(x, [0, 0], [70, 98], [2, 3], [2, 3]), [0, 0, 2, 1, 0, 0, 1, 3], -2.5)
    model.check(device, y, tolerance=0)
    assert "pick" in model.families(device, y)
