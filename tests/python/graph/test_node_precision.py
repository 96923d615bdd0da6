"""Nodes that have another precision than their network."""

import numpy as np
import pytest
from formulas import assert_close
from onnx_models import Model

import tilefuse
from tilefuse.errors import InvalidInput
from tilefuse.onnx_reader.node_names import by_node


def run(device, model, outputs, precision, node_precision):
    network = tilefuse.compile(model.proto(*outputs), precision=precision, device=device, node_precision=node_precision)
    return list(network.run(model.arrays).values())


def two_heads(model):
    """Each is a linear whose scale is folded in behind a transpose, a residual and a function."""
    x = model.input(values=model.random.standard_normal((40, 64), np.float32))
    outputs = []
    for head, operand in (("/a", model.Neg(x)), ("/b[0]", x)):  # a first layer never has fast weights
        y = model.MatMul(operand, model.filter(64, 64), name=f"{head}/MatMul")
        y = model.Transpose(model.Mul(model.Transpose(y), 0.5))
        outputs.append(model.Relu(model.Add(y, x, name=f"{head}/Add"), name=f"{head}/Relu"))
    return outputs


@pytest.mark.parametrize(
    ("precision", "named", "heads"),
    [
        ("default", {"/b[0]/*": "precise"}, ["default", "precise"]),
        ("precise", {"/a/*": "default"}, ["default", "precise"]),
        ("default", {"*": "precise", "/a/*": "fast", "mul*": "fast", "transpose*": "fast"}, ["fast", "precise"]),
        ("default", {"/a/MatMul": "fast"}, ["fast", "default"]),
    ],
)
def test_each_head_gives_what_a_network_of_its_precision_does(device, precision, named, heads):
    model = Model()
    outputs = two_heads(model)
    for head, actual in enumerate(run(device, model, outputs, precision, named)):
        for whole in ("default", "precise", "fast")[: 3 - head]:
            assert np.array_equal(actual, run(device, model, outputs, whole, {})[head]) == (whole == heads[head])


def test_a_strided_shortcut_keeps_its_precision_to_itself(device):
    model = Model()
    x = model.conv(model.input(values=model.random.standard_normal((1, 16, 12, 14), np.float32)), 32)
    y = model.Add(*(model.conv(x, 32, 1, 2, name=f"/sum/{side}") for side in "ab"), name="/sum/Add")
    first, second = run(device, model, [x, y], "precise", {"/sum/*": "default"})
    assert_close(first, model.reference(x)[0], 1e-4)
    assert_close(second, model.reference(y)[0], 8e-3)


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 12))])
def test_any_mixture_gives_the_result(device, seed):
    model = Model()
    x = model.Relu(model.conv(model.input(1, 16, 8, 8), 32, 3))
    x = model.Concat(model.Add(x, model.conv(x, 32, 3, group=32)), model.conv(x, 32), axis=1)
    x = model.resize(model.MaxPool(x, kernel_shape=[2, 2], strides=[2, 2]), [6, 6])
    tokens = model.Transpose(model.Reshape(x, [1, 64, 36]), perm=[0, 2, 1])
    q, k, v = (model.linear(tokens, 64, gain=0.3) for _ in range(3))
    attended = model.MatMul(model.Softmax(model.MatMul(q, model.Transpose(k, perm=[0, 2, 1])), axis=-1), v)
    y = model.LayerNormalization(model.Add(attended, tokens), model.gaussian(64))
    y = model.ReduceMean(model.MatMul(y, model.Transpose(tokens, perm=[0, 2, 1])), axes=[1])
    random = np.random.default_rng(seed)
    named = {node.name: "precise" for node in model.nodes if random.random() < 0.3}
    assert_close(*run(device, model, [y], "default", named), *model.reference(y), 1.5e-2)


def test_only_a_star_is_special_and_the_last_name_counts():
    nodes = ["a[1]", "a1", "b?", "bc"]
    assert by_node({"*": "fast", "a[1]": "precise", "b?": "default"}, nodes) == {
        "a[1]": "precise",
        "a1": "fast",
        "b?": "default",
        "bc": "fast",
    }


@pytest.mark.parametrize(
    ("named", "message"),
    [({"/a/Matmul": "precise"}, "is named /a/Matmul; the nearest is /a/MatMul"), ({"/a/*": "exact"}, "but is 'exact'")],
)
def test_an_unknown_node_or_precision_is_refused(device, named, message):
    model = Model()
    with pytest.raises(InvalidInput, match=message):
        run(device, model, two_heads(model), "default", named)
