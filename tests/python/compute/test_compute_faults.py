"""What the engine refuses, and what it lets go wrong as the chip would."""

import numpy as np
import pytest
from compute_rig import Kernel, Rig, bits_of, from_faces, in_dest, to_faces, truncated

import tilefuse
from tilefuse import ttnn
from tilefuse.session import Session

HEADERS = ["eltwise_binary", "eltwise_binary_sfpu", "eltwise_unary/eltwise_unary", "matmul", "reduce", "tilize"]
FORMATS = {0: "Float16_b", 1: "Float32", 2: "Int32", 3: "Bfp8_b", 16: "Float32", 17: "Bfp8_b"}
START = "init_sfpu(0, 16);"
REFUSED = {
    "copy_tile(0, 0, 4);": ("dest-overflow", "copy_tile uses DEST slot 4, but there are only 4 with an fp32 DEST"),
    "pack_tile(4, 16);": ("dest-overflow", "pack_tile uses DEST slot 4"),
    "add_binary_tile(0, 7, 0);": ("dest-overflow", "add uses DEST slot 7"),
    "matmul_block(0, 0, 0, 0, 1, 0, 2, 2, 1);": ("dest-overflow", "matmul_block uses DEST slot 4"),
    "matmul_block(0, 0, 0, 0, 0, 0, 65536, 65536, 1);": ("dest-overflow", "slot 4294967295"),
    "copy_tile(0, 0, -1);": ("dest-overflow", "slot 4294967295"),
    "copy_tile(0, 1 << 21, 0);": ("bad-address", "the unpacker reads"),
    "matmul_block(0, 0, 0, 0, 0, 0, 1, 2, 1 << 21);": ("bad-address", "the unpacker reads"),
    "pack_tile<true>(0, 16, 1 << 20);": ("bad-address", "the packer writes"),
    "add_tiles(2, 2, 0, 0, 0);": ("unsupported", "add_tiles on the .* data of circular buffer 2"),
    "init_sfpu(3, 16); tilize_init(3, 1, 16); tilize_block(3, 1, 16);": ("unsupported", "row-major .* data"),
    "init_sfpu(0, 17); pack_reconfig_l1_acc(1); pack_tile(0, 17);": ("unsupported", "with L1 accumulation"),
    "reduce_init<PoolType::MIN, ReduceDim::REDUCE_ROW>(0, 0, 16);": ("unsupported", "minimum on the matrix unit"),
}
STALE = "copy_init(1);" + in_dest("copy_tile(1, 0, 0);")
KERNEL = Kernel(
    [f"api/compute/{name}.h" for name in HEADERS],
    FORMATS,
    {code: START + code for code in [*REFUSED, "copy_tile(9, 0, 0);", STALE]},
    {"fp32_dest_acc_en": True},
)
ONES = {1: np.ones((1, 32, 32))}


def unchecked_rig(download, **options):
    """In a session of its own, as these kernels are wrong on purpose."""
    return Rig(ttnn, ttnn.MeshDevice(Session().open_emulator(**options)), download)


@pytest.fixture
def rig(download):
    return unchecked_rig(download)


@pytest.mark.parametrize("code", REFUSED)
def test_refusal_names_the_cause_and_the_line(rig, code):
    kind, message = REFUSED[code]
    with pytest.raises(tilefuse.KernelFault, match=message) as raised:
        rig.run(KERNEL, code, {}, 16)
    finding = raised.value.finding
    assert finding.kind == kind
    assert code in KERNEL.source().splitlines()[finding.locations[0].line - 1]


def test_an_undeclared_buffer_is_named(rig):
    with pytest.raises(tilefuse.KernelFault, match="circular buffer 9"):
        rig.run(KERNEL, "copy_tile(9, 0, 0);", {}, 16)


def test_a_stale_format_reads_the_bytes_as_that_format(rig):
    values = np.random.default_rng(3).standard_normal((1, 32, 32), np.float32)
    values = (bits_of(truncated(values)) | 0x4000).view(np.float32)
    halves = to_faces(values).view(np.uint16).ravel()[:1024]
    expected = from_faces((halves.astype(np.uint32) << 16).view(np.float32))
    np.testing.assert_array_equal(rig.run(KERNEL, STALE, {1: values}, 16)[:1], expected)


def test_skipping_arithmetic_writes_nothing_and_still_refuses(download):
    rig = unchecked_rig(download, skip_tile_arithmetic=True)
    assert not rig.run(KERNEL, STALE, ONES, 16).any()
    with pytest.raises(tilefuse.KernelFault, match="DEST slot 4"):
        rig.run(KERNEL, "copy_tile(0, 0, 4);", {}, 16)
