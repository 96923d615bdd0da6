"""The head split and merge, which must be exact."""

import numpy as np
import pytest
from formulas import BOARD_CASES, PADDINGS, merge_heads, ragged_size, split_heads

from tilefuse import InvalidInput, ops


@pytest.fixture
def round_trip(ttnn, upload, download):
    """Splits an array and merges its Q again, and holds both to NumPy's permutations of it as stored."""

    def round_trip(values, heads, dtype, **placement):
        qkv = upload(values, getattr(ttnn, dtype), **placement)
        expected = split_heads(download(qkv), heads)
        parts = ops.split_heads(qkv, heads)
        for part, wanted in zip(parts, expected, strict=True):
            assert (part.dtype, part.memory_config()) == (qkv.dtype, qkv.memory_config())
            np.testing.assert_array_equal(download(part), wanted, strict=True)
        np.testing.assert_array_equal(download(ops.merge_heads(parts[0])), merge_heads(expected[0]), strict=True)

    return round_trip


def gaussian_qkv(batches, rows, heads, head_size):
    return np.random.default_rng(head_size).standard_normal((batches, rows, 3 * heads * head_size))


@pytest.mark.parametrize("dtype", ["bfloat16", "float32", "bfloat8_b"])
@pytest.mark.parametrize("head_size", [16, 32, 64, 80, 128])
def test_usual_head_sizes(round_trip, dtype, head_size):
    round_trip(gaussian_qkv(2, 37, 3, head_size), 3, dtype)


@pytest.mark.parametrize("seed", range(12))
def test_any_head_size_and_padding(round_trip, seed):
    random = np.random.default_rng(seed)
    heads, head_size = int(random.integers(1, 7)), [1, 24, 31, 33, 50, 72][seed // 2]
    values = gaussian_qkv(random.integers(1, 3), ragged_size(random, 3), heads, head_size)
    round_trip(values, heads, ["bfloat16", "float32"][seed % 2], pad_value=PADDINGS[seed % 3])


@pytest.mark.parametrize("board", BOARD_CASES)
def test_more_tiles_than_cores_on_every_board(round_trip, open_device, board):
    round_trip(gaussian_qkv(1, 600, 7, 64), 7, "bfloat16", device=open_device(board))


@pytest.mark.slow
def test_in_l1(round_trip, ttnn):
    round_trip(gaussian_qkv(1, 70, 2, 64), 2, "bfloat16", memory_config=ttnn.L1_MEMORY_CONFIG)


def test_heads_of_24_hold_their_own_columns(ttnn, upload, download):
    columns = np.broadcast_to(np.arange(3 * 96.0), (1, 32, 3 * 96))
    q, _, _ = ops.split_heads(upload(columns, ttnn.float32), 4)
    for head in range(4):
        np.testing.assert_array_equal(download(q)[0, head], columns[0, :, 24 * head : 24 * head + 24])
    np.testing.assert_array_equal(download(ops.merge_heads(q)), columns[..., :96])


def test_regrouped_bfp8_is_exact_if_its_new_blocks_can_hold_it(round_trip):
    round_trip(np.random.default_rng(0).integers(-127, 128, (1, 37, 3 * 4 * 24)).astype(float), 4, "bfloat8_b")


def test_regrouped_bfp8_is_otherwise_rounded_to_its_new_blocks(ttnn, upload, download):
    qkv = upload(gaussian_qkv(1, 37, 4, 24), ttnn.bfloat8_b)
    for part, exact in zip(ops.split_heads(qkv, 4), split_heads(download(qkv), 4), strict=True):
        for block in (slice(0, 16), slice(16, 24)):
            largest = np.abs(exact[..., block]).max(axis=-1, keepdims=True)
            step = 2 ** (np.floor(np.log2(largest)) - 6)
            np.testing.assert_array_equal(download(part)[..., block], np.round(exact[..., block] / step) * step)


def test_refusals(ttnn, upload):
    qkv = upload(np.ones((1, 32, 96)), ttnn.bfloat16)
    for tensor, heads, message in [
        (qkv, 5, "split_heads: the width of qkv must be a multiple of 3 times the 5 heads, but is 96"),
        (qkv, 0, "3 times the 0 heads"),
        (qkv, -2, "num_heads must be .* but is -2"),
        (upload(np.ones((32, 96)), ttnn.bfloat16), 1, r"must have shape \[B, S, 3\*H\*D\], but has \[32, 96\]"),
        (upload(np.ones((1, 32, 96)), ttnn.bfloat16, ttnn.ROW_MAJOR_LAYOUT), 1, "qkv must be tiled"),
    ]:
        with pytest.raises(InvalidInput, match=message):
            ops.split_heads(tensor, heads)
    with pytest.raises(InvalidInput, match=r"merge_heads: the input must have 4 axes, but its shape is \[1, 32, 96\]"):
        ops.merge_heads(qkv)
