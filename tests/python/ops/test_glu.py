import numpy as np
import pytest
from formulas import assert_close

from tilefuse import ops


@pytest.mark.parametrize("dim", [0, 1, -1])
def test_glu(upload, download, ttnn, dim):
    x = upload(np.random.default_rng(0).standard_normal((2, 34, 70)), ttnn.bfloat16, pad_value=np.nan)
    value, gate = np.split(download(x), 2, dim)
    assert_close(download(ops.glu(x, dim)), value / (1 + np.exp(-gate)), 5e-3)
