"""Attention against float64."""

import numpy as np
import pytest
from formulas import BOARD_CASES, OFFSET_MASKS, PADDINGS, assert_close, attention, ragged_size, split_heads

from tilefuse import InvalidInput, ops
from tilefuse.profiling import timed

TOLERANCE = {"bfloat16": 1.5e-2, "float32": 3e-3, "bfloat8_b": 1.5e-2}
DTYPES = ["bfloat16", "float32"]


@pytest.fixture
def check(ttnn, upload, download):
    """Runs the op on arrays, compares the result with float64 on the inputs as stored, and returns it."""

    def check(arrays, dtype, mask=None, scale=None, *, tolerance=None, options=None, **placement):
        tensors = [upload(array, getattr(ttnn, dtype), **placement) for array in arrays]
        mask = None if mask is None else upload(mask, getattr(ttnn, dtype), **placement)
        result = ops.attention(*tensors, mask, scale, **(options or {}))
        assert (result.dtype, result.memory_config()) == (tensors[0].dtype, tensors[0].memory_config())
        expected = attention(*map(download, tensors), None if mask is None else download(mask), scale)
        assert_close(download(result), expected, tolerance or TOLERANCE[dtype])
        return download(result)

    return check


def gaussian(*shape):
    return np.random.default_rng(shape).standard_normal(shape)


def gaussian_operands(batches, heads, queries, keys, head_size):
    return [gaussian(batches, heads, queries, head_size), *gaussian(2, batches, heads, keys, head_size)]


@pytest.mark.parametrize("board", BOARD_CASES)
@pytest.mark.parametrize("dtype", DTYPES)
def test_error_on_every_board(check, open_device, board, dtype):
    check(gaussian_operands(1, 6, 257, 257, 64), dtype, device=open_device(board))


