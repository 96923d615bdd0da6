"""The port kernels run from the shared folder, as they are, on the board that the ports were tuned for."""

import numpy as np
import pytest


@pytest.fixture
def ports(shared):
    return shared / "port-kernels"


@pytest.fixture
def device(open_device):
    return open_device(board="p150-12x10")


@pytest.fixture
def gaussian(upload, download, device):
    """Makes a seeded device tensor, and returns it with its values as stored, in float64."""
    generator = np.random.default_rng(0)

    def make(shape, dtype, *, mean=0.0, **options):
        tensor = upload(generator.standard_normal(shape, np.float32) + mean, dtype, device=device, **options)
        return tensor, download(tensor).astype(np.float64)

    return make


@pytest.fixture
def assert_close():
    """Holds the RMS error to `tolerance` of the expected RMS, and every element to a multiple of that."""

    def check(actual, expected, tolerance, worst=12):
        scale = np.sqrt(np.mean(expected**2))
        np.testing.assert_allclose(actual, expected, rtol=0, atol=worst * tolerance * scale)
        assert np.sqrt(np.mean((actual - expected) ** 2)) <= tolerance * scale

    return check
