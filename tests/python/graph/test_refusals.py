"""What cannot run is refused before a device is opened, with its cause."""

import numpy as np
import onnx
import pytest
from onnx_models import Model

import tilefuse
from tilefuse.errors import InvalidInput
from tilefuse.network import Network
from tilefuse.onnx_reader import model_file
from tilefuse.onnx_reader.model_file import ModelFile


def refusal(model, shapes=None):
    with pytest.raises(InvalidInput) as error:
        Network(ModelFile(model), shapes or {}, "default", lambda: pytest.fail("a device was opened"))
    return str(error.value)


def product():
    model = Model()
    return model, model.MatMul(model.input(4, 40), model.filter(40, 48))


@pytest.fixture
def with_weights_beside(tmp_path):
    model, y = product()
    (folder := tmp_path / "modèle").mkdir()
    onnx.save(model.proto(y), folder / "m.onnx", save_as_external_data=True, location="m.data")
    return folder / "m.onnx"


def test_every_unsupported_node_and_attribute_is_listed_at_once():
    model = Model()
    x = model.input(1, 4, 8, 8)
    first = model.Hardmax(model.Hardmax(x, name="one"), name="two")
    pooled = model.MaxPool(first, kernel_shape=[2, 2], storage_order=1, strange=3, name="pool")
    unknown_shape = model.NonZero(pooled, name="nonzero")
    foreign = model.Magic(model.Relu(unknown_shape, name="fine"), name="magic")
    model.nodes[-1].domain = "com.example"
    volume = model.Conv(model.input(1, 2, 4, 4, 4), model.filter(2, 2, 3, 3, 3), name="volume")
    model.Loop(None, None, x, name="unused")
    message = refusal(model.proto(foreign, volume))
    for part in ("Hardmax: not supported (one, two)", "strange = 3", "(pool)", "(nonzero)", "com.example", "(volume)"):
        assert part in message
    assert "fine" not in message
    assert "unused" not in message


def test_a_name_cannot_steer_the_terminal():
    model = Model()
    message = refusal(model.proto(model.Hardmax(model.input(4, 4), name="a\x1b[2J\nb")))
    assert "\x1b" not in message
    assert "\n" not in message


def test_a_file_cut_anywhere_is_refused(tmp_path):
    model, y = product()
    whole = model.proto(y).SerializeToString()
    for length in (*range(80), *range(80, len(whole) - 80, 499), *range(len(whole) - 80, len(whole))):
        (tmp_path / "cut.onnx").write_bytes(whole[:length])
        assert "truncated" in refusal(tmp_path / "cut.onnx")


def test_missing_and_short_weights_are_refused(with_weights_beside):
    data = with_weights_beside.with_suffix(".data")
    assert "give the model's path" in refusal(onnx.load(with_weights_beside, load_external_data=False))
    data.write_bytes(data.read_bytes()[:-1])
    assert "m.data, which is truncated" in refusal(with_weights_beside)
    data.unlink()
    assert "m.data, which is missing" in refusal(with_weights_beside)


def test_a_weight_with_too_few_values_is_refused():
    model, y = product()
    model.weights[0].raw_data = model.weights[0].raw_data[:-4]
    assert "w0 is missing or damaged" in refusal(model.proto(y))


@pytest.mark.parametrize("way", ["relative", "absolute", "link"])
def test_weights_outside_the_models_folder_are_refused(with_weights_beside, way):
    inside = with_weights_beside.with_suffix(".data")
    outside = inside.rename(inside.parents[1] / "m.data")
    inside.symlink_to(outside)
    proto = onnx.load(with_weights_beside, load_external_data=False)
    location = {"relative": "../m.data", "absolute": str(outside), "link": "m.data"}[way]
    proto.graph.initializer[0].external_data[0].value = location
    with_weights_beside.write_bytes(proto.SerializeToString())
    assert "outside the model's folder" in refusal(with_weights_beside)


def test_weights_beside_the_file_are_found_from_any_folder(with_weights_beside, device):
    model, y = product()
    actual = tilefuse.compile(with_weights_beside, device=device).run(model.arrays)
    np.testing.assert_array_equal(actual[y], tilefuse.compile(model.proto(y), device=device).run(model.arrays)[y])


def test_limits_of_size():
    model = Model()
    y = model.input(4, 4)
    for _ in range(model_file.MAX_NODES + 1):
        y = model.Relu(y)
    assert "the limit is 100,000" in refusal(model.proto(y))

    model = Model()
    assert "1073741824" in refusal(model.proto(model.Relu(model.input(1, 1, declared=[2**20, 2**20]))))
    model = Model()
    assert "1073741824" in refusal(model.proto(model.Expand(model.input(1, 1), [2**20, 2**20])))
    model = Model()
    assert "1,073,741,824" in refusal(model.proto(model.Add(model.input(1), model.ConstantOfShape([2**20, 2**20]))))
    model, y = product()
    model.weights[0].dims[:] = [40, 2**40]
    assert "1,073,741,824" in refusal(model.proto(y))


def test_malformed_graphs():
    model = Model(opset=6)
    assert "its opset is 6" in refusal(model.proto(model.Relu(model.input(4))))
    model = Model()
    assert "ghost is made by no node" in refusal(model.proto(model.Add(model.input(4), "ghost")))
    model = Model()
    assert "cycle" in refusal(model.proto(model.Relu(model.Add(model.input(4), "b:0"), name="b")))
    model = Model()
    assert "(matmul0)" in refusal(model.proto(model.MatMul(model.input(4, 5), model.filter(6, 7))))


def test_open_dimensions_need_a_shape_that_fits():
    model = Model()
    proto = model.proto(model.Relu(model.input(2, 8, declared=["batch", 8])))
    assert "give the shape of x0 (batchx8)" in refusal(proto)
    assert "cannot have the shape 2x9" in refusal(proto, {"x0": (2, 9)})
    assert "cannot have the shape 0x8" in refusal(proto, {"x0": (0, 8)})
    assert "has no input y" in refusal(proto, {"y": (2, 8)})


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ({}, "x0 .* is missing"),
        ({"x0": np.zeros((4, 40)), "extra": 0}, "no input extra"),
        ({"x0": np.zeros((40, 4))}, "shape 40x4"),
        ({"x0": np.full((4, 40), np.nan)}, r"finite numbers, but element \[0, 0\] is nan"),
        ({"x0": np.full((4, 40), -np.inf, np.float32)}, "finite"),
        ({"x0": np.full((4, 40), 1e300)}, "finite"),
        ({"x0": np.zeros((4, 40), complex)}, "real numbers"),
        ({"x0": np.full((4, 40), "1")}, "real numbers"),
    ],
)
def test_a_bad_input_is_refused_and_the_network_still_runs(device, inputs, cause):
    model, y = product()
    network = tilefuse.compile(model.proto(y), device=device)
    before = network.run(model.arrays)[y]
    with pytest.raises(InvalidInput, match=cause):
        network.run(inputs)
    np.testing.assert_array_equal(network.run(model.arrays)[y], before)
