"""A replayed stretch takes a short cut in the emulator. It must do what the same instructions do one by one."""

import numpy as np
import pytest
from compute_rig import FIRST_OUTPUT, Kernel, bits_of

from tilefuse.profiling import timed

STEPS, PAIRS = 22, 16
CONSTANTS = [8, 9, 10, 11, 15]


def random_stretch(seed):
    """From two vectors of DEST back to them. Every register is written before it is read."""
    random = np.random.default_rng(seed)
    words, written = ["SFPLOAD(0, 0, 7, 0)", "SFPLOAD(1, 0, 7, 2)"], [0, 1]
    for _ in range(STEPS):
        a, b, c = random.choice(written * 3 + CONSTANTS[:3], 3)
        old, new = random.choice(written), random.integers(4)
        choices = [
            (f"SFPMAD({a}, {b}, {c}, {new}, {random.integers(2)})", new),
            (f"SFPMUL({a}, {b}, 9, {new}, 0)", new),
            (f"SFPSWAP(0, {random.choice(written + CONSTANTS)}, {random.choice(written + CONSTANTS[:4])}, 1)", old),
            (f"SFPSHFT({random.integers(3)}, 0, {old}, 1)", old),
            (f"SFPSETEXP({random.integers(120, 130)}, {c}, {new}, 1)", new),
            (f"SFPSETEXP(0, {c}, {old}, 2)", old),
            (f"SFPIADD(0, {c}, {old}, 6)", old),
            (f"SFPABS(0, {c}, {new}, 1)", new),
        ]
        word, target = choices[random.integers(len(choices))]
        words.append(word)
        written = sorted({*written, int(target)})
    return [*words, "SFPSTORE(0, 0, 7, 0)", "SFPSTORE(1, 0, 6, 2)"]


def on_pack_thread(code):
    """It names no thread but in calls of the SFPU's launchers, so the kernel is compiled once for all three."""
    return f"""init_sfpu(0, {FIRST_OUTPUT}); tile_regs_acquire(); copy_tile(0, 0, 0); tile_regs_commit();
    tile_regs_wait(); PACK((_llk_math_eltwise_unary_sfpu_params_([] {{
        addr_mod_t{{.dest = {{.incr = 4}}}}.set(ADDR_MOD_6); {code} }}, 0, VectorMode::None)));
    PACK(TTI_STALLWAIT(p_stall::STALL_PACK, p_stall::WAIT_SFPU)); pack_tile(0, {FIRST_OUTPUT}); tile_regs_release();"""


def cases_of(seed):
    words = random_stretch(seed)
    issue, repeat = "".join(f"TTI_{word};" for word in words), f"for (int pair = 0; pair < {PAIRS}; ++pair)"
    replay = f"lltt::record(0, {len(words)}); {issue} {repeat} lltt::replay(0, {len(words)});"
    return {f"{seed} issued": on_pack_thread(f"{repeat} {{ {issue} }}"), f"{seed} replayed": on_pack_thread(replay)}


SEEDS = range(12)
KERNEL = Kernel(
    ["api/compute/compute_kernel_api.h", "api/compute/eltwise_unary/eltwise_unary.h"],
    {0: "Float32", FIRST_OUTPUT: "Float32"},
    {name: code for seed in SEEDS for name, code in cases_of(seed).items()},
    config={"fp32_dest_acc_en": True},
    to_dest=(0,),
)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_replay_gives_the_bits_and_the_cycles_of_its_instructions(rig, seed):
    x = np.random.default_rng(seed).standard_normal((1, 32, 32), np.float32)
    x[0, 20, :5] = np.nan, -np.nan, np.inf, -0.0, 1e-40
    results, cycles = [], []
    for case in cases_of(seed):
        with timed(rig.device) as timeline:
            results.append(bits_of(rig.run(KERNEL, case, {0: x}, FIRST_OUTPUT)[0]))
        cycles.append(timeline.programs[0].work.sfpu_cycles)
    assert (results[0] != bits_of(x[0])).any()
    np.testing.assert_array_equal(*results)
    # Recording takes a cycle for each instruction.
    assert cycles[1] == cycles[0] + STEPS + 4
