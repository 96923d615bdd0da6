"""None of our plans meets the conditions under which multicasts hang a card. The checker reports those as notes."""

import numpy as np
import pytest
from formulas import BOARDS

from tilefuse import ops, ttnn
from tilefuse.checking import Checking
from tilefuse.session import Session


@pytest.mark.parametrize("rounds", [2, pytest.param(30, marks=pytest.mark.slow)])
@pytest.mark.parametrize("board", BOARDS)
def test_the_checker_has_no_note_on_any_plan(board, rounds):
    random = np.random.default_rng(BOARDS.index(board))
    with Session(board=board) as session:
        session.add(Checking())
        device = ttnn.MeshDevice(session.open_emulator(skip_tile_arithmetic=True))

        def zeros(*shape, dtype=ttnn.bfloat16):
            return ttnn.zeros(shape, dtype, ttnn.TILE_LAYOUT, device)

        for index in range(rounds):
            heads, rows, keys, width = (
                (6, 65, 394, 384) if index == 0 else random.integers(1, [17, 700, 900, 900]).tolist()
            )
            q, k = zeros(1, heads, rows, 64), zeros(1, heads, keys, 64)
            ops.attention(q, q, q)
            ops.attention(q, k, k, zeros(rows, keys))
            ops.attention(q, k, k, zeros(rows, keys), precise=True)
            channels, outputs, side, size, stride = random.integers([1, 1, 7, 1, 1], [200, 300, 40, 6, 3]).tolist()
            image = zeros(1, channels, side, side + 3, dtype=ttnn.float32 if index % 4 == 3 else ttnn.bfloat16)
            ops.conv2d(image, np.zeros((outputs, channels, size, size)), None, stride, size // 2)
            ops.layernorm(zeros(keys, width), zeros(1, width), zeros(1, width))
            ops.linear(zeros(rows, width), ops.prepare_weight(np.zeros((keys, width)), device=device))
        assert not "\n".join(map(str, session.collect()))
