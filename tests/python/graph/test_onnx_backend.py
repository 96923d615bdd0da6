"""ONNX's own node cases, and the page that lists our operators."""

import collections
import warnings

import numpy as np
import onnx
import pytest
from onnx_models import Model

from tilefuse import onnx_backend
from tilefuse.errors import InvalidInput
from tilefuse.onnx_reader import listing, reader
from tilefuse.onnx_reader.call import OPERATORS

#: An element may be off by ONNX's own share of its size, and by one of these shares of the output's RMS. Products of
#: two activations read 10 or 11 bits.
RELATIVE_TOLERANCE = 1e-3
TOLERANCE, PRODUCT_TOLERANCE = 1e-5, 4e-3
PRODUCTS = {"Attention", "Gemm", "MatMul"}


@pytest.fixture(scope="module")
def cases():
    """Those that use only listed operators."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        from onnx.backend.test.case.node import collect_testcases

        every = collect_testcases(None)
    listed = {*OPERATORS, *reader.READ_AT_LOAD}
    return [case for case in every if operators_of(case) <= listed and operators_of(case) & OPERATORS.keys()]


def operators_of(case):
    return operators_in(case.model.graph)


def operators_in(graph):
    inner = (operators_in(each.g) for node in graph.node for each in node.attribute if each.HasField("g"))
    return {node.op_type for node in graph.node}.union(*inner)


def as_array(value):
    return onnx.numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else value


def assert_same(actual, expected, tolerance):
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    if expected.dtype.kind in "iub":
        np.testing.assert_array_equal(actual, expected)
        return
    # The expected values of 16-bit cases were rounded at every step.
    tolerance = max(tolerance, {"float16": 4e-3, "bfloat16": 2e-2}.get(expected.dtype.name, 0))
    actual, expected = actual.astype(np.float64), expected.astype(np.float64)
    typical = np.sqrt(np.mean(np.square(np.nan_to_num(expected, posinf=0, neginf=0)))) if expected.size else 0
    np.testing.assert_allclose(actual, expected, max(tolerance, RELATIVE_TOLERANCE), tolerance * typical)


def outcomes(cases, device):
    """The names of the cases that pass, and of those that are refused. None may be wrong."""
    names = collections.defaultdict(list)
    for case in cases:
        try:
            prepared = onnx_backend.prepare(case.model, ttnn_device=device)
            for inputs, outputs in case.data_sets:
                for actual, expected in zip(prepared.run(list(map(as_array, inputs))), outputs, strict=True):
                    tolerance = PRODUCT_TOLERANCE if operators_of(case) & PRODUCTS else TOLERANCE
                    assert_same(actual, as_array(expected), tolerance)
            names["pass"].append(case.name)
        except InvalidInput as error:
            names["refused"].append(case.name)
            print(f"{case.name}: {error}")
        except AssertionError as error:
            names["wrong"].append(f"{case.name}: {error}")
    assert not names["wrong"], "\n".join(names["wrong"])
    return names["pass"], names["refused"]


def test_a_sample_of_the_node_cases(cases, device):
    kinds = ("resize_", "convtranspose", "slice", "reduce_sum", "gather", "layer_normalization_3d", "div_")
    sample = [case for case in cases if case.name[5:].startswith(kinds) and "expanded" not in case.name][::4]
    passed, _ = outcomes(sample, device)
    assert len(passed) >= 0.85 * len(sample)


@pytest.mark.slow
def test_all_node_cases(cases, device):
    passed, refused = outcomes(cases, device)
    print(f"{len(passed)} of {len(cases)} pass, and {len(refused)} are refused")
    assert len(passed) >= 0.9 * len(cases)


def test_a_model_is_compiled_again_when_a_shape_or_a_fixed_input_changes():
    model = Model()
    y = model.Reshape(model.input(2, 6, declared=["rows", 6]), model.input(values=np.array([3, -1])))
    prepared = onnx_backend.prepare(model.proto(y))
    for rows, shape in ((2, [3, -1]), (2, [4, -1]), (4, [4, -1])):
        x = model.gaussian(rows, 6)
        np.testing.assert_array_equal(prepared.run([x, np.array(shape)])[y], x.reshape(shape), strict=True)
    with pytest.raises(InvalidInput, match="has 2 inputs, but got 1"):
        prepared.run([x])


def test_a_single_node():
    (y,) = onnx_backend.run_node(onnx.helper.make_node("Relu", ["x"], ["y"]), [np.float32([-1, 2])])
    np.testing.assert_array_equal(y, np.float32([0, 2]), strict=True)


def test_the_page_of_operators_is_current(checkout):
    page = (checkout / "docs" / "operators.md").read_text()
    assert page == listing.page(), "run: python -m tilefuse.onnx_reader.listing > docs/operators.md"
