"""The eager calls that are named as in PyTorch, against PyTorch, with poison in their operands' padding."""

import numpy as np
import pytest
from formulas import assert_close
from onnx_models import rounded

from tilefuse import ops
from tilefuse.errors import InvalidInput

IMAGE, MATRIX = (2, 5, 19, 37), (3, 45, 70)
#: A function, the shapes of its leading operands, and its other arguments.
EXACT = [
    ("max_pool2d", [IMAGE], (3, 2, 1)),
    ("max_pool2d", [IMAGE], ((2, 3), None, 0, 1, True)),
    ("pad", [MATRIX], ((3, 1, 0, 2), "constant", 1.5)),
    ("pad", [IMAGE], ((2, 1, 1, 3), "replicate")),
    ("pad", [IMAGE], ((2, 1, 1, 3), "reflect")),
    ("permute", [IMAGE], ((2, 0, 3, 1),)),
    ("reshape", [MATRIX], ((9, -1, 7),)),
    ("amax", [MATRIX], (1, True)),
    ("maximum", [MATRIX, (45, 1)], ()),
    ("clamp", [MATRIX], (-0.5, 0.25)),
    *((name, [MATRIX], ()) for name in ("abs", "neg", "relu", "floor", "ceil", "sign")),
    *((name, [MATRIX, (70,)], ()) for name in ("lt", "le", "gt", "ge", "eq", "minimum")),
]
ROUNDED = [
    ("avg_pool2d", [IMAGE], (3, 2, 1, True, False)),
    ("matmul", [MATRIX, (70, 33)], ()),
    ("matmul", [(2, 1, 5, 40), (3, 40, 65)], ()),
    ("sum", [MATRIX], (-1,)),
    ("mean", [IMAGE], ((2, 3), True)),
    ("leaky_relu", [MATRIX], (0.2,)),
    *((name, [MATRIX, (3, 1, 70)], ()) for name in ("add", "sub", "mul", "div")),
    *((name, [MATRIX], ()) for name in ("gelu", "silu", "sigmoid", "tanh", "erf", "exp", "sin", "cos", "elu")),
    *((name, [MATRIX], ()) for name in ("softplus", "hardswish", "hardsigmoid", "reciprocal")),
]


@pytest.fixture
def operands(upload, ttnn, torch):
    """`operands(*shapes)`: the same values on the device and in PyTorch."""

    def operands(*shapes):
        random = np.random.default_rng(0)
        arrays = [rounded(random.standard_normal(shape)) for shape in shapes]
        return [upload(each, ttnn.bfloat16, pad_value=np.nan) for each in arrays], list(map(torch.tensor, arrays))

    return operands


@pytest.mark.parametrize("case", EXACT + ROUNDED, ids=lambda case: case[0])
def test_a_call_takes_pytorchs_arguments(operands, download, torch, case):
    name, shapes, arguments = case
    ours, theirs = operands(*shapes)
    actual = download(getattr(ops, name)(*ours, *arguments))
    expected = (getattr(torch.nn.functional, name, None) or getattr(torch, name))(*theirs, *arguments).float().numpy()
    if case in EXACT:
        np.testing.assert_array_equal(actual, expected, strict=True)
    else:
        # Half of a leaky ReLU's results are exact, and the others are small.
        assert_close(actual, expected, 1e-3 if name == "leaky_relu" else 5e-3)


@pytest.mark.parametrize(
    ("name", "shapes", "arguments", "tolerance"),
    [
        ("matmul", [MATRIX, (70, 33)], (), 2e-3),
        ("sum", [MATRIX], (-1,), 3e-7),
        ("avg_pool2d", [IMAGE], (3, 2), 2e-7),
        ("div", [MATRIX, MATRIX[1:]], (), 2e-7),
        ("gelu", [MATRIX], (), 2e-7),
    ],
)
def test_the_bounds_in_fp32(upload, download, ttnn, torch, name, shapes, arguments, tolerance):
    random = np.random.default_rng(0)
    arrays = [random.standard_normal(shape, np.float32) for shape in shapes]
    actual = download(getattr(ops, name)(*(upload(each, ttnn.float32) for each in arrays), *arguments))
    theirs = getattr(torch.nn.functional, name, None) or getattr(torch, name)
    assert_close(actual, theirs(*(torch.tensor(each).double() for each in arrays), *arguments).numpy(), tolerance)


@pytest.mark.parametrize("groups", [1, 5])
def test_conv2d(operands, download, torch, groups):
    (x, _, _), (image, weight, bias) = operands(IMAGE, (10, 5 // groups, 3, 2), (10,))
    arguments = (weight, bias, (2, 1), (1, 2), (1, 3), groups)
    assert_close(download(ops.conv2d(x, *arguments)), torch.nn.functional.conv2d(image, *arguments).numpy(), 5e-3)


@pytest.mark.parametrize("dim", [0, 1, -1])
def test_cat_and_index_select(operands, download, torch, dim):
    ours, theirs = operands(MATRIX, MATRIX)
    np.testing.assert_array_equal(download(ops.cat(ours, dim)), torch.cat(theirs, dim))
    expected = torch.index_select(theirs[0], dim, torch.tensor([2, 0, 0, 1]))
    np.testing.assert_array_equal(download(ops.index_select(ours[0], dim, [2, 0, 0, 1])), expected)


@pytest.mark.parametrize(
    ("name", "shapes", "arguments"),
    [
        ("add", [MATRIX, (44, 1)], ()),
        ("matmul", [MATRIX, MATRIX], ()),
        ("reshape", [MATRIX], ((4, -1),)),
        ("permute", [MATRIX], ((0, 0, 1),)),
        ("sum", [MATRIX], (3,)),
        ("index_select", [MATRIX], (0, [3])),
        ("max_pool2d", [IMAGE], (20,)),
        ("max_pool2d", [IMAGE], (2, 0)),
        ("conv2d", [IMAGE], (np.zeros((4, 6, 3, 3)),)),
    ],
)
def test_a_wrong_argument_is_refused_by_the_operations_name(operands, name, shapes, arguments):
    with pytest.raises(InvalidInput, match=name):
        getattr(ops, name)(*operands(*shapes)[0], *arguments)


def test_importing_all_names_hides_no_builtin():
    names = {}
    exec("from tilefuse.ops import *", names)
    assert "conv2d" in names
    assert not names.keys() & {"abs", "sum", "pow"}
