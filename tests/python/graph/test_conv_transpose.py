"""Transposed and 1-D convolution against ONNX Runtime and PyTorch, with poison in all padding."""

import numpy as np
import pytest
from formulas import BOARD_CASES, assert_close
from onnx_models import Model, rounded

from tilefuse import ops
from tilefuse.errors import InvalidInput

SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 6))]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("board", BOARD_CASES)
def test_random_transposed_convolutions(open_device, board, seed):
    device = open_device(board)
    for case in range(20):
        model = Model(seed=[seed, case])
        random, axes = model.random, 1 if case % 5 == 4 else 2
        kernel, strides, dilations = (
            random.integers(1, 6, axes),
            random.integers(1, 4, axes),
            random.choice([1, 1, 2, 3], axes),
        )
        groups = [1, 1, 3, 20][case % 4]
        channels, outputs = random.choice([1, 3, 17, 32, 70], 2) if groups == 1 else random.choice([1, 1, 5], 2)
        pads = random.integers(0, 6, 2 * axes)
        sides = random.integers(1, 12, axes) + pads.reshape(2, -1).sum(axis=0) // strides + 1
        y = model.ConvTranspose(
            model.input(random.integers(1, 3), channels * groups, *sides),
            model.gaussian(channels * groups, outputs, *kernel),
            model.gaussian(outputs * groups) if case % 3 else None,
            group=groups,
            strides=strides.tolist(),
            dilations=dilations.tolist(),
            pads=pads.tolist(),
            output_padding=random.integers(0, strides).tolist(),
        )
        model.check(device, y, tolerance=3e-3)


@pytest.mark.parametrize(
    "attributes",
    [{"auto_pad": "SAME_UPPER"}, {"auto_pad": "SAME_LOWER"}, {"output_shape": [12, 21]}, {"output_shape": [14, 23]}],
    ids=str,
)
def test_padding_that_follows_from_the_output(device, attributes):
    model = Model()
    y = model.ConvTranspose(model.input(1, 20, 6, 7), model.filter(20, 9, 3, 4), strides=[2, 3], **attributes)
    model.check(device, y, tolerance=3e-3)


@pytest.mark.parametrize(("precision", "tolerance"), [("default", 8e-3), ("precise", 3e-5)])
def test_a_decoder_step_is_two_programs(device, precision, tolerance):
    model = Model()
    x = model.ConvTranspose(model.input(1, 64, 9, 13), model.filter(64, 40, 2, 2), model.gaussian(40), strides=[2, 2])
    y = model.MaxPool(model.Relu(x), kernel_shape=[1, 1])
    programs = model.check(device, y, tolerance=tolerance, precision=precision)
    assert [name for name in programs if name != "split_operand"] == ["conv2d", "rearrange", "max_pool2d"]


@pytest.mark.parametrize(
    ("name", "shapes", "arguments"),
    [
        ("conv_transpose2d", [(2, 6, 9, 11), (6, 5, 3, 4), (10,)], ((2, 3), (1, 2), (1, 0), 2, (1, 2))),
        ("conv_transpose1d", [(2, 6, 40), (6, 5, 4), (5,)], (2, 1, 1)),
        ("conv1d", [(2, 6, 70), (10, 3, 4), (10,)], (2, 3, 2, 2)),
        ("conv1d", [(2, 40, 70), (40, 1, 7)], (None, 1, 3, 1, 40)),
        ("max_pool1d", [(2, 6, 70)], (3, 2, 1, 1, True)),
        ("avg_pool1d", [(2, 6, 70)], (3,)),
    ],
)
def test_eager_calls(upload, download, ttnn, torch, name, shapes, arguments):
    random = np.random.default_rng(0)
    x, *weights = (rounded(random.standard_normal(shape)) for shape in shapes)
    actual = download(getattr(ops, name)(upload(x, ttnn.bfloat16, pad_value=np.nan), *weights, *arguments))
    expected = getattr(torch.nn.functional, name)(*map(torch.tensor, [x, *weights]), *arguments)
    assert_close(actual, expected.numpy(), 3e-3)


@pytest.mark.parametrize(
    ("name", "weight", "options", "cause"),
    [
        ("conv_transpose2d", (5, 4, 2, 2), {}, "for 6 channels in 1 groups"),
        ("conv_transpose2d", (6, 4, 2, 2), {"groups": 4}, "for 6 channels in 4 groups"),
        ("conv_transpose2d", (6, 4, 2, 2), {"padding": 5}, "would have -1"),
        ("conv_transpose2d", (6, 4, 2, 2), {"stride": 2**31}, "1 to 16777216 pixels"),
        ("conv_transpose2d", (6, 4, 2, 2), {"stride": 4096}, "spread over the strides' phases"),
        ("conv_transpose2d", (6, 4, 2, 2), {"bias": np.zeros(6)}, r"bias must have shape \[4\]"),
        ("conv1d", (4, 6, 2), {}, "input must have 3 axes"),
    ],
)
def test_wrong_arguments_are_refused(upload, ttnn, name, weight, options, cause):
    with pytest.raises(InvalidInput, match=f"{name}: .*{cause}"):
        getattr(ops, name)(upload(np.zeros((1, 6, 8, 8)), ttnn.bfloat16), np.zeros(weight), **options)
