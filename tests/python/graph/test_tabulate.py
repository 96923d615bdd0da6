"""Samples at a constant grid become tables, and a constant mask thins out the sum that they go into."""

import numpy as np
import pytest
from onnx_models import Model

from tilefuse.checking import Checking
from tilefuse.session import Session

TOLERANCES = {"default": 6e-3, "precise": 1.8e-7}


@pytest.mark.parametrize("precision", TOLERANCES)
@pytest.mark.parametrize(
    ("shape", "padding", "aligned"),
    [
        ((2, 40, 9, 11), "zeros", 0),
        ((1, 1, 1, 7), "zeros", 1),
        ((3, 5, 6, 1), "border", 0),
        ((1, 40, 9, 11), "border", 1),
    ],
)
def test_a_constant_grid_becomes_one_table(device, shape, padding, aligned, precision):
    model = Model()
    grid = model.random.uniform(-1.4, 1.4, (shape[0], 5, 7, 2)).astype(np.float32)
    grid[0, 0, :4] = [[-1, 1], [1, -1], [0, 0], [1e6, -1e6]]
    y = model.GridSample(model.input(*shape), grid, padding_mode=padding, align_corners=aligned)
    assert model.check(device, y, precision=precision, tolerance=TOLERANCES[precision]) == ["blend"]


def test_single_taps_keep_their_weights(device):
    model = Model()
    y = model.GridSample(model.input(1, 8, 1, 1), model.random.uniform(-1, 1, (1, 5, 7, 2)).astype(np.float32))
    model.check(device, y, tolerance=TOLERANCES["default"])


@pytest.mark.parametrize("channels", [1, 8, 150])
@pytest.mark.parametrize("unseen", [slice(0, 3), slice(2, 6), slice(4, None), slice(None)])
def test_whole_tiles_of_cells_that_sample_nothing_are_written(open_device, unseen, channels):
    model = Model()
    grid = model.random.uniform(-1, 1, (1, 8, 20, 2)).astype(np.float32)
    grid[:, unseen] = 9
    y = model.GridSample(model.input(1, channels, 3, 5), grid)
    with Session() as session:
        session.add(Checking())
        model.check(open_device(), y, tolerance=TOLERANCES["default"])
    assert not session.findings()


@pytest.mark.parametrize("seed", [0, 1, 2, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(3, 20))])
def test_a_masked_sum_over_cameras_samples_only_what_they_see(device, seed):
    model, random = Model(seed=seed), np.random.default_rng(seed)
    batches, cameras, channels = random.integers(1, 3), random.integers(2, 5), random.choice([1, 8, 40])
    images, cells = batches * cameras, (random.integers(3, 9), random.integers(3, 9))
    grid = random.uniform(-1.2, 1.2, (images, *cells, 2)).astype(np.float32)
    mask = (random.random((images, 1, *cells)) < 0.3) * random.integers(1, 3, (images, 1, *cells))
    gate = model.Sigmoid(model.ReduceSum(model.GridSample(model.input(images, 3, 4, 5), grid), [1]))
    weights = model.Mul(mask.astype(np.float32), gate)
    terms = model.Mul(model.GridSample(model.input(images, channels, 6, 7), grid), weights)
    sums = [
        model.ReduceSum(model.Reshape(x, [batches, cameras, -1, *cells]), [1], keepdims=seed % 2)
        for x in (terms, weights)
    ]
    precision = "precise" if seed % 3 == 2 else "default"
    names = model.check(device, *sums, precision=precision, tolerance=TOLERANCES[precision])
    # The gate's samples, and the terms' together with their sum. Samples of one channel are single elements.
    assert names.count("blend") == (2 if channels > 1 else 1)


@pytest.mark.parametrize("precision", TOLERANCES)
@pytest.mark.parametrize("channels", [40, 150])
def test_a_mean_weighted_by_chosen_bins_is_one_blend(device, channels, precision):
    """As METEOR's lift. The beliefs are sampled only in the bins that are chosen."""
    model, cameras, cells = Model(), 3, (9, 13)
    grid = model.random.uniform(-1.1, 1.1, (cameras, *cells, 2)).astype(np.float32)
    chances = model.GridSample(model.Sigmoid(model.input(cameras, 20, 6, 7)), grid)
    belief = model.GatherElements(chances, model.random.integers(-20, 20, (cameras, 1, *cells)), axis=1)
    weights = model.Mul(model.Add(belief, 0.05), (model.random.random((cameras, 1, *cells)) < 0.4).astype(np.float32))
    total = model.ReduceSum(model.Mul(model.GridSample(model.input(cameras, channels, 7, 11), grid), weights), [0])
    mean = model.Div(total, model.Clip(model.ReduceSum(weights, [0]), 1e-4))
    names = model.check(device, mean, precision=precision, tolerance=2 * TOLERANCES[precision])
    assert names.count("blend") == 1
    assert names[-1] == "blend"


def test_a_masked_sum_of_a_function_of_samples(device):
    model = Model()
    grid = model.random.uniform(-1, 1, (3, 5, 7, 2)).astype(np.float32)
    shift = model.ReduceSum(model.GridSample(model.input(3, 2, 4, 4), grid), [1])
    x = model.Tanh(model.Add(model.GridSample(model.input(3, 8, 6, 7), grid), shift))
    y = model.ReduceSum(model.Mul(x, (model.random.random((3, 1, 5, 7)) < 0.3).astype(np.float32)), [0])
    assert model.check(device, y, tolerance=TOLERANCES["default"]).count("blend") == 3


@pytest.mark.parametrize("case", ["dense mask", "another factor", "over channels"])
def test_other_sums_of_samples_are_still_right(device, case):
    model = Model()
    mask = model.random.random((3, 1, 5, 7)) < (0.9 if case == "dense mask" else 0.3)
    x = model.GridSample(model.input(3, 8, 6, 7), model.random.uniform(-1, 1, (3, 5, 7, 2)).astype(np.float32))
    x = model.Mul(x, model.input(3, 8, 5, 7)) if case == "another factor" else x
    y = model.ReduceSum(model.Mul(x, mask.astype(np.float32)), [1 if case == "over channels" else 0])
    assert model.check(device, y, tolerance=TOLERANCES["default"]).count("blend") == 1
