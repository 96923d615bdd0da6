"""The linear in each precision, against float64 on the inputs as stored."""

import math

import numpy as np
import pytest
from formulas import BOARDS, PADDINGS, assert_close, ragged_size

from tilefuse import InvalidInput, interop, ops
from tilefuse.profiling import timed

TOLERANCES = {"bf16": 8e-3, "bfp8": 1.5e-2, "hilo": 4e-4, "block": 6e-5}
INPUT_DTYPES = {"bf16": "bfloat16", "bfp8": "bfloat16", "hilo": "float32", "block": "float32"}
PRECISIONS = ["bf16", "hilo", "block"]


def gelu(x):
    return x / 2 * (1 + np.vectorize(math.erf)(x / math.sqrt(2)))


ACTIVATIONS = {
    None: lambda x: x,
    "relu": lambda x: np.maximum(x, 0),
    "silu": lambda x: x / (1 + np.exp(-x)),
    "gelu": gelu,
    "gelu_tanh": lambda x: x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))),
    "gelu_approximate": gelu,
}


@pytest.fixture
def check_linear(ttnn, device, upload, download):
    """Runs a linear on Gaussian data and holds it to its precision's tolerance. Returns the result.

    `skip` is None, "whole", or says for each part whether it has one. `presplit` builds the operand beforehand.
    """

    def check_linear(
        precision,
        rows,
        widths,
        outputs,
        *,
        dtypes=None,
        skip=None,
        has_bias=True,
        activation=None,
        presplit=False,
        tolerance=None,
        device=device,
        placement=None,
        **options,
    ):
        random = np.random.default_rng([*rows, *widths, outputs])
        dtypes = dtypes or [INPUT_DTYPES[precision]] * len(widths)

        def gaussian(width, dtype):
            values = random.standard_normal((*rows, width))
            return upload(values, getattr(ttnn, dtype), device=device, **(placement or {}))

        parts = [gaussian(width, dtype) for width, dtype in zip(widths, dtypes, strict=True)]
        stored = [download(part).astype(np.float64) for part in parts]
        if isinstance(skip, list):
            skip = [gaussian(*part) if has else None for has, *part in zip(skip, widths, dtypes, strict=True)]
            stored = [x if own is None else x + download(own) for x, own in zip(stored, skip, strict=True)]
        x = np.concatenate(stored, axis=-1)
        if isinstance(skip, str):
            skip = gaussian(sum(widths), dtypes[0])
            x += download(skip)

        weight = (random.standard_normal((outputs, sum(widths))) / math.sqrt(sum(widths))).astype(np.float32)
        bias = random.standard_normal(outputs).astype(np.float32) if has_bias else None
        prepared = ops.prepare_weight(weight, bias, precision, device=device)
        if presplit:
            parts, skip = ops.split_operand(parts, skip, precision), None
        result = ops.linear(parts, prepared, skip, activation, **options)
        expected = ACTIVATIONS[activation](x @ weight.T + (bias if has_bias else 0))
        assert_close(download(result), expected, tolerance or TOLERANCES[precision])
        return result

    return check_linear


@pytest.fixture
def leave_l1(ttnn, device):
    """`leave_l1(kib)` fills the device's L1 but for that much of each core's, until the test ends."""
    held = []

    def leave_l1(kib):
        backend = interop.backend_of(device)
        grid = device.compute_with_storage_grid_size()
        tiles = (backend.l1_limit() - backend.board().l1_user_base - kib * 1024) // 2048
        shape = [32 * grid.x * grid.y, 32 * tiles]
        held.append(
            ttnn.allocate_tensor_on_device(shape, ttnn.bfloat16, ttnn.TILE_LAYOUT, device, ttnn.L1_MEMORY_CONFIG)
        )

    return leave_l1


def slow(*values):
    """For a case that only adds kernel builds: each board, list of formats and count of parts has its own."""
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize("precision", PRECISIONS)
@pytest.mark.parametrize(
    ("board", "k"),
    [
        (board, k) if k == 32 or (board, k) == ("p150", 4096) else slow(board, k)
        for board in BOARDS
        for k in (32, 256, 4096)
    ],
)
def test_error_on_every_board(check_linear, open_device, ttnn, board, precision, k):
    result = check_linear(precision, [64], [k], 96, has_bias=False, device=open_device(board))
    assert result.dtype == getattr(ttnn, INPUT_DTYPES[precision])


