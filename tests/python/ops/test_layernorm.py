"""LayerNorm, with and without the residual add, against float64."""

import numpy as np
import pytest
from formulas import BOARD_CASES, PADDINGS, assert_close, layernorm, ragged_size

from tilefuse import InvalidInput, ops

TOLERANCE = {"bfloat16": 5e-3, "float32": 2.5e-7}
DTYPES = list(TOLERANCE)


@pytest.fixture
def check(ttnn, upload, download):
    """Runs the op on arrays, compares every result with float64 on the inputs as stored, and returns the norm."""

    def check(x, residual, dtype, *, parameter_dtype=None, eps=1e-6, cores_per_row=None, **placement):
        random = np.random.default_rng(x.shape[-1])
        weight, bias = (
            upload(random.normal(mean, 0.2, (1, x.shape[-1])), getattr(ttnn, parameter_dtype or dtype), **placement)
            for mean in (1, 0)
        )
        z = upload(x, getattr(ttnn, dtype), **placement)
        if residual is None:
            y = ops.layernorm(z, weight, bias, eps, cores_per_row=cores_per_row)
        else:
            addends = z, upload(residual, getattr(ttnn, dtype), **placement)
            z, y = ops.add_layernorm(*addends, weight, bias, eps, cores_per_row=cores_per_row)
            assert_close(download(z), np.add(*map(download, addends), dtype=np.float64), TOLERANCE[dtype])
        assert y.dtype == z.dtype == getattr(ttnn, dtype)
        assert_close(download(y), layernorm(download(z), download(weight), download(bias), eps), TOLERANCE[dtype])
        return download(y)

    return check


def gaussian_pair(shape, seed=0):
    return np.random.default_rng(seed).standard_normal((2, *shape))


@pytest.mark.parametrize("board", BOARD_CASES)
@pytest.mark.parametrize("dtype", DTYPES)
def test_error_on_every_board(check, open_device, board, dtype):
    x, residual = gaussian_pair((1, 257, 384))
    check(x, residual, dtype, device=open_device(board))


@pytest.mark.parametrize("seed", range(12))
def test_shapes_around_a_tile(check, seed):
    random = np.random.default_rng(seed)
    shape = (random.integers(1, 3), ragged_size(random, 3), ragged_size(random, 12))
    x, residual = gaussian_pair(shape, seed)
    check(x, residual if seed % 4 < 2 else None, DTYPES[seed % 2], pad_value=PADDINGS[seed % 3])


@pytest.mark.parametrize("seed", range(6))
def test_without_a_weight_and_a_bias(ttnn, upload, download, seed):
    random = np.random.default_rng(seed)
    dtype = DTYPES[seed % 2]
    pair = gaussian_pair((ragged_size(random, 3), ragged_size(random, 12)), seed)
    x, residual = (upload(3 * values + 1, getattr(ttnn, dtype), pad_value=PADDINGS[seed % 3]) for values in pair)
    z, y = ops.add_layernorm(x, residual) if seed < 4 else (x, ops.layernorm(x))
    assert_close(download(y), layernorm(download(z), 1, 0, 1e-6), TOLERANCE[dtype])


