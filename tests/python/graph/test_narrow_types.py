"""Casts to floats of 8 and 4 bits and to integers of 4 and 2, against ml_dtypes."""

import ml_dtypes
import numpy as np
import pytest
from onnx import helper
from onnx_models import Model

import tilefuse
from tilefuse.errors import InvalidInput

FLOATS = ["float8_e4m3fn", "float8_e5m2", "float8_e4m3fnuz", "float8_e5m2fnuz", "float4_e2m1fn"]


def there_and_back(device, x, dtype, precision, **attributes):
    """The host's own conversion of the output can then change nothing."""
    model = Model(opset=25)
    y = model.Cast(model.input(values=x), to=helper.np_dtype_to_tensor_dtype(dtype), **attributes)
    y = model.Cast(y, to=helper.np_dtype_to_tensor_dtype(np.dtype(np.float32)))
    return tilefuse.compile(model.proto(y), precision=precision, device=device).run(model.arrays)[y]


@pytest.mark.parametrize(("precision", "saturate"), [("default", 1), ("precise", 0)])
@pytest.mark.parametrize("name", FLOATS)
def test_each_value_and_each_tie_is_rounded_as_the_standard_says(device, name, precision, saturate):
    dtype = np.dtype(getattr(ml_dtypes, name))
    values = np.arange(2 ** ml_dtypes.finfo(dtype).bits, dtype=np.uint8).view(dtype).astype(np.float32)
    values = np.unique(values[np.isfinite(values)])
    ties = (values[1:] + values[:-1]) / 2
    x = np.concatenate(
        [values, ties, np.nextafter(ties, np.inf), np.nextafter(ties, -np.inf), values * 1.07, values * 9]
    )
    x = np.append(x, np.float32([np.nan, np.inf, -np.inf] if precision == "precise" else []))
    expected = (np.clip(x, values[0], values[-1]) if saturate else x).astype(dtype).astype(np.float32)
    np.testing.assert_array_equal(there_and_back(device, x, dtype, precision, saturate=saturate), expected)


@pytest.mark.parametrize("name", ["int4", "uint2"])
def test_narrow_integers_wrap_round(device, name):
    dtype, x = np.dtype(getattr(ml_dtypes, name)), np.arange(-40, 40)
    np.testing.assert_array_equal(there_and_back(device, x, dtype, "default"), x.astype(dtype).astype(np.float32))


def test_a_nan_is_true_and_only_fp32_may_hold_one(device):
    x = np.float32([np.nan, -np.inf, 0, -0.0, 2])
    np.testing.assert_array_equal(there_and_back(device, x, np.dtype(bool), "precise"), [1, 1, 0, 0, 1])
    with pytest.raises(InvalidInput, match="finite"):
        there_and_back(device, x, np.dtype(bool), "default")
