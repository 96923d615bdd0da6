"""Which init each call needs, as the engine's events say it and the checker reports it."""

import pytest
from compute_rig import Kernel, Rig, in_dest

from tilefuse import ttnn
from tilefuse.checking import Checking
from tilefuse.session import Session, is_error

HEADERS = """
    bcast compute_kernel_api eltwise_binary eltwise_binary_sfpu eltwise_unary/eltwise_unary eltwise_unary/exp
    eltwise_unary/recip matmul pack_untilize reduce sfpu_binary_bcast tilize transpose
"""
ROW_SUM = "<PoolType::SUM, ReduceDim::REDUCE_ROW>"
REDUCTION = f"reduce_init{ROW_SUM}(0, 0, 16); reduce_tile{ROW_SUM}(0, 0, 0, 0, 0);"
NARROW_EXP = "exp_tile<false, false, InputClamping::None, 8, false>(0);"

# Each follows a start-up and a copy's init. The value is what the finding says is needed and is live.
CASES = {
    in_dest("exp_tile_init(); copy_tile(0, 0, 0); exp_tile(0);"): None,
    in_dest("exp_tile_init(); add_init(0, 0); add_tiles(0, 0, 0, 0, 0); exp_tile(0);"): None,
    in_dest("matmul_init(0, 0); matmul_block(0, 0, 0, 0, 0, 0, 3, 1, 2);"): None,
    in_dest(REDUCTION + "recip_tile_init(); recip_tile(0);"): None,
    in_dest(REDUCTION + "reduce_uninit(); copy_init(0); copy_tile(0, 0, 0);"): None,
    "llk_pack_reduce_mask_config<ReduceDim::REDUCE_ROW>(16);" + in_dest("copy_tile(0, 0, 0);"): None,
    in_dest("add_binary_tile(0, 1, 0);"): ("add", "none"),
    in_dest("exp_tile_init(); recip_tile_init(); exp_tile(0);"): ("exp", "reciprocal"),
    in_dest("exp_tile_init(); exp_tile<true>(0);"): ("exp (approximate)", "exp"),
    in_dest("exp_tile_init();" + NARROW_EXP): ("exp (for a 16-bit DEST)", "exp"),
    in_dest("sfpu_bcast_row_init(); sfpu_mul_bcast_col(0, 1);"): (
        "add with column broadcast",
        "add with row broadcast",
    ),
    in_dest("exp_tile_init(); sfpu_reduce<PoolType::MAX, DataFormat::Float32>(0);"): ("reduction by max", "exp"),
    in_dest("transpose_tile(0, 0, 0);"): ("transpose", "copy"),
    in_dest("add_init(0, 0); sub_tiles(0, 0, 0, 0, 0);"): ("subtract", "add"),
    in_dest("mul_init(0, 0); mul_tiles_bcast_rows(0, 0, 0, 0, 0);"): ("multiply with row broadcast", "multiply"),
    in_dest("add_init(0, 0); add_reuse_dest_tiles<EltwiseBinaryReuseDestType::DEST_TO_SRCB>(0, 0, 0);"): (
        "add with DEST reused as SrcB",
        "add",
    ),
    in_dest("matmul_init(0, 0); matmul_block(0, 0, 0, 0, 0, 0, 1, 3, 2);"): (
        "matmul with rt_dim > ct_dim and kt_dim 2",
        "matmul",
    ),
    in_dest(f"reduce_tile{ROW_SUM}(0, 0, 0, 0, 0);"): ("sum of each row", "copy"),
    in_dest(REDUCTION + "copy_init(0); copy_tile(0, 0, 0);"): (
        "plain packing",
        "plain packing under a reduction's edge mask",
    ),
    "tilize_init(0, 1, 16); copy_init(0);" + in_dest("copy_tile(0, 0, 0);"): ("plain packing", "tilize"),
    "pack_untilize_init<1>(0, 16);" + in_dest("copy_tile(0, 0, 0);"): ("plain packing", "untilize"),
}
# These work on another call's init, which is a note and no error.
BORROWING_CASES = {
    in_dest("copy_tile(0, 0, 0); exp_tile_init(); add_binary_tile_init(); exp_tile(0);"): ("exp", "add"),
    in_dest("copy_tile(0, 0, 0); exp_tile_init(); add_binary_tile(0, 0, 0);"): ("add", "exp"),
}
CASES |= BORROWING_CASES
KERNEL = Kernel(
    [f"api/compute/{name}.h" for name in HEADERS.split()],
    {0: "Float16_b", 16: "Float16_b"},
    {code: "init_sfpu(0, 16);" + code for code in CASES},
    {"fp32_dest_acc_en": True},
)


@pytest.mark.parametrize("code", CASES, ids=range(len(CASES)))
def test_a_call_is_held_to_the_init_that_it_needs(download, code):
    checking = Checking()
    emulator = Session().open_emulator()
    checking.watch(emulator)
    Rig(ttnn, ttnn.MeshDevice(emulator), download).run(KERNEL, code, {}, 16)
    # Some cases leave slots of DEST unwritten, which is not the point here.
    findings = [finding for finding in checking.take_findings() if finding.kind != "never-written-data"]
    assert all(is_error(finding) == (code not in BORROWING_CASES) for finding in findings)
    messages = [finding.message.partition("needs the init for: ")[2] for finding in findings]
    assert messages == (["{}; the live init is: {}".format(*CASES[code])] if CASES[code] else [])
