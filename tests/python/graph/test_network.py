"""A compiled network: its shapes, its memory, and its runs."""

import gc

import numpy as np
import onnx
import pytest
from formulas import assert_close
from onnx import helper
from onnx_models import Model, PoisonedPadding

import tilefuse
from tilefuse.errors import InvalidInput
from tilefuse.profiling import timed, timing_device
from tilefuse.proof.conformance.inputs import stand_in_device


def residual_block(channels=40, side=12, declared=None):
    model = Model()
    x = model.input(2, channels, side, side, declared=declared)
    y = x
    for _ in range(3):
        y = model.Relu(model.Add(model.Conv(y, model.filter(channels, channels, 3, 3), pads=[1] * 4), y))
    return model, y


def test_every_run_uses_the_same_addresses(device):
    model, y = residual_block()
    backend = PoisonedPadding(device.emulator)
    network = tilefuse.compile(model.proto(y), device=stand_in_device(backend))
    first = network.run(model.arrays)[y]
    addresses, backend.addresses = backend.addresses, []
    other = network.run({"x0": -model.arrays["x0"]})[y]
    assert backend.addresses == addresses
    assert len(addresses) == len(network.programs()) == 3
    assert not np.array_equal(first, other)
    np.testing.assert_array_equal(network.run(model.arrays)[y], first)


def test_the_launches_alone_move_nothing_to_or_from_the_host(device):
    model, y = residual_block()
    backend = PoisonedPadding(device.emulator)
    network = tilefuse.compile(model.proto(y), device=stand_in_device(backend))
    network.write_inputs(model.arrays)
    with pytest.MonkeyPatch.context() as patch:
        for transfer in ("read", "write"):
            patch.setattr(backend, transfer, lambda tensor, pages: pytest.fail("a transfer among the launches"))
        network.launch()
    assert_close(network.read_outputs()[y], model.reference(y)[0], 8e-3)


@pytest.mark.parametrize("taken_tiles", [500, 620])
def test_a_network_is_planned_for_the_l1_that_is_left(device, upload, ttnn, taken_tiles):
    taken = upload(np.zeros((32 * 110, 32 * taken_tiles), np.float32), ttnn.bfloat16, None, ttnn.L1_MEMORY_CONFIG)
    model, y = residual_block(channels=96, side=40)
    model.check(device, y)
    assert taken.is_allocated()


def test_a_large_tensor_holds_l1_only_while_it_lives(device):
    """Each hidden layer takes a third of all L1."""
    model = Model()
    y = model.input(110 * 32, 32)
    for _ in range(4):
        y = model.linear(model.Relu(model.linear(y, 7_680)), 32)
    network = tilefuse.compile(model.proto(y), device=timing_device())
    free = network.backend.l1_limit()
    with timed(network.backend) as timeline:
        network.run(model.arrays)
    assert sum(program.work.dram_write_bytes for program in timeline.programs) == 110 * 2048
    assert network.backend.l1_limit() == free


def test_two_networks_share_a_device(device):
    (first, y), (second, z) = residual_block(), residual_block(channels=96, side=20)
    networks = [tilefuse.compile(model.proto(out), device=device) for model, out in ((first, y), (second, z))]
    for _ in range(2):
        assert_close(networks[0].run(first.arrays)[y], first.reference(y)[0], 8e-3)
        assert_close(networks[1].run(second.arrays)[z], second.reference(z)[0], 8e-3)


def test_a_network_outlives_its_model_until_it_is_closed():
    model, y = residual_block()
    network = tilefuse.compile(model.proto(y))
    gc.collect()
    assert_close(network.run(model.arrays)[y], model.reference(y)[0], 8e-3)
    network.close()
    with pytest.raises(InvalidInput, match="closed"):
        network.run(model.arrays)


def test_inputs_as_people_hold_them_give_the_same_bits(device, torch):
    model, y = residual_block()
    network = tilefuse.compile(model.proto(y), device=device)
    x = model.arrays["x0"]
    expected = network.run({"x0": x})[y]
    strided = np.repeat(x, 2, axis=-1)[..., ::2]
    for form in (x.astype(np.float64), np.asfortranarray(x), x.astype(">f4"), strided, x.tolist(), torch.tensor(x)):
        np.testing.assert_array_equal(network.run({"x0": form})[y], expected, strict=True)


def test_shapes_and_branches_that_follow_from_open_dimensions_are_folded(device):
    model = Model()
    x = model.input(3, 4, 10, declared=["batch", 4, "width"])
    batch = model.Gather(model.Shape(x), [0])
    flat = model.Reshape(x, model.Concat(batch, [-1], axis=0))
    branches = {
        f"{branch}_branch": helper.make_graph(
            [helper.make_node(operator, [flat], [branch])],
            branch,
            [],
            [helper.make_tensor_value_info(branch, onnx.TensorProto.FLOAT, None)],
        )
        for branch, operator in (("then", "Relu"), ("else", "Neg"))
    }
    y = model.If(model.Greater(batch, [2]), **branches)
    for count, function in ((3, lambda v: np.maximum(v, 0)), (2, np.negative)):
        values = model.arrays[x][:count]
        network = tilefuse.compile(model.proto(y), {x: values.shape}, device=device)
        np.testing.assert_array_equal(network.run({x: values})[y], function(values.reshape(count, -1)), strict=True)


@pytest.mark.parametrize("dtype", [np.float16, np.float64])
def test_outputs_have_the_declared_dtype(device, dtype):
    model = Model()
    x = model.input(values=model.gaussian(5, 7).astype(dtype))
    y = model.Mul(x, np.array(2, dtype))
    model.check(device, y, kind=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), tolerance=0)


def test_an_output_may_be_an_input_or_a_constant(device):
    model = Model()
    x = model.input(5, 7)
    model.check(device, model.Identity(x), model.Relu(model.gaussian(3)), model.Neg(x), tolerance=0)


def test_what_depends_on_a_fixed_input_alone_is_folded(device):
    model = Model()
    x, matrix = model.input(7, 40, declared=["rows", 40]), model.input(7, 3, 3, declared=["rows", 3, 3])
    y = model.Mul(x, model.Reshape(model.Det(matrix), model.input(values=np.array([-1, 1]), name="shape")))
    fixed = {name: model.arrays[name].copy() for name in (matrix, "shape")}
    network = tilefuse.compile(model.proto(y), precision="precise", device=device, fixed=fixed)
    fixed[matrix][:] = 0
    assert [(port.name, port.shape) for port in network.inputs] == [(x, (7, 40))]
    assert len(network.nodes) == 1
    assert_close(network.run({x: model.arrays[x]})[y], model.reference(y)[0], 1e-7)
    with pytest.raises(InvalidInput, match="x1, shape was fixed at compile time"):
        network.run(model.arrays)
    for wrong, shapes, message in [
        ({"other": 1}, {}, "has no input other"),
        ({matrix: np.zeros((7, 3))}, {}, "was given an array of shape 7x3"),
        ({"shape": [0.5, 1]}, {}, "must hold int64"),
        ({}, {matrix: (8, 3, 3)}, "cannot have the shape 8x3x3"),
        ({x: model.arrays[x]}, {}, "none of its outputs depends on an input"),
    ]:
        with pytest.raises(InvalidInput, match=message):
            tilefuse.compile(model.proto(y), shapes, device=device, fixed=fixed | wrong)
