"""A 1x1 convolution to a few channels goes into the convolutions before it."""

import numpy as np
import pytest
from onnx_models import Model


@pytest.mark.parametrize(("precision", "tolerance"), [("default", 6e-3), ("precise", 1e-4)])
def test_two_convolutions_with_no_function_between_them_are_one(device, precision, tolerance):
    model = Model()
    y = model.conv(model.conv(model.input(2, 24, 9, 11), 40, 3, 2), 3)
    assert model.check(device, y, precision=precision, tolerance=tolerance).count("conv2d") == 1


def test_each_term_of_a_sum_is_narrowed_for_each_head(device):
    model = Model()
    x = model.Add(model.conv(model.input(2, 24, 9, 11), 40, 3), model.gaussian(2, 40, 9, 11))
    names = model.check(device, model.conv(x, 3), model.Conv(x, model.filter(1, 40, 1, 1)))
    assert names == ["conv2d"] * 2
    assert [spec.shape[-1] for spec in model.results] == [3, 1]


@pytest.mark.parametrize("case", ["a function", "an output", "a window", "many channels", "groups"])
def test_other_heads_stay_two_convolutions(device, case):
    model = Model()
    x = model.conv(model.input(1, 24, 9, 11), 40, 3, group=2 if case == "groups" else 1)
    x = model.Relu(x) if case == "a function" else x
    y = model.conv(x, 33 if case == "many channels" else 3, 3 if case == "a window" else 1)
    assert model.check(device, y, *[x] * (case == "an output")) == ["conv2d"] * 2


def test_a_head_of_few_channels_is_convolved_before_an_enlargement_that_others_read(device):
    model = Model()
    x = model.Resize(model.input(1, 24, 5, 7), None, np.float32([1, 1, 2, 2]), mode="linear")
    y = model.conv(model.Pad(x, [0, 0, 1, 1] * 2, mode="edge"), 3, 3, pads=[0] * 4)
    names = model.check(device, y, x)
    assert model.results[names.index("conv2d")].shape[-2:] == [5 * 7, 4 * 3]
