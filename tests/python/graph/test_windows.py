"""Convolution and pooling against ONNX Runtime, with poison in all padding."""

import numpy as np
import pytest
from formulas import BOARDS, SWEPT_BOARDS
from onnx_models import Model, rounded

import tilefuse
from tilefuse.profiling import timed

CHANNELS = [1, 2, 3, 8, 9, 16, 17, 31, 32, 33, 48, 64, 130, 160]
SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 6))]


def random_window(random, most_kernel=5):
    """An image's sides, and attributes of a window that fits them. Pads are shorter than the kernel."""
    kernel, strides = random.integers(1, most_kernel + 1, 2), random.choice([1, 1, 2, 3], 2)
    dilations = random.choice([1, 1, 1, 2, 3], 2)
    pads = random.integers(0, np.tile(kernel, 2))
    sides = (kernel - 1) * dilations + 1 + random.choice([0, 1, 6, 13, 30, 41], 2)
    lists = {"kernel_shape": kernel, "strides": strides, "dilations": dilations, "pads": pads}
    return sides.tolist(), {name: values.tolist() for name, values in lists.items()}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("board", SWEPT_BOARDS)
def test_random_convolutions(open_device, board, seed):
    device = open_device(board)
    for case in range(12):
        model = Model(seed=[seed, BOARDS.index(board), case])
        sides, window = random_window(model.random)
        channels, outputs = model.random.choice(CHANNELS, 2).tolist()
        groups = [1, 1, 1, channels, 1, int(np.gcd(channels, outputs))][case % 6]
        outputs = channels if case % 6 == 3 else outputs
        x = model.input(model.random.integers(1, 4), channels, *sides)
        if case % 4 == 1:
            top, left, bottom, right = window.pop("pads")
            x = model.Pad(x, [0, 0, top, left, 0, 0, bottom, right], mode="edge")
        weight = model.filter(outputs, channels // groups, *window["kernel_shape"])
        y = model.Conv(x, weight, model.gaussian(outputs) if case % 2 else None, group=groups, **window)
        assert model.check(device, y, tolerance=5e-3) == ["conv2d"]


@pytest.mark.parametrize(("shape", "outputs"), [((2, 40, 61, 70), 40), ((1, 24, 40, 300), 170), ((3, 170, 37, 37), 32)])
def test_a_convolution_of_several_strips_on_each_core(device, shape, outputs):
    model = Model()
    y = model.Add(model.conv(model.input(*shape), outputs, 3), model.input(shape[0], outputs, *shape[2:]))
    assert model.check(device, model.HardSwish(y), tolerance=5e-3) == ["conv2d"]


@pytest.mark.parametrize(
    ("widths", "stride", "joins"), [((64, 33), 1, False), ((32, 96, 32, 8), 2, False), ((40, 24), 1, True)]
)
def test_a_convolution_reads_the_parts_of_a_concatenation_that_start_tiles(device, widths, stride, joins):
    model = Model()
    x = model.Concat(*(model.Relu(model.conv(model.input(2, 16, 9, 30), width)) for width in widths), axis=1)
    y = model.conv(x, 48, 3, stride)
    y = model.Relu(model.Add(y, model.input(*model.shape(y))))
    assert model.check(device, y) == ["conv2d"] * len(widths) + ["rearrange"] * joins + ["conv2d"]


def test_one_tap_with_a_stride_picks_its_pixels_first(device):
    model = Model()
    y = model.conv(model.Relu(model.conv(model.input(2, 16, 21, 30), 40)), 48, 1, 2)
    assert model.check(device, y) == ["conv2d", "rearrange", "conv2d"]


@pytest.mark.parametrize(
    ("mode", "coordinates", "padding", "scales", "resizes"),
    [
        ("linear", "half_pixel", "edge", (2, 2), False),
        ("linear", "pytorch_half_pixel", "edge", (4, 3), False),
        ("nearest", "asymmetric", "constant", (2, 2), False),
        ("nearest", "asymmetric", "edge", (3, 4), False),
        ("linear", "half_pixel", "constant", (2, 2), True),
        ("linear", "align_corners", "edge", (2, 2), True),
        ("nearest", "asymmetric", "constant", (2, 2.1), True),
    ],
)
def test_a_convolution_goes_before_an_enlargement_if_that_gives_the_same(
    device, mode, coordinates, padding, scales, resizes
):
    model = Model()
    attributes = {"mode": mode, "coordinate_transformation_mode": coordinates, "nearest_mode": "floor"}
    x = model.Resize(model.input(2, 24, 5, 7), None, np.array([1, 1, *scales], np.float32), **attributes)
    y = model.Conv(model.Pad(x, [0, 0, 1, 1] * 2, mode=padding), model.filter(32, 24, 3, 3), model.gaussian(32))
    assert ("resize" in model.check(device, model.Relu(y))) == resizes


@pytest.mark.parametrize(("rows", "fidelity", "tolerance"), [(64, "HiFi2", 1.2e-2), (4096, "LoFi", 2e-2)])
def test_fast_weights_take_one_phase_where_that_saves_a_launch(device, rows, fidelity, tolerance):
    model = Model()
    y = model.linear(model.Neg(model.input(rows, 512)), 512)
    model.check(device, y, precision="fast", tolerance=tolerance)
    product = tilefuse.compile(model.proto(y), precision="fast", device=device).programs()[-1]
    assert product.kernels[-1].config.math_fidelity.name == fidelity


def test_fast_keeps_the_small_channels_of_a_small_pointwise_convolution(device):
    """In Bfp8_b they would share an exponent with channels that are 256 times as large."""
    model = Model()
    scales = np.resize(np.float32([1, 1 / 256]), (64, 1, 1, 1))
    y = model.Conv(model.Relu(model.input(1, 64, 16, 16)), model.filter(64, 64, 1, 1) * scales)
    model.check(device, model.Neg(model.Slice(y, [1], [64], [1], [2])), precision="fast", tolerance=1.2e-2)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("board", SWEPT_BOARDS)
def test_random_poolings(open_device, board, seed):
    device = open_device(board)
    for case in range(9):
        model = Model(opset=19, seed=[seed, BOARDS.index(board), case])
        sides, window = random_window(model.random, 4)
        # All below zero, so that padding that counted as zero would win every maximum.
        shape = (model.random.integers(1, 3), model.random.choice(CHANNELS), *sides)
        x = model.input(values=-np.abs(model.gaussian(*shape)))
        if case % 3 == 0:
            assert model.check(device, model.MaxPool(x, ceil_mode=case % 2, **window), tolerance=0) == ["max_pool2d"]
        else:
            y = model.AveragePool(x, count_include_pad=case % 3 - 1, ceil_mode=case // 6, **window)
            assert model.check(device, y, tolerance=3e-3) == ["avg_pool2d"]


@pytest.mark.parametrize("auto_pad", ["SAME_UPPER", "SAME_LOWER", "VALID"])
def test_automatic_padding_and_sequences(device, auto_pad):
    model = Model()
    image = model.Conv(model.input(1, 20, 11, 14), model.filter(24, 20, 4, 3), strides=[2, 3], auto_pad=auto_pad)
    line = model.Conv(model.input(2, 20, 75), model.filter(24, 20, 4), strides=[2], auto_pad=auto_pad)
    model.check(device, image, model.MaxPool(model.Relu(line), kernel_shape=[3], auto_pad=auto_pad))


@pytest.mark.parametrize(("side", "size"), [(64, 16), (45, 14)])
def test_a_patch_embedding_is_a_plain_product(device, side, size):
    model = Model()
    y = model.Conv(model.input(2, 3, side, side), model.filter(40, 3, size, size), strides=[size, size])
    assert model.check(device, y) == ["conv2d"]


def test_taps_that_lie_further_apart_than_the_cache_reaches(device):
    model = Model()
    x = model.input(1, 40, 75, 256)
    model.check(device, model.Conv(x, model.filter(8, 40, 3, 3), dilations=[36, 36], pads=[36] * 4))


def test_a_stem_on_an_odd_image(device):
    model = Model()
    x = model.Div(model.Sub(model.input(1, 3, 37, 45), model.gaussian(3, 1, 1)), 0.25)
    model.check(device, model.Conv(x, model.filter(32, 3, 7, 7), strides=[2, 2], pads=[3] * 4))


def test_the_edge_filters_of_a_first_layer_stay_blind_to_a_flat_image(device):
    model = Model()
    weight = model.random.standard_normal((64, 3, 7, 7), np.float32)
    weight -= weight.mean((2, 3), keepdims=True)
    y = model.Conv(model.input(values=np.ones((1, 3, 16, 16), np.float32)), weight, strides=[2, 2])
    assert run(device, model, y).std() < rounded(weight).sum((1, 2, 3)).std() / 4


def test_a_block_is_one_program_with_its_padding_norm_residual_and_activation(device):
    model = Model()
    x = model.Relu(model.Conv(model.input(2, 40, 9, 10), model.filter(48, 40, 1, 1)))
    y = model.Conv(model.Pad(x, [0, 0, 1, 1, 0, 0, 1, 1]), model.filter(48, 48, 3, 3), model.gaussian(48))
    y = model.BatchNormalization(y, *(model.gaussian(48) for _ in range(3)), 1 + np.abs(model.gaussian(48)))
    assert model.check(device, model.HardSwish(model.Add(x, y))) == ["conv2d", "conv2d"]


@pytest.mark.parametrize(("precision", "tolerance"), [("precise", 1e-4), ("fast", 2e-2)])
def test_other_precisions(device, precision, tolerance):
    model = Model()
    x = model.input(values=model.random.standard_normal((2, 24, 9, 11), np.float32))
    x = model.Relu(model.Conv(x, model.filter(72, 24, 3, 3) * np.float32(1.001), model.gaussian(72), pads=[1] * 4))
    y = model.Add(model.Conv(x, model.filter(72, 72, 3, 3), pads=[1] * 4), x)
    model.check(device, model.AveragePool(y, kernel_shape=[2, 2]), tolerance=tolerance, precision=precision)


def test_a_precise_depthwise_convolution_keeps_the_bits_of_fp32(device):
    model = Model()
    x, weight, bias = (model.random.standard_normal(shape, np.float32) for shape in ((2, 70, 9, 11), (70, 1, 7, 5), 70))
    y = model.Conv(model.input(values=x), weight, bias, group=70, pads=[3, 2, 3, 2])
    model.check(device, model.Relu(y), tolerance=1e-6, precision="precise")


@pytest.mark.slow
def test_an_image_larger_than_all_of_l1(device):
    model = Model()
    x = model.input(1, 32, 1600, 2048)
    model.check(device, model.Conv(x, model.filter(4, 32, 3, 3), strides=[4, 1], pads=[1] * 4))


def run(device, model, y):
    return tilefuse.compile(model.proto(y), device=device).run(model.arrays)[y]


@pytest.mark.parametrize("sides", [(6, 10), pytest.param((45, 80), marks=pytest.mark.slow)])
def test_a_long_positive_sum(device, sides):
    model = Model()
    x = model.input(values=rounded(model.random.random((1, 1024, *sides))))
    model.check(device, model.Conv(x, rounded(model.random.random((2048, 1024, 1, 1))), strides=[2, 2]), tolerance=3e-3)

    model = Model()
    y = model.Conv(
        model.input(values=np.ones((1, 1024, *sides), np.float32)),
        np.ones((2048, 1024, 1, 1), np.float32),
        strides=[2, 2],
    )
    np.testing.assert_array_equal(run(device, model, y), np.full((1, 2048, (sides[0] + 1) // 2, sides[1] // 2), 1024))


def test_a_kernel_as_wide_as_the_input(device):
    model = Model()
    y = model.Conv(model.input(values=np.ones((256, 1, 1, 512), np.float32)), np.ones((2048, 1, 1, 512), np.float32))
    np.testing.assert_array_equal(run(device, model, y), np.full((256, 2048, 1, 1), 512))

    model = Model()
    assert model.check(device, model.Conv(model.input(256, 1, 1, 512), model.filter(2048, 1, 1, 512))) == ["conv2d"]


@pytest.mark.parametrize("values", [np.ones((1, 32, 9, 9), np.float32), None])
def test_max_pooling_with_a_stride_of_one(device, values):
    model = Model()
    model.check(
        device, model.MaxPool(model.input(1, 32, 9, 9, values=values), kernel_shape=[3, 3], pads=[1] * 4), tolerance=0
    )


@pytest.mark.parametrize(
    ("groups", "inputs", "outputs", "size", "precision"),
    [
        (32, 16, 16, 3, "default"),
        (3, 160, 96, 3, "default"),
        (64, 1, 8, 2, "default"),
        (8, 96, 64, 1, "default"),
        (7, 24, 24, 3, "default"),
        (4, 64, 96, 3, "precise"),
    ],
)
def test_a_grouped_convolution(device, groups, inputs, outputs, size, precision):
    model = Model()
    y = model.conv(model.input(2, groups * inputs, 7, 9), groups * outputs, size, group=groups)
    model.check(device, model.Relu(y), tolerance=8e-3 if precision == "default" else 6e-5, precision=precision)


def test_a_grouped_convolution_skips_the_zeros_between_its_groups(device):
    def microseconds(groups):
        model = Model()
        y = model.conv(model.input(1, 1024, 7, 7), 1024, 3, group=groups)
        network = tilefuse.compile(model.proto(y), device=device)
        with timed(network.backend) as timeline:
            network.run(model.arrays)
        return timeline.microseconds

    assert microseconds(32) < microseconds(1) / 3