@pytest.mark.parametrize("board", ["p150", slow("p150-12x10"), "p150-13x10", slow("p100")])
@pytest.mark.parametrize(("rows", "outputs"), [(450, 470), (9000, 33), (5, 4500), (350, 1), (1100, 130)])
def test_more_tiles_than_the_grid_has_cores_each_way(check_linear, open_device, board, rows, outputs):
    check_linear("bf16", [rows], [70], outputs, device=open_device(board))


@pytest.mark.parametrize("seed", range(4))
def test_long_ragged_strips_arrive_in_stages(check_linear, seed):
    random = np.random.default_rng(seed)
    rows, outputs, first_width = 32 + ragged_size(random, 3), 32 + ragged_size(random, 3), ragged_size(random, 60)
    widths = [first_width, 4096 - 32 * math.ceil(first_width / 32)]
    check_linear("bf16", [rows], widths, outputs, placement={"pad_value": PADDINGS[seed % 3]})


@pytest.mark.parametrize("seed", [0, 1, 2, *map(slow, range(3, 24))])
def test_few_rows_are_shared_out_along_k(check_linear, device, seed):
    random = np.random.default_rng(seed)
    rows, k, outputs = ragged_size(random, 2), 2048 + ragged_size(random, 30), 64 + ragged_size(random, 6)
    with timed(device) as timeline:
        check_linear("bf16", [rows], [k], outputs, activation="relu", placement={"pad_value": PADDINGS[seed % 3]})
    assert len(timeline.programs[-1].cores) > math.ceil(rows / 32) * math.ceil(outputs / 32)


@pytest.mark.parametrize("precision", ["bf16", slow("hilo"), "block"])
@pytest.mark.parametrize("seed", range(8))
def test_ragged_batches_whatever_the_padding_holds(check_linear, precision, seed):
    random = np.random.default_rng(seed)
    rows = [*random.integers(1, 3, seed % 3), ragged_size(random, 14)]
    placement = {"pad_value": PADDINGS[seed % 3]}
    check_linear(precision, rows, [ragged_size(random, 5)], ragged_size(random, 13), placement=placement)


@pytest.mark.parametrize("precision", ["bf16", slow("hilo"), "block"])
@pytest.mark.parametrize(("rows", "k", "outputs"), [(700, 300, 800), (7200, 200, 70), (40, 400, 7100), (64, 2000, 96)])
def test_in_panels_and_blocks_when_l1_is_short(check_linear, leave_l1, precision, rows, k, outputs):
    leave_l1(48 if precision == "bf16" else 160)
    check_linear(precision, [rows], [k], outputs, activation="relu", tolerance=1.1 * TOLERANCES[precision])


@pytest.mark.parametrize("precision", [slow("bf16"), slow("hilo"), "block"])
@pytest.mark.parametrize("rows", [slow(40), 3600])
@pytest.mark.parametrize(
    ("widths", "skip"), [([64, 40], None), ([10, 54], [False, True]), ([32, 50], "whole"), ([33, 7], "whole")]
)
def test_parts_and_skips(check_linear, precision, rows, widths, skip):
    check_linear(precision, [rows], widths, 64, skip=skip, placement={"pad_value": np.nan})


@pytest.mark.parametrize("skip", [None, "whole"])
def test_bf16_parts(check_linear, skip):
    check_linear("bf16", [3600], [32, 50], 64, skip=skip, placement={"pad_value": np.nan})


@pytest.mark.parametrize("precision", [slow("bf16"), "hilo", slow("block")])
def test_parts_of_different_dtypes(check_linear, ttnn, precision):
    assert check_linear(precision, [70], [40, 64], 40, dtypes=["bfloat16", "float32"]).dtype == ttnn.float32


@pytest.mark.parametrize("precision", ["hilo", slow("block")])
def test_a_bf16_input_gives_fp32(check_linear, ttnn, precision):
    assert check_linear(precision, [70], [100], 40, dtypes=["bfloat16"]).dtype == ttnn.float32


@pytest.mark.parametrize("precision", ["hilo", slow("block")])
def test_an_operand_split_beforehand(check_linear, precision):
    dtypes = ["bfloat16", "float32"]
    check_linear(precision, [2, 70], [40, 64], 400, dtypes=dtypes, skip=[False, True], presplit=True)


@pytest.mark.parametrize("activation", ["relu", "gelu", slow("gelu_tanh"), "silu"])
@pytest.mark.parametrize(("precision", "rows"), [("bf16", 100), slow("block", 3600)])
def test_activations(check_linear, precision, rows, activation):
    check_linear(precision, [rows], [64], 64, activation=activation)


