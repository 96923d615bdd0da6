"""Windows that are read in panes, against ONNX Runtime, with poison in all padding."""

import numpy as np
import pytest
from onnx_models import Model, cores_of

import tilefuse

CHANNELS = [5, 16, 24, 32, 49, 64, 100]
SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 10))]


def computed(model, *shape):
    """An image that a program has left on the device, as pixels by channels."""
    return model.Relu(model.conv(model.input(shape[0], 16, *shape[2:]), shape[1]))


@pytest.mark.parametrize("seed", SEEDS)
def test_widths_around_those_of_segments(device, seed):
    """A segment gives 14 outputs of a window that is 3 wide, and a line starts anywhere in a tile."""
    for case, width in enumerate([13, 14, 15, 16, 28, 29, 47, 113]):
        model = Model(seed=[seed, case])
        channels, outputs = model.random.choice(CHANNELS, 2).tolist()
        x = computed(model, model.random.integers(1, 3), channels, model.random.integers(1, 24), width)
        stride, group = [1, 1, 2][(seed + case) % 3], channels if case % 4 == 3 else 1
        outputs = channels if group > 1 else outputs
        if case % 2:
            y = model.conv(x, outputs, 3, stride, group=group)
        else:
            y = model.conv(model.Pad(x, [0, 0, 1, 1] * 2, mode="edge"), outputs, 3, stride, pads=[0] * 4)
        if (seed + case) % 4 < 2 and group == 1:
            y = model.Add(y, computed(model, *model.shape(y)))
        assert set(model.check(device, model.Relu(y))) == {"conv2d"}


@pytest.mark.parametrize("seed", SEEDS)
def test_few_channels_take_two_rows_of_taps_at_once(device, seed):
    for case, (size, stride, dilation) in enumerate([(3, 1, 1), (5, 2, 1), (7, 1, 1), (4, 1, 2), (3, 2, 2)]):
        model = Model(seed=[seed, case])
        x = computed(model, 2, model.random.integers(1, 17), *model.random.integers(9, 50, 2))
        y = model.conv(x, 64, size, stride, dilations=[dilation] * 2)
        assert model.check(device, y) == ["conv2d"] * 2


@pytest.mark.parametrize(("size", "stride"), [(3, 3), (3, 4), (2, 3), (7, 4)])
def test_long_strides(device, size, stride):
    model = Model()
    model.check(device, model.conv(computed(model, 2, 40, 23, 61), 24, size, stride))


@pytest.mark.parametrize(("function", "width"), [("Relu", 16), ("Reciprocal", 5)])
def test_a_product_fills_up_the_channels_that_panes_read_unless_they_could_be_infinite(device, function, width):
    model = Model()
    x = model.Conv(model.input(values=1 + np.abs(model.gaussian(1, 16, 20, 30))), np.abs(model.filter(5, 16, 1, 1)))
    model.check(device, model.conv(getattr(model, function)(x), 24, 3))
    assert model.results[0].shape[-1] == width


def test_a_small_deep_image_is_shared_out_along_its_channels(device):
    """Its output has at most four panes by three tiles."""
    model = Model()
    y = model.Add(model.conv(computed(model, 1, 512, 7, 7), 96, 3), model.input(1, 96, 7, 7))
    model.check(device, model.Relu(y))
    assert cores_of(tilefuse.compile(model.proto(y), device=device).programs()[-1]) > 4 * 3


@pytest.mark.parametrize("seed", SEEDS)
def test_the_maximum_of_negative_pixels_ignores_the_border(device, seed):
    for case, (size, stride) in enumerate([(3, 2), (2, 2), (5, 1), (3, 1)]):
        model = Model(seed=[seed, case])
        shape = (2, model.random.choice(CHANNELS), *model.random.integers(20, 60, 2))
        x = model.input(values=-np.abs(model.gaussian(*shape)))
        y = model.MaxPool(x, kernel_shape=[size] * 2, strides=[stride] * 2, pads=[(size - 1) // 2] * 4)
        model.check(device, y, tolerance=0)
        assert "maximum" in model.families(device, y)


def test_a_huge_pixel_reaches_only_its_own_windows(device):
    """The rows of a segment that are no outputs read other pixels, and must stay out of the result."""
    model = Model()
    values = model.gaussian(1, 32, 20, 45)
    values[0, :, 9, 29] = 2.0**100
    y = model.conv(model.input(values=values), 32, 3)
    actual, [expected] = tilefuse.compile(model.proto(y), device=device).run(model.arrays)[y], model.reference(y)
    is_far = np.abs(expected) < 1e3
    assert is_far.sum() == 32 * (20 * 45 - 9)
    np.testing.assert_allclose(actual[is_far], expected[is_far], atol=3e-2)
