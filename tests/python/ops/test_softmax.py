"""Scale, mask and softmax against float64."""

import numpy as np
import pytest
from formulas import BOARD_CASES, OFFSET_MASKS, PADDINGS, assert_close, levelled, ragged_size, softmax

from tilefuse import InvalidInput, ops

TOLERANCE = {"bfloat16": 1e-2, "float32": 4e-7}
DTYPES = list(TOLERANCE)


@pytest.fixture
def check(ttnn, upload, download):
    """Runs the op on arrays, compares the result with float64 on the inputs as stored, and returns it."""

    def check(x, dtype, scale=1.0, mask=None, mask_dtype=None, **placement):
        x = upload(x, getattr(ttnn, dtype), **placement)
        scores = download(x).astype(np.float64) * scale
        if mask is not None:
            mask = upload(mask, getattr(ttnn, mask_dtype or dtype), **placement)
            scores += levelled(download(mask))
        result = ops.softmax(x, scale, mask)
        assert (result.dtype, result.memory_config()) == (x.dtype, x.memory_config())
        assert_close(download(result), softmax(scores), TOLERANCE[dtype])
        return download(result)

    return check


def gaussian(*shape):
    return np.random.default_rng(shape[-1]).standard_normal(shape)


@pytest.mark.parametrize("board", BOARD_CASES)
@pytest.mark.parametrize("dtype", DTYPES)
def test_error_on_every_board(check, open_device, board, dtype):
    check(gaussian(2, 3, 70, 200), dtype, 0.7, gaussian(70, 200), device=open_device(board))


@pytest.mark.parametrize("seed", range(12))
def test_shapes_around_a_tile_and_masks_of_every_broadcast(check, seed):
    random = np.random.default_rng(seed)
    shape = (2, 3, ragged_size(random, 2), ragged_size(random, 6))
    mask = None
    if seed < 8:
        mask = gaussian(*(size if seed >> axis & 1 else 1 for axis, size in enumerate(shape[:3])), shape[3])
        mask[mask < -0.5] = -np.inf
    check(gaussian(*shape), DTYPES[seed % 2], random.normal(0, 2), mask, pad_value=PADDINGS[seed % 3])


def test_more_rows_than_cores(check):
    check(gaussian(32 * 135, 40), "bfloat16")


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("width", [1, 16383])
def test_extreme_widths(check, dtype, width):
    check(gaussian(3, width), dtype)
    check(gaussian(3, width), dtype, 2.0, gaussian(1, width))


@pytest.mark.parametrize("offset", [-1e4, 1e4])
def test_large_scores_lose_nothing(check, offset):
    check(offset + gaussian(5, 70), "float32")


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("kind", OFFSET_MASKS)
def test_a_rows_offset_changes_nothing(check, dtype, kind):
    check(gaussian(40, 2047), dtype, mask=OFFSET_MASKS[kind](40, 2047), pad_value=np.inf)


def test_a_mask_too_long_for_l1_is_levelled(check):
    check(gaussian(2, 20000), "float32", mask=gaussian(1, 20000) - 10_000)


def test_a_mask_in_the_other_dtype_in_l1(check, ttnn):
    check(gaussian(40, 70), "float32", mask=gaussian(1, 70), mask_dtype="bfloat16", memory_config=ttnn.L1_MEMORY_CONFIG)


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_row_masked_whole_gives_zeros(check, dtype):
    x = gaussian(3, 64)
    x[1] = -np.inf
    assert not check(x, dtype)[1].any()
    mask = np.zeros((3, 64))
    mask[0], mask[2] = -np.inf, -3.38e38
    assert not check(gaussian(3, 64), dtype, mask=mask)[::2].any()


def test_refusals(ttnn, upload):
    x = upload(np.ones((2, 40, 64)), ttnn.bfloat16)
    for shape in [(40, 1), (3, 40, 64), (32, 64), (2, 2, 40, 64)]:
        with pytest.raises(InvalidInput, match=rf"softmax: the mask .* \[2, 40, 64\], .* its shape is \[{shape[0]}, "):
            ops.softmax(x, mask=upload(np.ones(shape), ttnn.bfloat16))
    with pytest.raises(InvalidInput, match="the scale must be finite, but is nan"):
        ops.softmax(x, float("nan"))
    with pytest.raises(InvalidInput, match="x must be tiled"):
        ops.softmax(upload(np.ones((2, 64)), ttnn.bfloat16, ttnn.ROW_MAJOR_LAYOUT))


def test_a_bf16_weight_is_right_down_to_where_it_underflows_and_zero_from_there(check):
    """The exponential has no clamp. The mask gives the scores fp32's bits."""
    gaps = np.concatenate([np.linspace(0, 86, 1500), np.linspace(86, 91, 1500), np.geomspace(91, 3e38, 99), [np.inf]])
    mask = np.stack([np.zeros_like(gaps), -gaps], axis=1).astype(np.float32)
    weights = check(np.zeros_like(mask), "bfloat16", mask=mask, mask_dtype="float32")[:, 1]
    np.testing.assert_allclose(weights, np.exp(-gaps) / (1 + np.exp(-gaps)), rtol=6.2e-3, atol=2.0**-126)
    assert not weights[gaps > 88].any()