@pytest.mark.parametrize("extra_rows", [-1, 0, 1])
def test_rows_around_the_grid(check, device, extra_rows):
    grid = device.compute_with_storage_grid_size()
    x, residual = gaussian_pair((32 * (grid.x * grid.y + extra_rows), 40))
    check(x, residual, "bfloat16")


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("cores_per_row", [1, 2, 3, 10])
def test_partners_over_several_rows_and_launches(check, dtype, cores_per_row):
    x, residual = gaussian_pair((32 * 14 * (10 // cores_per_row) if cores_per_row > 2 else 40, 330))
    first = check(x, residual, dtype, cores_per_row=cores_per_row)
    np.testing.assert_array_equal(check(x, residual, dtype, cores_per_row=cores_per_row), first)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("width", [1, 16384])
def test_extreme_widths(check, dtype, width):
    check(*gaussian_pair((3, width)), dtype)


@pytest.mark.parametrize(
    ("dtype", "mean"), [("bfloat16", 100), ("bfloat16", 1023), ("float32", 1e3), ("float32", -1e6)]
)
def test_a_large_mean_costs_no_precision(check, dtype, mean):
    check(mean + 2 * gaussian_pair((40, 1000))[0], None, dtype, cores_per_row=2)


@pytest.mark.parametrize("dtype", DTYPES)
def test_one_outlier_channel(check, dtype):
    x = gaussian_pair((32, 384))[0]
    x[:, 0] = 3000
    check(x, None, dtype)


def test_values_that_tf32_would_merge(ttnn, upload, download):
    x = np.tile([1000001.0, 999999.0], (1, 32))
    ones, zeros = (upload(np.full((1, 64), value), ttnn.float32) for value in (1.0, 0.0))
    z, y = ops.add_layernorm(upload(x, ttnn.float32), zeros, ones, zeros, eps=1e-5)
    np.testing.assert_array_equal(download(z), x)
    np.testing.assert_allclose(download(y), np.tile([0.999995, -0.999995], (1, 32)), rtol=5e-7)


@pytest.mark.parametrize("dtype", DTYPES)
def test_ones_whose_padding_holds_ones_have_no_variance(ttnn, upload, download, dtype):
    x, weight = (upload(np.ones((rows, 72)), getattr(ttnn, dtype), pad_value=1.0) for rows in (37, 1))
    bias = upload(np.full((1, 72), 0.5), getattr(ttnn, dtype), pad_value=1.0)
    np.testing.assert_array_equal(download(ops.layernorm(x, weight, bias)), np.full((37, 72), 0.5))


@pytest.mark.parametrize("dtype", DTYPES)
def test_padding_changes_no_bit(check, dtype):
    x, residual = gaussian_pair((37, 72))
    clean = check(x, residual, dtype, pad_value=0.0)
    for padding in PADDINGS:
        np.testing.assert_array_equal(check(x, residual, dtype, pad_value=padding), clean)


@pytest.mark.parametrize(("dtype", "parameter_dtype"), [DTYPES, pytest.param(*DTYPES[::-1], marks=pytest.mark.slow)])
def test_parameters_in_the_other_dtype_and_tensors_in_l1(check, ttnn, dtype, parameter_dtype):
    for shape in [(70, 600), (32 * 135, 40)]:
        check(*gaussian_pair(shape), dtype, parameter_dtype=parameter_dtype, memory_config=ttnn.L1_MEMORY_CONFIG)


def test_each_output_goes_where_it_is_sent(ttnn, upload):
    x, row = (upload(np.ones((rows, 64)), ttnn.bfloat16) for rows in (32, 1))
    l1, dram = ttnn.L1_MEMORY_CONFIG, ttnn.DRAM_MEMORY_CONFIG
    z, y = ops.add_layernorm(x, x, row, row, memory_config=l1, sum_memory_config=dram)
    assert (z.memory_config(), y.memory_config()) == (dram, l1)


def test_refusals(ttnn, upload):
    def ones(*shape, dtype=ttnn.bfloat16, **options):
        return upload(np.ones(shape), dtype, **options)

    x, row, wide = ones(32, 64), ones(1, 64), ones(1, 16385)
    for arguments, options, message in [
        ((wide, wide, wide), {}, r"layernorm: x may be at most 16384 wide, but its shape is \[1, 16385\]"),
        ((x, ones(1, 32), row), {}, r"the weight must have shape \[1, 64\], but has \[1, 32\]"),
        ((x, row), {}, "layernorm: give both a weight and a bias or neither, but only the bias is None"),
        ((x, row, x), {}, r"the bias must have shape \[1, 64\], but has \[32, 64\]"),
        ((ones(32, 64, layout=ttnn.ROW_MAJOR_LAYOUT), row, row), {}, "x must be tiled"),
        ((ones(32, 64, dtype=ttnn.bfloat8_b), row, row), {}, "x must be Float16_b or Float32, but is Bfp8_b"),
        ((x, row, row), {"eps": -1.0}, "eps must be finite and not negative, but is -1"),
        ((x, row, row), {"cores_per_row": 3}, "from 1 to 2 cores .* but 3 were asked for"),
        ((x, row, row), {"cores_per_row": -1}, "cores_per_row must be .* but is -1"),
    ]:
        with pytest.raises(InvalidInput, match=message):
            ops.layernorm(*arguments, **options)
    with pytest.raises(
        InvalidInput, match=r"add_layernorm: the residual must have shape \[32, 64\], but has \[1, 64\]"
    ):
        ops.add_layernorm(x, row, row, row)
    with pytest.raises(InvalidInput, match="the residual must be Float16_b, but is Float32"):
        ops.add_layernorm(x, ones(32, 64, dtype=ttnn.float32), row, row)
