"""Programs read their operands where those lie, and thin tensors get a layout that fills their tiles."""

import numpy as np
import pytest
from onnx_models import Model, cores_of

import tilefuse
from tilefuse.profiling import timed


def product(model, x, outputs):
    return model.MatMul(x, model.filter(outputs, model.shape(x)[-1]).T.copy())


def test_slices_and_transposes_of_whole_tiles_are_read_in_place(device):
    model = Model()
    rows = product(model, model.input(3, 70, 40), 170)
    turned = model.Transpose(product(model, model.input(3, 42, 40), 38), perm=[0, 2, 1])
    later = model.narrow(rows, 1, 32, 70)
    scaled = model.Mul(model.narrow(later, 2, 128, 170), model.narrow(later, 2, 64, 65))
    assert model.check(device, model.Sub(scaled, turned)) == ["linear", "linear", "elementwise"]


@pytest.mark.parametrize("axis", [1, 2])
def test_a_slice_that_starts_within_a_tile_is_copied(device, axis):
    model = Model()
    x = model.input(3, 70, 70)
    y = model.Sub(model.narrow(x, axis, 16, 54), model.narrow(x, axis, 32, 70))
    assert model.check(device, y)[-2:] == ["rearrange", "elementwise"]


@pytest.mark.parametrize("precision", ["default", "precise"])
@pytest.mark.parametrize("order", [[0, 1, 2], [2, 1, 0]], ids=["upright", "turned"])
def test_a_tile_of_scattered_elements_is_shared_among_cores(device, precision, order):
    model = Model()
    x = model.Transpose(model.input(30, 5, 64), perm=order)
    picked = model.Gather(model.Gather(x, 2, axis=1), model.random.permutation(30)[:29], axis=order[2] // 2)
    y = model.Concat(picked, picked, axis=0)
    model.check(device, y, tolerance=0, precision=precision)
    assert cores_of(tilefuse.compile(model.proto(y), device=device).programs()[-1]) >= 8


def test_a_concatenation_keeps_a_dense_layout(device):
    """With its last axis alone as the columns, it would have to be copied again for the second linear."""
    model = Model()
    paths = model.Reshape(product(model, model.input(1, 37, 40), 84), [1, 37, 21, 4])
    joined = model.Concat(model.input(1, 37, 1, 4), model.narrow(paths, 2, 1, 21), axis=2)
    assert model.check(device, product(model, model.Reshape(joined, [1, 37, 84]), 40)) == [
        "linear",
        "rearrange",
        "linear",
    ]


@pytest.mark.parametrize("channels", [1, 3])
def test_a_thin_image_is_enlarged_as_planes(device, channels):
    """As pixels by channels, the result alone would take a tile for every 32 pixels."""
    model = Model(opset=18)
    x = model.resize(model.conv(model.input(2, 16, 9, 11), channels), [45, 70])
    x = model.Div(x, model.Add(model.ReduceL2(x, [1]), 1.0))
    y = model.Transpose(x, perm=[0, 2, 3, 1])
    assert model.check(device, y)[:5] == ["conv2d", "rearrange", "resize", "rearrange", "resize"]
    assert cores_of(tilefuse.compile(model.proto(y), device=device).programs()[-1]) == 2 * channels * 2 * 3


def test_a_thin_image_that_is_convolved_stays_pixels(device):
    model = Model()
    x = model.resize(model.conv(model.input(1, 16, 9, 11), 3), [45, 70])
    assert model.check(device, model.conv(x, 8)) == ["conv2d", "resize", "resize", "conv2d"]


@pytest.mark.parametrize("order", [[0, 1, 2, 3], [0, 1, 3, 2], [0, 3, 1, 2]], ids=str)
def test_patches_are_cut_from_an_image_in_any_layout(device, order):
    model = Model()
    shape = np.array([2, 3, 22, 29])[np.argsort(order)]
    x = model.Transpose(product(model, model.input(*shape[:3], 8), shape[3]), perm=order)
    model.check(device, model.Conv(x, model.filter(40, 3, 7, 5), strides=[7, 4], pads=[2, 1, 0, 3]))


@pytest.mark.parametrize("name", ["ReduceMean", "ReduceMax", "ArgMin"])
def test_a_few_matrices_are_reduced_in_place(device, name):
    model = Model()
    x = model.Neg(model.input(2, 5, 37, 40))
    is_position = name == "ArgMin"
    y = model.Cast(model.ArgMin(x, axis=1), to=1) if is_position else getattr(model, name)(x, axes=[1])
    model.check(device, y, tolerance=8e-3 if name == "ReduceMean" else 0)


def test_the_rows_that_a_mean_leaves_are_put_together(device):
    """Each is a matrix of its own, for which the linear would multiply a whole tile."""
    model = Model()
    y = product(model, model.ReduceMean(model.input(40, 32, 40), axes=[1], keepdims=0), 40)
    assert model.check(device, y) == ["mean", "rearrange", "linear"]


@pytest.mark.parametrize("axis", [0, 1])
def test_stacks_of_matrices_are_joined_tile_by_tile(device, axis):
    model = Model()
    stacks = [(count, 3) if axis == 0 else (3, count) for count in (2, 1, 4)]
    parts = [model.MatMul(model.input(*stack, 37, 24), model.input(*stack, 24, 40)) for stack in stacks]
    y = model.Concat(*parts, axis=axis)
    model.check(device, y)
    assert "join" in model.families(device, y)


def test_a_repeated_row_of_tiles_is_read_once_by_each_core(device):
    model = Model()
    y = model.Mul(model.input(900, 20, 40), model.input(20, 40))
    model.check(device, y)
    network = tilefuse.compile(model.proto(y), device=device)
    with timed(network.backend) as timeline:
        network.run(model.arrays)
    assert timeline.programs[-1].work.dram_read_bytes <= (900 + 110) * 2 * 2048


def test_a_long_list_of_points_is_sent_with_its_rows_side_by_side(device):
    model = Model()
    points = model.input(8200, 3)
    model.check(device, model.Sub(model.narrow(points, 1, 0, 1), model.narrow(points, 1, 2, 3)))