@pytest.mark.parametrize("seed", range(12))
def test_shapes_around_a_tile_and_masks_of_every_broadcast(check, seed):
    random = np.random.default_rng(seed)
    scores = (2, 3, ragged_size(random, 3), ragged_size(random, 6))
    mask = None
    if seed < 8:
        mask = gaussian(*(size if seed >> axis & 1 else 1 for axis, size in enumerate(scores[:3])), scores[3])
        mask[mask < -0.5] = -np.inf
    head_size = [64, 24, 80, 32, 128, 33][seed % 6]
    check(gaussian_operands(*scores, head_size), DTYPES[seed // 2 % 2], mask, pad_value=PADDINGS[seed % 3])


@pytest.mark.parametrize(("heads", "queries"), [(109, 32), (111, 32), (23, 200), (97, 130), (1, 32 * 131)])
def test_rows_around_the_grid(check, heads, queries):
    check(gaussian_operands(1, heads, queries, 40, 32), "bfloat16")


@pytest.mark.parametrize("dtype", DTYPES)
def test_several_rounds_against_several_chunks(check, dtype):
    check(gaussian_operands(1, 5, 32 * 25, 1100, 32), dtype, gaussian(1, 1100))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(("keys", "head_size"), [(1, 64), (16384, 64), (1100, 96), (200, 768)])
def test_extreme_sizes(check, dtype, keys, head_size):
    check(gaussian_operands(1, 1, 40, keys, head_size), dtype)


@pytest.mark.parametrize(("heads", "queries", "keys"), [(8, 321, 564), (11, 320, 70), (20, 700, 40)])
def test_heads_that_share_one_mask(check, heads, queries, keys):
    """Groups of cores are rows, then columns, then rows that each take several heads."""
    check(gaussian_operands(1, heads, queries, keys, 32), "bfloat16", gaussian(queries, keys))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    ("heads", "queries", "keys", "is_masked"),
    [(2, 40, 2300, True), (7, 350, 750, True), (13, 330, 650, False)],
    ids=["several assistants for a client", "uneven clients for an assistant", "assistants with rounds of their own"],
)
def test_idle_cores_take_exponentials(check, dtype, heads, queries, keys, is_masked):
    noise = gaussian(queries, keys)
    mask = np.where(noise < -1, -np.inf, noise) if is_masked else None
    check(gaussian_operands(1, heads, queries, keys, 32), dtype, mask, pad_value=np.nan)


@pytest.mark.parametrize("seed", range(6))
def test_any_number_of_rows_against_long_keys(check, seed):
    random = np.random.default_rng(seed)
    heads, queries, keys = random.integers(1, 30), ragged_size(random, 6), 128 + ragged_size(random, 40)
    operands = gaussian_operands(1, heads, queries, keys, [32, 96, 40][seed % 3])
    check(operands, DTYPES[seed % 2], pad_value=PADDINGS[seed % 3])


@pytest.mark.parametrize("keys", [1, 16, 17, 48])
@pytest.mark.parametrize("queries", [16, 17])
def test_faces_of_padding_weigh_nothing(check, queries, keys):
    """They get no exponential. The scores are far below zero, where any weight that is left over would show."""
    q, k, v = gaussian_operands(1, 1, queries, keys, 32)
    check([0 * q + 4, 0 * k - 4, v], "bfloat16", pad_value=np.nan)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("head_size", [32, 96])
def test_the_two_threads_never_meet_on_the_sfpu(ttnn, device, upload, dtype, head_size):
    """On a card they would spoil each other's registers. The checker cannot see that, but the timing model does."""
    if not hasattr(device, "emulator"):
        pytest.skip("only an emulated device has modelled time")
    tensors = [upload(array, getattr(ttnn, dtype)) for array in gaussian_operands(1, 12, 320, 1100, head_size)]
    with timed(device) as timeline:
        ops.attention(*tensors)
    assert not [stall.location for stall in timeline.programs[0].stalls if "SFPU" in stall.cause]


@pytest.mark.parametrize("scale", [1.0, 0.5, -0.1, 0.0])
def test_scales(check, scale):
    q, k, v = gaussian_operands(1, 2, 40, 70, 32)
    check([q / 6, k, v], "bfloat16", scale=scale)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("slope", [-1, 1])
def test_softmax_is_stable_far_below_zero_and_as_the_maximum_moves(check, dtype, slope):
    q, k, v = gaussian_operands(1, 1, 32, 2050, 32)
    check([0 * q, k, v], dtype, -300 + 2.0 * slope * (np.arange(2050) // 32)[None])


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("keys", [70, 1100])
def test_huge_scores_pick_one_key(check, dtype, keys):
    """Each query points along a key of its own. A maximum that lost even one bit would overflow the exponential."""
    _, k, v = gaussian_operands(1, 1, 1, keys, 64)
    k /= np.linalg.norm(k, axis=-1, keepdims=True)
    check([1e7 * k[:, :, :: keys // 30], k, v], dtype)


@pytest.mark.parametrize("dtype", DTYPES)
def test_queries_masked_whole_give_zeros(check, dtype):
    mask = np.zeros((40, 1100))
    mask[3], mask[35], mask[7, :1090], mask[8, 10:] = -np.inf, -3.38e38, -np.inf, -np.inf
    assert not check(gaussian_operands(1, 2, 40, 1100, 32), dtype, mask)[0, [3, 35]].any()


@pytest.mark.parametrize("dtype", DTYPES)
def test_the_padding_of_40_keys_takes_no_part(check, dtype):
    zeros = np.zeros((1, 1, 40, 32))
    result = check([zeros, zeros, zeros + 1], dtype, np.zeros((40, 40)), pad_value=0.0)
    np.testing.assert_allclose(result, 1, rtol=2e-7)


def test_fp32_averages_257_rows(check):
    zeros = np.zeros((1, 6, 257, 64))
    result = check([zeros, gaussian(*zeros.shape), zeros + np.arange(257)[:, None]], "float32")
    np.testing.assert_allclose(result, 128, rtol=2e-7)


@pytest.mark.parametrize("mask", [None, gaussian(37, 45)], ids=["plain", "masked"])
def test_padding_changes_no_bit(check, mask):
    operands = gaussian_operands(1, 2, 37, 45, 24)
    clean = check(operands, "bfloat16", mask, pad_value=0.0)
    for padding in PADDINGS:
        np.testing.assert_array_equal(check(operands, "bfloat16", mask, pad_value=padding), clean)


def test_bfp8_in_l1(check, ttnn):
    check(gaussian_operands(1, 2, 40, 75, 64), "bfloat8_b", memory_config=ttnn.L1_MEMORY_CONFIG)


def test_the_approximate_exponential_over_several_chunks(check):
    check(gaussian_operands(1, 1, 40, 4100, 64), "bfloat16", tolerance=3e-2, options={"approximate": True})


def test_scores_are_truncated_before_the_mask_is_added(ttnn, upload, download):
    """The first key scores 1024.5, which TF32 cuts to 1024, and the mask takes 1024 off again. The other scores 0."""
    q, k, v = np.zeros((3, 1, 1, 2, 32))
    q[..., [0, 16]] = 1
    k[0, 0, 0, [0, 16]] = 1024, 0.5
    v[0, 0, 0] = 1
    tensors = [upload(array, ttnn.bfloat16) for array in (q, k, v, np.array([[-1024.0, 0]]))]
    for truncate_scores, weight in [(False, 1 / (1 + np.exp(-0.5))), (True, 0.5)]:
        result = ops.attention(*tensors, scale=1.0, truncate_scores=truncate_scores)
        np.testing.assert_allclose(download(result), weight, rtol=5e-3)


@pytest.mark.parametrize("head_size", [64, 24])
def test_from_the_fused_qkv(ttnn, upload, download, head_size):
    qkv = upload(gaussian(2, 70, 3 * 3 * head_size), ttnn.bfloat16, pad_value=np.nan)
    result = download(ops.attention_from_qkv(qkv, 3))
    assert_close(result, attention(*split_heads(download(qkv), 3)), TOLERANCE["bfloat16"])
    np.testing.assert_array_equal(result, download(ops.attention(*ops.split_heads(qkv, 3))))


@pytest.mark.parametrize("precision", ["hilo", "block"])
@pytest.mark.parametrize(("head_size", "precise"), [(96, False), (24, False), (160, True)])
def test_the_split_output_is_the_split_of_the_output(ttnn, upload, download, precision, head_size, precise):
    tensors = [upload(array, ttnn.float32) for array in gaussian_operands(2, 2, 40, 70, head_size)]
    fused = ops.attention(*tensors, split=precision, precise=precise)
    unfused = ops.split_operand(ops.attention(*tensors, precise=precise), precision=precision)
    np.testing.assert_array_equal(download(fused.tensor), download(unfused.tensor), strict=True)


PRECISE = {"options": {"precise": True}, "tolerance": 8e-6}


@pytest.mark.parametrize("board", BOARD_CASES)
def test_precise_on_every_board(check, open_device, board):
    check(gaussian_operands(1, 6, 257, 257, 64), "float32", device=open_device(board), **PRECISE)


@pytest.mark.parametrize("seed", range(8))
def test_precise_with_ragged_shapes_and_masks_of_every_broadcast(check, seed):
    random = np.random.default_rng(seed)
    scores = (2, 3, ragged_size(random, 3), 16 + ragged_size(random, 6))
    mask = gaussian(*(size if seed >> axis & 1 else 1 for axis, size in enumerate(scores[:3])), scores[3])
    mask[mask < -0.5] = -np.inf
    mask[..., 1:2, :] = -np.inf
    operands = gaussian_operands(*scores, [64, 24, 80, 160][seed % 4])
    check(operands, "float32", mask if seed != 4 else None, pad_value=PADDINGS[seed % 3], **PRECISE)


@pytest.mark.parametrize(
    "shape",
    [
        (1, 1, 40, 4100, 64),
        (1, 1, 33, 100, 768),
        (1, 60, 70, 40, 32),
        pytest.param((1, 5, 800, 2100, 64), marks=pytest.mark.slow),
        pytest.param((1, 1, 40, 16384, 64), marks=pytest.mark.slow),
    ],
    ids=str,
)
def test_precise_over_several_chunks_slices_and_rounds(check, shape):
    check(gaussian_operands(*shape), "float32", gaussian(1, shape[3]), **PRECISE)


@pytest.mark.parametrize(
    ("factor", "offset", "tolerance"),
    [(50, 0, 3e-5), (1, 50, 1e-4), (np.geomspace(1e-3, 30, 64), 0, 2e-5)],
    ids=["deviation 50", "mean 50", "uneven channels"],
)
def test_precise_with_large_keys(check, factor, offset, tolerance):
    q, k, v = gaussian_operands(1, 2, 70, 300, 64)
    check([q, factor * k + offset, v], "float32", options={"precise": True}, tolerance=tolerance)


@pytest.mark.parametrize(("factor", "offset"), [(8, 0), (1, 8)])
def test_otherwise_the_bound_grows_with_the_scores(check, factor, offset):
    q, k, v = gaussian_operands(1, 2, 70, 300, 64)
    check([q, factor * k + offset, v], "float32", tolerance=8 * TOLERANCE["float32"])


def test_precise_in_bf16_only_rounds_its_result(check):
    q, k, v = gaussian_operands(1, 2, 70, 300, 64)
    check([q, 10 * k, v], "bfloat16", options={"precise": True}, tolerance=2e-3)


@pytest.mark.slow
def test_precise_on_the_activations_of_dinov2(run_python, checkout, torch):
    result = run_python(checkout / "benchmarks" / "activation_error.py", "attention")
    (row,) = (line.split() for line in result.stdout.splitlines() if "precise" in line and "fp32" in line)
    assert (int(row[3]), float(row[5]) < 5e-5) == (12, True), result


@pytest.mark.parametrize(("dtype", "options"), [("bfloat16", {}), ("float32", {}), ("float32", PRECISE)])
@pytest.mark.parametrize("kind", OFFSET_MASKS)
def test_a_rows_offset_changes_nothing(check, dtype, options, kind):
    check(gaussian_operands(1, 1, 40, 2048, 32), dtype, OFFSET_MASKS[kind](40, 2048), **options)


def test_only_a_mask_that_is_levelled_costs_a_program(ttnn, open_device, upload, download):
    device = open_device()
    mask = np.where(gaussian(40, 70) < -1, -np.inf, 0)
    *qkv, mask = (upload(each, ttnn.bfloat16, device=device) for each in [*gaussian_operands(1, 2, 40, 70, 32), mask])
    with timed(device) as timeline:
        ops.attention(*qkv)
        plain, levelled = (download(ops.attention(*qkv, mask, level_mask=levels)) for levels in (False, True))
    assert [program.name for program in timeline.programs] == ["attention", "attention", "level_mask", "attention"]
    np.testing.assert_array_equal(plain, levelled)


def test_the_fp32_score_gain_offsets_truncation(ttnn, upload, download):
    arrays = gaussian_operands(1, 2, 70, 300, 64)
    tensors = [upload(array, ttnn.float32) for array in arrays]
    errors = [download(ops.attention(*tensors, truncation_gain=has)) - attention(*arrays) for has in (True, False)]
    assert np.linalg.norm(errors[0]) < 0.7 * np.linalg.norm(errors[1])
    by_hand = ops.attention(*tensors, scale=0.125 * (1 + 0.72 * 3 * 2**-11), truncation_gain=False)
    np.testing.assert_array_equal(download(by_hand), download(ops.attention(*tensors)))


def test_refusals(ttnn, upload):
    def ones(*shape, dtype=ttnn.bfloat16, **options):
        return upload(np.ones(shape), dtype, **options)

    q, k, huge = ones(1, 2, 32, 32), ones(1, 2, 40, 32), ones(1, 1, 1, 32768)
    for arguments, options, message in [
        ((ones(2, 32, 32), k, k), {}, r"attention: Q must have 4 axes, but its shape is \[2, 32, 32\]"),
        ((q, ones(1, 3, 40, 32), k), {}, r"K must have shape \[1, 2, 40, 32\], but has \[1, 3, 40, 32\]"),
        ((q, k, q), {}, r"V must have shape \[1, 2, 40, 32\], but has \[1, 2, 32, 32\]"),
        ((q, ones(1, 2, 40, 32, dtype=ttnn.float32), k), {}, "K must be Float16_b, but is Float32"),
        ((q, k, ones(1, 2, 40, 32, layout=ttnn.ROW_MAJOR_LAYOUT)), {}, "V must be tiled"),
        ((q, k, k, ones(40, 32)), {}, r"the mask .* \[1, 2, 32, 40\], .* its shape is \[40, 32\]"),
        ((q, k, k), {"scale": np.inf}, "the scale must be finite, but is inf"),
        ((q, k, k), {"split": "bf16"}, "can be split for hilo or block, not for bf16"),
        ((q, k, k), {"precise": True, "approximate": True}, "precise does not go with approximate"),
        ((q, k, k), {"precise": True, "truncate_scores": True}, "precise does not go with truncate_scores"),
        ((q, k, k), {"precise": True, "math_fidelity": ttnn.MathFidelity.LoFi}, "other than HiFi4"),
        ((q, k, k, ones(32, 40, dtype=ttnn.bfloat8_b)), {}, "attention: the mask must be Float16_b or Float32"),
        ((huge, huge, huge), {}, r"attention: the problem is too large: .* \d+ bytes"),
    ]:
        with pytest.raises(InvalidInput, match=message):
            ops.attention(*arguments, **options)