def test_an_activation_beside_the_split(check_linear):
    check_linear("block", [3600], [64], 64, activation="gelu_tanh")


def test_block_formats_and_the_approximate_gelu(check_linear, ttnn):
    result = check_linear("bfp8", [70], [100], 50, dtypes=["bfloat8_b"], activation="gelu_approximate", tolerance=3e-2)
    assert result.dtype == ttnn.bfloat8_b


@pytest.mark.slow
def test_a_higher_fidelity_and_output_leave_only_the_weights_rounding(check_linear, ttnn):
    check_linear("bf16", [64], [256], 64, math_fidelity=ttnn.MathFidelity.HiFi4, dtype=ttnn.float32, tolerance=2e-3)


@pytest.mark.parametrize("precision", ["bf16", slow("block")])
def test_from_l1_to_l1_and_dram(check_linear, ttnn, precision):
    in_l1 = {"memory_config": ttnn.L1_MEMORY_CONFIG}
    assert check_linear(precision, [300], [96], 400, placement=in_l1).memory_config() == ttnn.L1_MEMORY_CONFIG
    result = check_linear(precision, [300], [96], 400, placement=in_l1, memory_config=ttnn.DRAM_MEMORY_CONFIG)
    assert result.memory_config() == ttnn.DRAM_MEMORY_CONFIG


def test_sharded_in_and_out(check_linear, ttnn):
    cores = ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(0, 0), ttnn.CoreCoord(1, 2))])
    shard = ttnn.ShardSpec(cores, [64, 64], ttnn.ShardOrientation.ROW_MAJOR)
    blocks = ttnn.MemoryConfig(ttnn.TensorMemoryLayout.BLOCK_SHARDED, ttnn.BufferType.L1, shard)
    result = check_linear("bf16", [192], [128], 128, placement={"memory_config": blocks}, memory_config=blocks)
    assert result.is_sharded()


def test_a_cached_plan_takes_new_tensors(ttnn, device, upload, download):
    weight = ops.prepare_weight(2 * np.eye(32), device=device)
    inputs = [upload(np.full((32, 32), value), ttnn.bfloat16) for value in (1.0, 3.0)]
    results = [ops.linear(x, weight) for x in inputs]
    assert [set(download(y).ravel()) for y in results] == [{2}, {6}]


@pytest.mark.parametrize("precision", ["hilo", "block"])
def test_an_fp32_operand_keeps_its_low_bits(ttnn, device, upload, download, precision):
    weight = ops.prepare_weight(np.eye(32), precision=precision, device=device)
    result = ops.linear(upload(np.full((32, 32), 1 + 2**-12), ttnn.float32), weight)
    np.testing.assert_array_equal(download(result), 1.000244140625)


