"""Resize against ONNX Runtime and `interpolate` against PyTorch, with poison in all padding."""

import numpy as np
import pytest
from formulas import BOARD_CASES, assert_close
from onnx_models import Model, rounded

from tilefuse import ops
from tilefuse.errors import InvalidInput

CHANNELS = [1, 3, 16, 17, 33, 70, 160]
COORDINATES = ["half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners", "asymmetric"]
ROUNDINGS = ["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"]
SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 6))]
TOLERANCES = {"default": 4e-3, "precise": 2e-6}


def random_resize(model, by_scales, **attributes):
    sides, channels = model.random.integers(2, 45, 2), model.random.choice(CHANNELS)
    shape = [int(model.random.integers(1, 3)), int(channels), *sides.tolist()]
    x = model.input(*shape)
    if model.random.random() < 0.5:
        x = model.MaxPool(x, kernel_shape=[1, 1])  # leaves pixels by channels on the device
    sizes = model.random.integers(1, 70, 2)
    if by_scales:
        return model.Resize(x, None, np.float32([1, 1, *((sizes + 0.4) / sides)]), **attributes)
    return model.Resize(x, None, None, [*shape[:2], *sizes], **attributes)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("precision", TOLERANCES)
@pytest.mark.parametrize("board", BOARD_CASES)
def test_linear_and_cubic_at_any_ratio(open_device, board, precision, seed):
    device = open_device(board)
    for case in range(15):
        model = Model(opset=19, seed=[seed, case])
        mode = "cubic" if case % 3 == 2 else "linear"
        y = random_resize(model, case % 2, mode=mode, coordinate_transformation_mode=COORDINATES[case % 5])
        model.check(device, y, tolerance=TOLERANCES[precision], precision=precision)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("rounding", ROUNDINGS)
def test_nearest_is_exact(device, rounding, seed):
    for case, coordinates in enumerate([*COORDINATES, "tf_half_pixel_for_nn"]):
        model = Model(opset=19, seed=[seed, case, ROUNDINGS.index(rounding)])
        y = random_resize(model, case % 2, coordinate_transformation_mode=coordinates, nearest_mode=rounding)
        model.check(device, y, tolerance=0)


@pytest.mark.parametrize("mode", ["linear", "cubic"])
def test_antialiasing(device, mode):
    for case in range(4):
        model = Model(opset=19, seed=case)
        model.check(
            device, random_resize(model, False, mode=mode, antialias=1, exclude_outside=case % 2), tolerance=4e-3
        )


def test_a_region_that_reaches_outside(device):
    model = Model(opset=19)
    roi = np.float32([0, 0, -0.2, 0.3, 1, 1, 0.9, 1.4])
    options = {"mode": "linear", "coordinate_transformation_mode": "tf_crop_and_resize", "extrapolation_value": 3.0}
    model.check(device, model.Resize(model.input(1, 20, 9, 14), roi, None, [1, 20, 12, 37], **options), tolerance=4e-3)


