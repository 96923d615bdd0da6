"""The matrix unit has no NaN, so an operation can lose one. The checker says where."""

import numpy as np
import pytest

from tilefuse import ops, ttnn
from tilefuse.checking import Checking
from tilefuse.session import Session, is_error

CALLS = {
    "layernorm": lambda x, _: ops.layernorm(x),
    "attention": lambda q, device: ops.attention(
        q, *[ttnn.ones([1, 1, 32, 32], layout=ttnn.TILE_LAYOUT, device=device)] * 2
    ),
    "linear": lambda x, device: ops.linear(x, ops.prepare_weight(np.ones((32, 32), np.float32), device=device)),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_nan_in_the_data_is_noted_and_one_in_the_padding_is_not(upload, name):
    session = Session()
    session.add(Checking())
    device = ttnn.MeshDevice(session.open_emulator())
    values = np.random.default_rng(0).standard_normal((1, 1, 40, 32))
    CALLS[name](upload(values, ttnn.bfloat16, pad_value=np.nan, device=device), device)
    assert not session.collect()

    values[0, 0, 35, 7] = np.nan
    CALLS[name](upload(values, ttnn.bfloat16, device=device), device)
    findings = session.collect()
    assert {finding.kind for finding in findings} == {"lost-nan"}
    assert not any(map(is_error, findings))