@pytest.mark.parametrize("precision", PRECISIONS)
@pytest.mark.parametrize("k", [96, 4096])
def test_partial_sums_keep_their_low_bits(ttnn, device, upload, download, leave_l1, precision, k):
    leave_l1(160)
    row = np.zeros((1, k))
    row[0, [0, k // 3, 2 * k // 3]] = 2048, 1, -2048
    weight = ops.prepare_weight(np.ones((32, k)), precision=precision, device=device)
    np.testing.assert_array_equal(download(ops.linear(upload(row, ttnn.float32), weight)), 1)


@pytest.mark.parametrize("precision", [slow("hilo"), "block"])
def test_the_skip_is_added_before_the_split(ttnn, device, upload, download, precision):
    x, skip = (upload(np.full((32, 32), value), ttnn.float32) for value in (1_000_001.25, -1_000_000))
    weight = ops.prepare_weight(np.eye(32), precision=precision, device=device)
    np.testing.assert_array_equal(download(ops.linear(x, weight, skip)), 1.25)


@pytest.mark.parametrize("precision", ["hilo", "block"])
def test_the_bias_is_as_good_as_fp32(ttnn, device, upload, download, precision):
    bias = (np.random.default_rng(0).standard_normal(40) * np.logspace(-20, 20, 40)).astype(np.float32)
    weight = ops.prepare_weight(np.ones((40, 32)), bias, precision, device=device)
    result = ops.linear(upload(np.zeros((32, 32)), ttnn.float32), weight)
    np.testing.assert_allclose(download(result), np.tile(bias, (32, 1)), rtol=2**-19)


def channel_factors(kind, width):
    return {
        "one up": np.where(np.arange(width) == 5, 1e3, 1),
        "one down": np.where(np.arange(width) == 5, 1e-3, 1),
        "one in each group, too little to be balanced": np.where(np.arange(width) % 8 == 0, 4, 1),
        "all": 10 ** np.random.default_rng(0).uniform(-6, 6, width),
    }[kind]


def uneven_problem(kind, width=96):
    """An input whose channels are scaled, and a weight that undoes it."""
    x, weight = np.random.default_rng(0).standard_normal((2, 128, width))
    factors = channel_factors(kind, width)
    return (x * factors).astype(np.float32), (weight / factors).astype(np.float32)


@pytest.mark.parametrize("kind", ["one up", "one down", "one in each group, too little to be balanced", "all"])
def test_block_is_indifferent_to_the_scales_of_its_channels(ttnn, device, upload, download, kind):
    x, weight = uneven_problem(kind)
    prepared = ops.prepare_weight(weight, precision="block", device=device)
    result = download(ops.linear(upload(x, ttnn.float32, pad_value=np.nan), prepared))
    assert prepared.is_balanced == ("too little" not in kind)
    assert_close(result, x.astype(np.float64) @ weight.T, TOLERANCES["block" if prepared.is_balanced else "hilo"])


@pytest.mark.parametrize(("value", "norm", "bound"), [(1e20, 0, "block"), (1025, 1 / 5.9, "hilo")])
def test_a_huge_channel_with_small_weights(ttnn, device, upload, download, value, norm, bound):
    """The second is the worst that goes unbalanced."""
    x, weight = np.random.default_rng(0).standard_normal((2, 128, 96), np.float32)
    weight /= np.linalg.norm(weight, axis=0)
    x[:, 7] += value
    weight[:, 7] *= norm
    result = ops.linear(upload(x, ttnn.float32), ops.prepare_weight(weight, precision="block", device=device))
    assert_close(download(result), x.astype(np.float64) @ weight.T, TOLERANCES[bound])


@pytest.mark.parametrize("skips_whole", [False, True])
def test_a_balanced_weight_takes_parts_and_skips(ttnn, device, upload, download, skips_whole):
    x, weight = uneven_problem("all")
    place = {"memory_config": ttnn.L1_MEMORY_CONFIG, "pad_value": np.nan}
    parts = [upload(x[:, :40], ttnn.float32, **place), upload(x[:, 40:], ttnn.bfloat16, **place)]
    added = x[::-1] * (skips_whole | (np.arange(96) < 40))
    skip = upload(added, ttnn.float32) if skips_whole else [upload(added[:, :40], ttnn.float32), None]
    result = ops.linear(parts, ops.prepare_weight(weight, weight[:, 0], "block", device=device), skip)
    assert result.memory_config() == ttnn.L1_MEMORY_CONFIG
    stored = np.hstack([download(part) for part in parts]).astype(np.float64) + added
    assert_close(download(result), stored @ weight.T + weight[:, 0], TOLERANCES["block"])


def test_an_operand_that_is_split_already_cannot_be_balanced(ttnn, device, upload, download):
    x, weight = uneven_problem("one down")
    operand = ops.split_operand(upload(x, ttnn.float32), precision="block")
    with pytest.warns(UserWarning, match="columns differ much in size"):
        result = ops.linear(operand, ops.prepare_weight(weight, precision="block", device=device))
    assert_close(download(result), x.astype(np.float64) @ weight.T, 1.5e-2)


@pytest.mark.parametrize(("size", "groups"), [(1, 1), (3, 2)])
def test_an_fp32_convolution_is_balanced_too(ttnn, upload, download, torch, size, groups):
    random, factors = np.random.default_rng(0), channel_factors("all", 40)
    x = (random.standard_normal((1, 40, 9, 9)) * factors[:, None, None]).astype(np.float32)
    weight = random.standard_normal((groups, 16, 40 // groups, size, size)) / factors.reshape(groups, 1, -1, 1, 1)
    weight = np.concatenate(weight).astype(np.float32)
    expected = torch.conv2d(torch.tensor(x).double(), torch.tensor(weight).double(), groups=groups).numpy()
    assert_close(download(ops.conv2d(upload(x, ttnn.float32), weight, groups=groups)), expected, TOLERANCES["block"])


@pytest.mark.parametrize("precision", TOLERANCES)
def test_where_terms_cancel_the_bound_is_relative_to_them(ttnn, device, upload, download, precision):
    """Inputs of mean 10 and rows of mean 0 give results a tenth the size of their terms."""
    x, weight = np.random.default_rng(0).standard_normal((2, 128, 256), np.float32)
    weight -= weight.mean(axis=1, keepdims=True)
    x = upload(x + 10, getattr(ttnn, INPUT_DTYPES[precision]))
    result = ops.linear(x, ops.prepare_weight(weight, precision=precision, device=device))
    stored = download(x).astype(np.float64)
    expected = stored @ weight.T
    cancellation = np.sqrt(np.mean(stored**2 @ weight.T**2) / np.mean(expected**2))
    assert 9 < cancellation < 11
    assert_close(download(result), expected, cancellation * TOLERANCES[precision])


def test_the_hilo_operand_has_the_documented_layout(ttnn, upload, download):
    random = np.random.default_rng(0)
    wide = upload(random.standard_normal((70, 40)), ttnn.float32, pad_value=np.nan)
    narrow = upload(random.standard_normal((70, 32)), ttnn.bfloat16)
    operand = download(ops.split_operand([wide, narrow]).tensor)

    def to_bf16(values):
        return ((values.view(np.uint32) + 0x8000) & 0xFFFF0000).view(np.float32)

    x = np.pad(download(wide), [(0, 0), (0, 24)])
    high = to_bf16(x)
    ones = np.tile(np.arange(32) < 3, (70, 1))
    expected = np.hstack([high, high, to_bf16(x - high), download(narrow), download(narrow), ones])
    np.testing.assert_array_equal(operand, expected)


@pytest.mark.parametrize(
    ("weight", "bias", "options", "message"),
    [
        (np.ones(8), None, {}, r"2 axes, but its shape is \[8\]"),
        (np.ones((0, 8)), None, {}, r"1 to 1048576 rows and columns, but its shape is \[0, 8\]"),
        (np.ones((4, 8)), np.ones(8), {}, r"bias must have shape \[4\], but has \[8\]"),
        (np.full((4, 8), np.nan), None, {}, "weight must be finite, but element 0 is nan"),
        (np.ones((4, 8)), None, {"precision": "fp64"}, "hilo or block, but is 'fp64'"),
        (np.ones((4, 8)), None, {"part_widths": [3, 3]}, r"add up to the weight's 8 columns, but are \[3, 3\]"),
    ],
)
def test_bad_weights_are_refused(device, weight, bias, options, message):
    with pytest.raises(InvalidInput, match=message):
        ops.prepare_weight(weight, bias, device=device, **options)


def test_bad_inputs_are_refused(ttnn, device, upload, leave_l1):
    weight = ops.prepare_weight(np.ones((32, 64)), device=device)
    block = ops.prepare_weight(np.ones((32, 64)), precision="block", device=device)
    x, half = (upload(np.ones((8, width)), ttnn.bfloat16) for width in (64, 32))

    def refused(message, *arguments, **options):
        with pytest.raises(InvalidInput, match=message):
            ops.linear(*arguments, **options)

    refused(r"linear: x must be 64 wide in all, as the weight is \[32, 64\], but is 32 wide", half, weight)
    refused("linear: x must be tiled", upload(np.ones((8, 64)), ttnn.bfloat16, ttnn.ROW_MAJOR_LAYOUT), weight)
    refused("linear: x must be Float16_b or .* but is UInt32", upload(np.ones((8, 64), np.uint32), ttnn.uint32), weight)
    refused(r"part 1 of x must have shape \[8, 32\], but has \[9, 32\]", [half, upload(np.ones((9, 32)))], weight)
    refused(r"skip must have shape \[8, 64\], but has \[8, 32\]", x, weight, half)
    refused("list of skips must have 2 entries as x has, but has 1", [half, half], weight, [half])
    refused("1 to 8 parts, but has 9", [half] * 9, weight)
    refused("activation must be relu, .* but is 'swish'", x, weight, activation="swish")
    refused("a Bfp8_b input needs a bf16 or bfp8 weight", upload(np.ones((8, 64)), ttnn.bfloat8_b), block)
    refused("block sets its own fidelity", x, block, math_fidelity=ttnn.MathFidelity.HiFi4)
    refused("split for hilo, but the weight is for block", ops.split_operand(x), block)
    leave_l1(8)
    refused("linear: the problem is too large", x, weight)


def test_a_weight_on_another_device_is_refused(ttnn, open_device, upload):
    weight = ops.prepare_weight(np.ones((32, 32)), device=open_device())
    with pytest.raises(InvalidInput, match="linear: all tensors must be on one device"):
        ops.linear(upload(np.ones((32, 32)), ttnn.bfloat16), weight)
