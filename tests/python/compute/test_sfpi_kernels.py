"""SFPU code in whole kernels: its launchers, earlier spellings and faults, and what the profiler sees."""

import numpy as np
import pytest
from compute_rig import FIRST_OUTPUT, Kernel, bits_of, in_dest, truncated

import tilefuse
from tilefuse.profiling import timed
from tilefuse.profiling.table import print_profile

HEADERS = [
    "compute_kernel_api.h",
    "compute_kernel_api/eltwise_unary/eltwise_unary.h",
    "api/compute/eltwise_unary/recip.h",
]
#: It includes nothing for SFPI, as upstream's API headers bring that along.
CODE = """
#if defined(TRISC_MATH) || defined(TRISC_PACK)
#define FACE(...) for (int i = 0; i < 8; ++i) { __VA_ARGS__; dst_reg++; }
void add_scalar(float amount) { FACE(dst_reg[0] = dst_reg[0] + amount) }
void subtract(uint a, uint b, uint result) { FACE(dst_reg[32 * result] = dst_reg[32 * a] - dst_reg[32 * b]) }
void subtract_by_offset(uint offset) { FACE(dst_reg[0] = dst_reg[0] - dst_reg[32 * offset]) }
void choose(uint a, uint b, uint c, uint result) {
    FACE(vFloat r = dst_reg[32 * c]; v_if(dst_reg[32 * a] < vConst0) { r = dst_reg[32 * b]; } v_endif;
         dst_reg[32 * result] = r)
}
void earlier_names() {
    FACE(vFloat x = dst_reg[0]; vFloat y = dst_reg[32]; vec_min_max(x, y); vInt exponent = exexp_nodebias(y) - 127;
         vInt is_negative = exponent < 0;
         v_if(is_negative) { exponent = setsgn(~exponent + 1, 1); } v_endif;
         x = setsgn(x, y) * s2vFloat16b(0.5f) * s2vFloat16(0x4400, s2vFloat16::fp16a) + int32_to_float(exponent, 0);
         dst_reg[0] = reinterpret<vFloat>(float_to_fp16b(x, 0)))
}
// The first vector outlives thousands of others.
void long_sum() {
    vFloat first = dst_reg[0], sum = 0;
    for (int i = 0; i < 2000; ++i) { sum = sum * 0.5f + vFloat(dst_reg[32]); }
    dst_reg[0] = first;
    dst_reg[1] = sum;
}
void nest(int depth) { v_if(vFloat(dst_reg[0]) > 1.0f) { if (depth > 1) nest(depth - 1); } v_endif; }
#endif
"""
X, Y, Z = truncated(np.random.default_rng(3).uniform(-4, 4, (3, 32, 32)))
ROW, COLUMN = np.indices((32, 32))
COPY = "copy_tile(0, 0, 0); copy_tile(0, 1, 1); copy_tile(0, 2, 2);"
UNARY, BINARY = "_llk_math_eltwise_unary_sfpu_params_", "_llk_math_eltwise_binary_sfpu_params_"
LARGER = np.maximum(X, Y)
FIRST_ROWS = (ROW < 4) & (COLUMN < 16)
RESULTS = {
    f"{UNARY}(add_scalar, 0, VectorMode::RC, 1.5f)": X + 1.5,
    f"{UNARY}<false>(add_scalar, 0, (int)VectorMode::R, 1.5f)": X + 1.5 * (ROW < 16),
    f"{UNARY}(add_scalar, 0, VectorMode::C, 1.5f)": X + 1.5 * (COLUMN < 16),
    f"{BINARY}(subtract, 2, 1, 0)": Z - Y,
    f"{BINARY}<false>(subtract_by_offset, 0, 2, VectorMode::RC)": X - Z,
    "_llk_math_eltwise_ternary_sfpu_params_(choose, 2, 0, 1, 0)": np.where(Z < 0, X, Y),
    f"{UNARY}(earlier_names, 0)": (
        bits_of(np.copysign(np.minimum(X, Y), LARGER) * 2 + np.floor(np.log2(np.abs(LARGER)))) + 0x8000
    ).view(np.float32),
    f"{UNARY}(long_sum, 0, VectorMode::None)": np.where(FIRST_ROWS & (COLUMN % 2 == 1), 2 * np.roll(Y, 1, axis=1), X),
    # With no launcher, addresses count from the slot of the last call, and wrap round.
    "dst_reg[-64] = vFloat(dst_reg[0])": np.where(FIRST_ROWS & (COLUMN % 2 == 0), Z, X),
    # 16 bits that pass through as an integer are the same float again.
    "math::set_dst_write_addr<DstTileLayout::Default, DstTileShape::Tile32x32>(0); TTI_SFPLOAD(0, 6, 7, 64);"
    "TTI_SFPSTORE(0, 6, 7, 0)": np.where(FIRST_ROWS & (COLUMN % 2 == 0), Y, X),
}
FAULTS = {
    "TTI_SFPLOADMACRO(0, 0, 7, 0)": ("unsupported", "SFPLOADMACRO is not emulated"),
    "TTI_ZEROACC(p_zeroacc::CLR_ALL, 0, 0, 0, 0)": ("unsupported", "ZEROACC is not emulated"),
    "TTI_INSN(0x26000000)": ("unsupported", "Tensix instruction 0x26000000 is not emulated"),
    "TTI_SFPCONFIG(0x1000, 15, 1)": ("unsupported", "lane configuration 0x1000"),
    "TTI_SFPLOADI(0, 3, 0)": ("unsupported", "undefined mode"),
    "vInt words = dst_reg[0]": ("unsupported", "a 32-bit SFPLOAD in a 16-bit DEST"),
    "lltt::record(0, 2); vFloat x = dst_reg[0]": ("unsupported", "recording anything but"),
    f"{UNARY}(add_scalar, 8, VectorMode::RC, 1.0f)": ("dest-overflow", "SFPLOAD uses DEST slot 8"),
    "dst_reg[0] = vConstFloatPrgm1": ("sfpu-misuse", "programmable constant 1"),
    "TTI_SFPLOAD(0, 0, ADDR_MOD_3, 0)": ("sfpu-misuse", "ADDR_MOD_3"),
    "lltt::replay(4, 1)": ("sfpu-misuse", "place 4"),
    "TTI_SFPPOPC(0, 0, 0, 0)": ("sfpu-misuse", "is empty"),
    "nest(10)": ("sfpu-misuse", "overflows"),
    "dst_reg[0] = *reinterpret_cast<vFloat*>(get_arg_addr(0))": ("sfpu-misuse", "holds no vector"),
}
START = f"init_sfpu(0, {FIRST_OUTPUT});"
ON_PACK = f"""tile_regs_acquire(); {COPY} tile_regs_commit(); tile_regs_wait();
    PACK({UNARY}(add_scalar, 1, VectorMode::RC, 2.0f));"""
