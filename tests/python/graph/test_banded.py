"""Rows that the matrix unit picks or blends, against ONNX Runtime, with poison in all padding."""

import numpy as np
import pytest
from onnx_models import Model

import tilefuse
from tilefuse import ops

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


def test_repeated_rows_keep_their_bits_even_beside_infinities(device):
    model = Model()
    x = model.conv(model.input(2, 16, 45, 57), 100)
    x = model.Div(model.Mul(x, 1e-25), model.Floor(model.Abs(model.Mul(x, 9.0))))
    y = model.Resize(x, None, np.float32([1, 1, 2, 2]), mode="nearest")
    results = tilefuse.compile(model.proto(x, y), device=device).run(model.arrays)
    assert 0.02 < np.isinf(results[x]).mean() < 0.5
    np.testing.assert_array_equal(results[y], results[x].repeat(2, 2).repeat(2, 3))
    assert "banded" in model.families(device, x, y)


def test_rows_that_may_hold_nan_are_copied(ttnn, upload, download):
    """The matrix unit has no NaN."""
    values = Model().gaussian(2000, 100)
    values[::3, ::7] = np.nan
    index = np.arange(4000) // 2
    picked = ops.index_select(upload(values, ttnn.bfloat16), 0, index.tolist())
    np.testing.assert_array_equal(download(picked), values[index])
