"""The ingest and the linear of parts find their places in a graph."""

import numpy as np
import onnx
import pytest
from onnx_models import Model

TOLERANCES = {"default": 8e-3, "precise": 6e-5}
MEAN, STD = (np.array(each, np.float32) for each in ([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]))


def pixels(model, *shape):
    return model.Cast(model.input(values=model.random.integers(0, 256, shape, np.uint8)), to=onnx.TensorProto.FLOAT)


def planes(model):
    scaled = model.Div(pixels(model, 2, 3, 20, 28), 255.0)
    return model.Div(model.Sub(scaled, MEAN[:, None, None]), STD[:, None, None])


def interleaved(model):
    return model.Transpose(
        model.Mul(1 / STD / 255, model.Add(pixels(model, 1, 21, 28, 3), -MEAN * 255)), perm=[0, 3, 1, 2]
    )


def cameras(model):
    return model.Reshape(
        model.Transpose(model.Div(pixels(model, 1, 3, 12, 20, 3), 255.0), perm=[0, 1, 4, 2, 3]), [3, 3, 12, 20]
    )


@pytest.mark.parametrize(
    ("image", "size", "stride", "precision"),
    [
        (planes, 7, 2, "default"),
        (planes, 3, 2, "precise"),
        (planes, 3, 1, "default"),
        (interleaved, 7, 7, "default"),
        (interleaved, 3, 2, "default"),
        (cameras, 4, 4, "precise"),
    ],
)
def test_a_uint8_image_enters_through_the_ingest(device, image, size, stride, precision):
    model = Model()
    y = model.conv(image(model), 16, size, stride, pads=[0 if size == stride else size // 2] * 4)
    names = model.check(device, y, precision=precision, tolerance=TOLERANCES[precision])
    assert names == ["image_to_patches", "conv2d"]


@pytest.mark.parametrize(
    "change",
    [
        lambda model, x: model.Sub(255.0, x),
        lambda model, x: model.Mul(x, -0.5),
        lambda model, x: model.Mul(x, np.arange(3, dtype=np.float32)),
        lambda model, x: model.Transpose(model.Reshape(x, [2, 3, 1, 3, 3]), perm=[1, 0, 2, 3, 4]),
    ],
)
def test_what_the_ingest_cannot_do_is_still_right(device, change):
    model = Model()
    x = model.Reshape(change(model, pixels(model, 2, 3, 3, 3)), [2, 3, 3, 3])
    assert "image_to_patches" not in model.check(device, model.conv(x, 16, 3))


@pytest.mark.parametrize("precision", TOLERANCES)
@pytest.mark.parametrize("widths", [(64, 32), (5, 40, 33)])
def test_concatenated_parts_and_skips_join_their_linear(device, widths, precision):
    model = Model()
    first, *others = (model.input(70, width) for width in widths)
    x = model.Concat(model.Add(first, model.input(70, widths[0])), *others, axis=-1)
    names = model.check(device, model.Relu(model.linear(x, 48)), precision=precision, tolerance=TOLERANCES[precision])
    assert names == ["linear"]


def test_feature_maps_join_their_1x1_convolution_with_its_residual(device):
    model = Model()
    x = model.input(2, 16, 5, 7)
    parts = [model.conv(x, channels, 3) for channels in (24, 40)]
    y = model.Relu(model.Add(model.conv(model.Concat(*parts, axis=1), 24), parts[0]))
    assert model.check(device, y) == ["conv2d"] * 3


@pytest.mark.parametrize("count", [3, 9])
def test_parts_that_must_be_moved_anyway_are_joined_first(device, count):
    model = Model()
    x = model.Relu(model.input(40, 70))
    parts = [model.narrow(x, 1, 3 * at, 3 * at + 2) for at in range(count)]
    assert model.check(device, model.linear(model.Concat(*parts, axis=1), 32)).count("rearrange") < count


def test_parts_of_very_different_sizes_keep_their_precision(device):
    model = Model()
    scales = np.repeat(np.float32([1e4, 1]), [8, 24])
    x = model.Concat(model.input(values=model.gaussian(40, 32) * scales), model.input(40, 32), axis=1)
    y = model.MatMul(x, model.gaussian(64, 32) / np.append(scales, np.ones(32, np.float32))[:, None])
    model.check(device, y, precision="precise", tolerance=5e-5)


@pytest.mark.parametrize(
    ("size", "stride", "is_shared", "products"), [(1, 1, False, 3), (1, 2, False, 3), (3, 1, False, 4), (1, 1, True, 4)]
)
def test_a_sum_of_pointwise_convolutions_is_one_product(device, size, stride, is_shared, products):
    model = Model()
    x = model.Relu(model.conv(model.input(2, 16, 13, 10), 40))
    shortcut = model.Conv(x, model.filter(70, 40, size, size), strides=[stride] * 2, pads=[size // 2] * 4)
    change = model.conv(model.Relu(model.conv(x, 24, 3, stride)), 70)
    outputs = [model.Relu(model.Add(change, shortcut)), *([shortcut] if is_shared else [])]
    assert model.check(device, *outputs).count("conv2d") == products
