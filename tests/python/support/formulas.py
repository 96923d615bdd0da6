"""The unfused definitions of LayerNorm, softmax and attention in float64, and how results are held to them."""

import numpy as np
import pytest

BOARDS = ["p150", "p150-12x10", "p150-13x10", "p100"]
#: Each board needs kernels of its own, which take longer to compile than to run.
BOARD_CASES = [BOARDS[0], *(pytest.param(board, marks=pytest.mark.slow) for board in BOARDS[1:])]
PADDINGS = [np.nan, np.inf, -3e38]


def ragged_size(random, most_tiles):
    """A size at, or just either side of, the end of a face or a tile."""
    return int(16 * random.integers(1, 2 * most_tiles + 1) + random.choice([-15, -1, 0, 1]))


def assert_close(actual, expected, rms_tolerance):
    """Holds the relative RMS error to the tolerance, and each element to eight times that."""
    assert actual.shape == expected.shape
    error = np.nan_to_num(np.abs(actual - expected), nan=np.inf)
    typical = np.sqrt(np.mean(expected**2))
    excess = error - 8 * rms_tolerance * np.maximum(np.abs(expected), typical)
    worst = np.unravel_index(np.argmax(excess), excess.shape)
    assert excess[worst] <= 0, f"at {tuple(map(int, worst))}: {actual[worst]} for {expected[worst]}"
    assert np.sqrt(np.mean(error**2)) <= rms_tolerance * typical


def layernorm(x, weight, bias, eps):
    centred = x - x.mean(axis=-1, keepdims=True, dtype=np.float64)
    return centred / np.sqrt(np.mean(centred**2, axis=-1, keepdims=True) + eps) * weight + bias


def softmax(scores):
    """A row that is masked whole gives zeros."""
    weights = np.exp(scores - np.maximum(scores.max(axis=-1, keepdims=True), -1e38))
    return weights / np.maximum(weights.sum(axis=-1, keepdims=True), 1)


def split_heads(qkv, heads):
    batches, rows, _ = qkv.shape
    return qkv.reshape(batches, rows, 3, heads, -1).transpose(2, 0, 3, 1, 4)


def merge_heads(heads):
    return heads.transpose(0, 2, 1, 3).reshape(heads.shape[0], heads.shape[2], -1)


def attention(q, k, v, mask=None, scale=None):
    scores = q.astype(np.float64) @ k.swapaxes(-1, -2) * (q.shape[-1] ** -0.5 if scale is None else scale)
    return merge_heads(softmax(scores if mask is None else scores + mask) @ v)
