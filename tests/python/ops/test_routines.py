"""Our own SFPU routines, element by element over their whole range."""

import numpy as np
import pytest

from tilefuse import ops

LARGEST, SMALLEST = np.finfo(np.float32).max, np.finfo(np.float32).smallest_normal
SPECIAL = [0.0, -0.0, np.inf, -np.inf, np.nan, LARGEST, -LARGEST, SMALLEST, -SMALLEST, 88, -88, 89, -89, 1e-30]
WIDE = np.linspace(-80, 80, 2000)


@pytest.mark.parametrize(
    ("name", "values", "tolerance"),
    [
        ("sigmoid", WIDE, 3e-7),
        ("silu", WIDE, 3e-7),
        ("sqrt", [*np.geomspace(2e-38, 3e38, 2000), -1], 1.2e-7),
    ],
)
def test_a_function_keeps_its_relative_accuracy_everywhere(upload, download, ttnn, torch, name, values, tolerance):
    x = np.array([[*values, *SPECIAL]], np.float32)
    exact = (getattr(torch.nn.functional, name, None) or getattr(torch, name))(torch.tensor(x).double()).numpy()
    # The SFPU has no subnormal numbers, so a sigmoid of less than 1e-38 is 0.
    np.testing.assert_allclose(download(getattr(ops, name)(upload(x, ttnn.float32))), exact, tolerance, atol=1e-36)


def test_the_root_of_a_square_is_exact(upload, download, ttnn):
    roots = np.arange(4096, dtype=np.float32).reshape(64, 64)
    np.testing.assert_array_equal(download(ops.sqrt(upload(roots**2, ttnn.float32))), roots)


@pytest.mark.parametrize("shape", [(1, 70), (45, 1), (3, 1, 1)])
def test_a_broadcast_in_fp32_keeps_every_bit_and_ignores_padding(upload, download, ttnn, shape):
    values = np.random.default_rng(0).standard_normal(shape, np.float32)
    values.flat[1:3] = np.inf, np.nan
    ones = upload(np.ones((3, 45, 70), np.float32), ttnn.float32)
    product = download(ops.mul(ones, upload(values, ttnn.float32, pad_value=np.nan)))
    np.testing.assert_array_equal(product, np.broadcast_to(values, (3, 45, 70)))