STALL = "PACK(TTI_STALLWAIT(p_stall::STALL_PACK, p_stall::WAIT_SFPU));"
PACK = f"pack_tile(1, {FIRST_OUTPUT}); tile_regs_release();"
OTHERS = {
    "on the pack thread": f"{ON_PACK} {STALL} {PACK}",
    "a constant of an init": in_dest(
        f"{COPY} recip_tile_init(); MATH({UNARY}([] {{ FACE(dst_reg[0] = vConstFloatPrgm0) }}, 0));"
    ),
    "a known function": in_dest(f"{COPY} tanh_tile_init(); tanh_tile(0);"),
    "a rare function": in_dest(f"{COPY} atan_tile_init(); atan_tile(0);"),
}
KERNEL = Kernel(
    [*HEADERS, "api/compute/eltwise_unary/trigonometry.h"],
    {0: "Float16_b", FIRST_OUTPUT: "Float16_b"},
    {call: START + in_dest(f"{COPY} MATH({call};)") for call in RESULTS | FAULTS}
    | {name: START + body for name, body in OTHERS.items()},
    preamble=CODE,
)


def run(rig, case):
    return rig.run(KERNEL, case, {0: np.stack([X, Y, Z])}, FIRST_OUTPUT)[0]


@pytest.mark.parametrize("call", RESULTS)
def test_launchers_and_spellings(rig, call):
    np.testing.assert_array_equal(run(rig, call), truncated(RESULTS[call]))


def test_the_pack_thread_works_in_its_own_half(rig):
    np.testing.assert_array_equal(run(rig, "on the pack thread"), truncated(Y + 2))


def test_a_reciprocals_init_leaves_its_constant(rig):
    np.testing.assert_array_equal(run(rig, "a constant of an init"), np.full((32, 32), 2))


@pytest.mark.parametrize("call", FAULTS)
def test_faults_name_their_cause(rig, call):
    kind, words = FAULTS[call]
    with pytest.raises(tilefuse.KernelFault, match=words) as raised:
        run(rig, call)
    assert raised.value.finding.kind == kind


@pytest.mark.parametrize(("case", "guessed"), [("a known function", []), ("a rare function", ["atan"])])
def test_a_guessed_cost_is_flagged(rig, capsys, case, guessed):
    with timed(rig.device) as timeline:
        run(rig, case)
    assert timeline.repeats[0].program.guessed_routines == guessed
    print_profile(timeline)
    assert ("is guessed: atan" in capsys.readouterr().out) == bool(guessed)


def test_only_the_chips_instructions_take_time(rig):
    def cycles(case):
        with timed(rig.device) as timeline:
            run(rig, case)
        return timeline.repeats[0].program.cycles

    # Each turn loads a constant and a vector, and has one multiply-add.
    longer = cycles(f"{UNARY}(long_sum, 0, VectorMode::None)") - cycles("dst_reg[-64] = vFloat(dst_reg[0])")
    assert longer == pytest.approx(2000 * 3, rel=0.02)
