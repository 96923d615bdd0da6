"""The checker follows a kernel's own SFPU code."""

import pytest
from check_rig import Rig, Scenario

RUN = "_llk_math_eltwise_unary_sfpu_params_"
#: Fills a page but for its last 16 elements, which are lanes 24 to 31 of the tile's last two vectors.
PARTLY_FILLED = """
    cb_reserve_back(IN, 1); noc_async_read(input.get_noc_addr(0), get_write_ptr(IN), TILE - 32);
    noc_async_read_barrier(); cb_push_back(IN, 1);"""
PADDING = "(vInt(vConstTileId) >= 48)"


def on_a_tile(name, kind, code, reader="feed(IN, 1);", says="", before_packing=""):
    """`code` runs for each vector `i` of the tile."""
    compute = f"""
        start(); cb_wait_front(IN, 1); tile_regs_acquire(); copy_tile(IN, 0, 0);
        MATH({RUN}([] {{ for (int i = 0; i < 32; ++i) {{ {code}; dst_reg++; }} }}, 0, VectorMode::None));
        cb_pop_front(IN, 1); {before_packing} emit(OUT);"""
    return Scenario(name, kind, reader=reader, compute=compute, writer="drain(OUT, 1);", says=says)


def with_padding(name, code):
    return on_a_tile(name, "never-written-data", code, PARTLY_FILLED, "circular buffer 0")


CLEAR = f"v_if({PADDING}) {{ x = 0.0f; }} v_endif"
FAULTS = [
    on_a_tile("wrong_slot", "never-written-data", "dst_reg[0] = dst_reg[broken ? 32 : 0] + 1.0f", says="slot of DEST"),
    with_padding("not_masked", f"vFloat x = dst_reg[0] * 2.0f; if (!broken) {{ {CLEAR}; }} dst_reg[0] = x"),
    with_padding(
        "moved_to_other_lanes",
        f"""vFloat x = dst_reg[0], a = 0.0f, b = a, c = a; if (broken) subvec_transp(x, a, b, c);
        x += a + b + c; {CLEAR}; dst_reg[0] = x""",
    ),
    with_padding(
        "decides_a_condition",
        f"""vFloat x = dst_reg[0], r = 1.0f; if (!broken) {{ {CLEAR}; }}
        v_if(x > 1.0f) {{ r = 2.0f; }} v_endif; dst_reg[0] = r""",
    ),
    with_padding(
        "through_registers_and_another_slot",
        """TTI_SFPLOAD(0, 0, 7, 0); TTI_SFPSTORE(0, 0, 7, 64); TTI_SFPLOAD(1, 0, 7, 64);
        if (!broken) { TTI_SFPIADD(-48 & 0xFFF, 15, 2, 9); TTI_SFPLOADI(1, 0, 0); TTI_SFPENCC(0, 0, 0, 0); }
        TTI_SFPSTORE(1, 0, 7, 0)""",
    ),
    Scenario(
        "after_the_commit",
        "dest-protocol",
        compute=f"""
        start(); tile_regs_acquire(); if (broken) tile_regs_commit();
        MATH({RUN}([] {{ dst_reg[0] = 1.0f; }}, 0));
        if (!broken) tile_regs_commit();
        tile_regs_wait(); tile_regs_release();""",
    ),
    on_a_tile(
        "packed_too_soon",
        "missing-stall",
        "",
        before_packing=f"""tile_regs_commit(); tile_regs_wait(); PACK({RUN}([] {{ dst_reg[0] = 1.0f; }}, 0));
        if (!broken) {{ PACK(TTI_STALLWAIT(p_stall::STALL_PACK, p_stall::WAIT_SFPU)); }}
        cb_reserve_back(OUT, 1); pack_tile(0, OUT); tile_regs_release(); cb_push_back(OUT, 1); return;""",
    ),
    Scenario(
        "both_threads_at_once",
        "sfpu-race",
        compute=f"""
        start();
        for (int i = 0; i < 2; ++i) {{
            tile_regs_acquire(); if (broken) {{ MATH({RUN}([] {{ dst_reg[0] = 1.0f; }}, 0)); }} tile_regs_commit();
            tile_regs_wait(); PACK({RUN}([] {{ dst_reg[0] = 2.0f; }}, 0)); tile_regs_release();
        }}""",
    ),
]


@pytest.fixture(scope="module")
def rig():
    return Rig(FAULTS)


@pytest.mark.parametrize("fault", FAULTS, ids=str)
def test_a_fault_is_found_and_its_twin_is_silent(rig, fault):
    findings = rig.run(fault, broken=True)
    assert {finding.kind for finding in findings} == {fault.kind}, findings
    assert fault.says in findings[0].message
    assert [str(finding) for finding in rig.run(fault)] == []