@pytest.mark.parametrize("shape", [(50,), (1, 50), (5, 50), (3, 20, 5, 7), (2, 3, 4, 5, 6)])
def test_any_axes(device, shape):
    model = Model(opset=19)
    sizes = [(size * 5 + axis) // 3 for axis, size in enumerate(shape)]
    model.check(device, model.Resize(model.input(*shape), None, None, sizes), tolerance=0)


@pytest.mark.parametrize("mode", ["nearest", "linear"])
def test_older_opsets(device, mode):
    model = Model(opset=7)
    x = model.Clip(model.Slice(model.input(1, 20, 9, 14), starts=[1], ends=[8], axes=[2]), min=-1.0)
    x = model.Pad(x, pads=[0, 0, 1, 0, 0, 0, 0, 2], value=2.0)
    model.check(device, model.Upsample(x, scales=[1.0, 1.0, 2.0, 2.5], mode=mode), tolerance=4e-3)
    model = Model(opset=10)
    model.check(
        device, model.Resize(model.input(1, 20, 9, 14), np.float32([1, 1, 0.6, 2.5]), mode=mode), tolerance=4e-3
    )


def test_a_feature_map_stays_pixels_by_channels(device):
    model = Model()
    x = model.Conv(model.input(1, 24, 9, 14), model.filter(40, 24, 1, 1))
    y = model.Conv(model.Resize(x, None, None, [1, 40, 20, 31], mode="linear"), model.filter(8, 40, 3, 3))
    assert model.check(device, y) == ["conv2d", "resize", "resize", "conv2d"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("shape", "sizes"),
    [((1, 3, 512, 912), (1080, 1920)), ((1, 3, 1080, 1920), (448, 798)), ((1, 128, 16, 128), (128, 1024))],
)
@pytest.mark.parametrize("follows_a_layer", [False, True])
def test_the_sizes_of_real_networks(device, shape, sizes, follows_a_layer):
    model = Model()
    x = model.MaxPool(model.input(*shape), kernel_shape=[1, 1]) if follows_a_layer else model.input(*shape)
    model.check(device, model.Resize(x, None, None, [*shape[:2], *sizes], mode="linear"), tolerance=4e-3)


@pytest.mark.parametrize(
    ("shape", "options", "fp32_tolerance"),
    [
        ((2, 3, 19, 37), {"size": (45, 20)}, 0),
        ((2, 3, 19, 37), {"scale_factor": (1.7, 0.6)}, 0),
        ((2, 3, 19, 37), {"scale_factor": 2.3, "mode": "nearest-exact"}, 0),
        ((2, 3, 19, 37), {"scale_factor": 1.7, "mode": "bilinear"}, 5e-6),
        ((2, 3, 19, 37), {"scale_factor": 1.7, "mode": "bilinear", "recompute_scale_factor": True}, 6e-7),
        ((2, 3, 19, 37), {"size": (1, 70), "mode": "bilinear", "align_corners": True}, 3e-7),
        ((2, 3, 19, 37), {"size": (19, 37), "mode": "bilinear"}, 0),
        ((1, 2, 70, 150), {"size": (9, 170), "mode": "bilinear", "antialias": True}, 1.2e-6),
        ((1, 2, 70, 150), {"size": (9, 40), "mode": "bilinear", "antialias": True, "align_corners": True}, 2e-6),
        ((1, 2, 70, 150), {"size": (100, 40), "mode": "bicubic", "antialias": True}, 2.5e-6),
        ((2, 3, 19, 37), {"size": (45, 20), "mode": "bicubic"}, 3.5e-6),
        ((2, 3, 19, 37), {"size": (7, 50), "mode": "area"}, 6e-7),
        ((2, 40, 37), {"size": 90, "mode": "linear"}, 3e-7),
        ((2, 2, 3, 9, 1), {"size": (7, 5, 4), "mode": "trilinear"}, 4e-7),
    ],
    ids=str,
)
@pytest.mark.parametrize("dtype", ["bfloat16", "float32"])
def test_interpolate(upload, download, ttnn, torch, shape, options, fp32_tolerance, dtype):
    x = np.random.default_rng(0).standard_normal(shape, np.float32)
    x = rounded(x) if dtype == "bfloat16" else x
    actual = download(ops.interpolate(upload(x, getattr(ttnn, dtype), pad_value=np.nan), **options))
    expected = torch.nn.functional.interpolate(torch.tensor(x), **options).numpy()
    if options.get("mode", "nearest").startswith("nearest"):
        np.testing.assert_array_equal(actual, expected, strict=True)
    else:
        assert_close(actual, expected, 4e-3 if dtype == "bfloat16" else fp32_tolerance)


@pytest.mark.parametrize(("is_aligned", "row"), [(True, [0, 1, 2, 3]), (False, [0, 0.75, 2.25, 3])])
def test_aligned_corners(upload, download, ttnn, is_aligned, row):
    x = upload(np.float32([[[[0, 3], [0, 3]]]]), ttnn.bfloat16)
    np.testing.assert_array_equal(download(ops.interpolate(x, None, 2, "bilinear", is_aligned))[0, 0], [row] * 4)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "either size or scale_factor"),
        ({"size": 4, "scale_factor": 2}, "either size or scale_factor"),
        ({"size": (4, 4, 4)}, "size must have 1 or 2 values"),
        ({"size": 2**24 + 1}, "1 to 16777216 elements"),
        ({"scale_factor": 0.01}, "would have 0"),
        ({"scale_factor": np.nan}, "positive and finite"),
        ({"size": 4, "mode": "linear"}, "needs an input of 3 axes"),
        ({"size": 4, "mode": "lanczos"}, "mode must be"),
        ({"size": 4, "align_corners": True}, "align_corners does not go with"),
    ],
)
def test_wrong_arguments_are_refused(upload, ttnn, options, cause):
    with pytest.raises(InvalidInput, match=f"interpolate: .*{cause}"):
        ops.interpolate(upload(np.zeros((1, 1, 8, 8)), ttnn.bfloat16), **options)
