"""Rows that the matrix unit picks or blends, against ONNX Runtime, with poison in all padding."""

import numpy as np
import pytest
from onnx_models import Model

import tilefuse

SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 6))]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("mode", ["nearest", "linear", "cubic"])
def test_enlargements(device, mode, seed):
    model = Model(opset=19, seed=seed)
    height, width = model.random.integers(30, 50, 2)
    x = model.conv(model.input(1, 16, height, width), 70)
    y = model.Resize(x, None, None, [1, 70, 2 * height, 2 * width], mode=mode)
    model.check(device, y)
    assert "banded" in model.families(device, y)


@pytest.mark.parametrize("holds_nan", [False, True])
def test_repeated_rows_keep_their_bits(device, holds_nan):
    """The matrix unit has no NaN, so it copies only what it has made itself."""
    model = Model()
    x = model.conv(model.input(2, 16, 45, 57), 100)
    x = model.Sqrt(model.Add(x, model.input(2, 100, 1, 1))) if holds_nan else x
    y = model.Resize(x, None, np.float32([1, 1, 2, 2]), mode="nearest")
    results = tilefuse.compile(model.proto(x, y), device=device).run(model.arrays)
    assert np.isnan(results[x]).any() == holds_nan
    np.testing.assert_array_equal(results[y], results[x].repeat(2, 2).repeat(2, 3))
    assert ("banded" in model.families(device, x, y)) != holds_nan
