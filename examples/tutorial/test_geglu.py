import math

import numpy as np
import pytest
import ttnn
from geglu import geglu


@pytest.mark.parametrize("shape", [(32, 32), (33, 31), (3, 257, 384)])
def test_against_the_formula(device, shape):
    gate, value = (
        ttnn.from_torch(array, ttnn.bfloat16, layout=ttnn.TILE_LAYOUT, device=device)
        for array in np.random.default_rng(0).standard_normal((2, *shape), np.float32)
    )
    x, y = gate.to_numpy().astype(np.float64), value.to_numpy()
    expected = x / 2 * (1 + np.vectorize(math.erf)(x / math.sqrt(2))) * y
    np.testing.assert_allclose(geglu(gate, value).to_numpy(), expected, rtol=2**-6, atol=1e-2)
