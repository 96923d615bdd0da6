"""Instruction macros and SFPI, against ttsim and the vendor's compiler, and against the manual where ttsim has gaps."""

import numpy as np
import pytest
import sfpu_code_cases as cases
from compute_rig import bits_of
from sfpu_code_cases import KERNELS, MARK, code

from tilefuse.profiling import timed

SIGN = np.uint32(1 << 31)
A, B, C, X, Y, SMALL, _ = cases.inputs()
#: A product with two uses, of which the first is a sum. The emulator fuses that, unlike the vendor's compiler.
FUSED_OTHERWISE = {"sqrt"}


@pytest.fixture(scope="module")
def recorded():
    with np.load(cases.RECORDING) as file:
        return dict(zip(file["names"], zip(file["results"], file["cycles"], strict=True), strict=True))


def differences(ours, expected):
    return [f"lane {i}: {ours[i]:#x}, not {expected[i]:#x}" for i in np.flatnonzero(ours != expected)[:4]]


def run_timed(rig, kernel, case):
    with timed(rig.device) as timeline:
        result = cases.run(rig, kernel, case)
    return result, timeline.repeats[0].program.work.sfpu_cycles


@pytest.mark.parametrize("group", KERNELS)
def test_bits_and_cycles_are_those_of_the_vendors_tools(request, rig, recorded, group):
    if group == "routines":
        request.getfixturevalue("upstream_root")
    wrong, slow = {}, {}
    for case in KERNELS[group].cases:
        expected, listed = recorded[f"{group}: {case}"]
        result, cycles = run_timed(rig, KERNELS[group], case)
        if case in FUSED_OTHERWISE:
            np.testing.assert_array_max_ulp(result.view(np.float32), expected.view(np.float32), maxulp=1)
        elif found := differences(result, expected):
            wrong[case] = found
        listed = cases.VECTORS * listed + cases.LAUNCH_CYCLES
        # The shortest cases may be off by one instruction. A seed's wait is outside the listing.
        if abs(cycles - listed) > max(0.15 * listed, cases.VECTORS) and case != "random bits":
            slow[case] = (cycles, listed)
    assert wrong == {}
    assert slow == {}


def floats(bits):
    return bits.view(np.float32).astype(np.float64)


def rounded(bits, dropped, half):
    size = bits & ~SIGN
    result = (bits + np.uint32(half)) >> dropped << dropped
    return np.where(size < 0x800000, 0, np.where(size >= 0x7F800000, bits & 0xFF800000, result))


def descaled(shifts):
    size = np.minimum(np.floor((A & ~SIGN) / 2.0**shifts + 0.5), 127).astype(np.uint32)
    return size | np.where(size > 0, A & SIGN, 0)


def line(bounds, slopes, intercepts):
    size = np.abs(floats(X))
    piece = np.searchsorted(bounds, size, side="right")
    return bits_of(np.take(slopes, piece) * size + np.take(intercepts, piece))


def marked(lanes):
    return np.where(lanes, 7, A)


def rows(face):
    """By pair of vectors, row of lanes, lane in the row, and vector of the pair."""
    return face.reshape(4, 4, 8, 2)


def table(*words):
    loads = zip([0, 1, 2, 4, 5, 6], words, strict=False)
    return "; ".join(f"SFPLOADI {i} 2 {word & 0xFFFF}; SFPLOADI {i} 8 {word >> 16}" for i, word in loads)


def halves(*pairs):
    return [int(np.array(pair, np.float16).view(np.uint32)[0]) for pair in pairs]


NEGATIVE_B, NEGATIVE_C = B >= SIGN, C >= SIGN
#: B's sign on the stack, and C's in the flags.
TWO_FLAGS = "SFPSETCC 0 1 0 0; SFPPUSHC 0 0 0 0; SFPENCC 0 0 0 0; SFPSETCC 0 2 0 0"
POWERS, STEPS = [2, 0.5, 4, 0.25, 1, 8], [1, 2, 3, 4, 5, 6]
UPPER_X = X & 0x7FFF0000
#: ttsim refuses these modes. The manual's models of them, restated.
BY_THE_MANUAL = {
    "SFP_STOCH_RND 0 0 0 0 0 0": rounded(A, 13, 0x1000),
    "SFP_STOCH_RND 2 0 0 0 0 1": rounded(A, 16, 0),
    "SFP_STOCH_RND 0 24 0 0 0 13": descaled(24),
    "SFP_STOCH_RND 0 0 5 0 0 5": descaled(SMALL % 32),
    "SFPCAST 5 0 2": np.abs(SMALL.view(np.int32)),
    "SFPSHFT2 0 0 0 0": B,
    "SFPSHFT2 0 0 0 1; SFPMOV 0 3 0 0": np.pad(rows(A)[:, 1:], ((0, 0), (0, 1), (0, 0), (0, 0))).ravel(),
    "SFPSHFT2 0 4 0 2; SFPNOP; SFPMOV 0 3 0 0": np.roll(rows(Y), 1, axis=2).ravel(),
    "SFPSHFT2 0xFF1 0 0 6": B >> 15,
    "SFPSETMAN 0xABC 0 0 1": A & 0xFF800000 | 0xABC << 11,
    "SFPLOADI 7 2 4; SFPMAD 0 10 9 0 4": Y,
    "SFPLOADI 7 2 0; SFPMAD 4 10 9 5 8": Y,
    "SFPSWAP 0 3 4 6; SFPNOP; SFPMOV 0 4 0 0": bits_of(
        np.where(
            np.arange(cases.LANES) // 16 % 4 == 1, np.minimum(floats(X), floats(Y)), np.maximum(floats(X), floats(Y))
        )
    ),
    "SFPCONFIG 12 15 1; SFPLOAD 1 4 7 0; SFPCONFIG 0 15 1; SFPMOV 0 5 0 0": np.arange(cases.LANES),
    "SFPMOV 0 5 0 0; SFPCONFIG 0 12 0; SFPMOV 0 12 0 0": np.repeat(rows(SMALL)[:, :1], 4, axis=1).ravel(),
    "SFPARECIP 0 3 0 2": X & (SIGN | 0xFFFF)
    | np.where(UPPER_X >= 0x40000000, 0x40800000, bits_of(np.exp(floats(UPPER_X))) & 0xFFFF0000)
    | np.where((UPPER_X > 0) & (UPPER_X < 0x3C800000), 0x10000, 0),
    "SFPLOADI 0 0 0x4000; SFPARECIP 1 0 0 1": np.where(NEGATIVE_B, 0x3EFF0000, 0x40000000),
    f"{table(0x1000, 0x2010, 0x00FF)}; SFPLUT 0 0 0": line([1, 2], [0.5, 0.25, 1], [1, 0.5, 0]),
    f"{table(*map(int, bits_of(POWERS[:3] + STEPS[:3])))}; SFPLUTFP32 0 4": line([1, 2], POWERS, STEPS) | X & SIGN,
    f"{table(*halves(*zip(STEPS[:3], POWERS, strict=False)))}; SFPLOADI 7 2 0; SFPLUTFP32 0 10": line(
        [1, 2], POWERS, STEPS
    ),
    f"{table(*halves(*np.reshape(POWERS + STEPS, (6, 2))))}; SFPLUTFP32 0 3": line([0.5, 1, 1.5, 2, 4], POWERS, STEPS),
    "SETRWC 0 8 0 0 0 0; INCRWC 0 4 0 0; SFPLOAD 0 4 7 60; SETRWC 0 4 0 0 0 4": B,
    f"SFPGT 0 3 9 1; {MARK}": marked(X >= SIGN),
    f"SFPSETCC 0 1 0 0; SFPPUSHC 0 0 0 0; SFPGT 0 3 9 6; SFPPOPC 0 0 0 0; {MARK}": marked(NEGATIVE_B | (X >= SIGN)),
    f"SFPLZ 0 1 2 10; {MARK}": marked(B == 0),
    f"SFPSETCC 0 0 0 8; {MARK}": A,
    f"{TWO_FLAGS}; SFPPOPC 0 0 0 5; {MARK}; SFPPOPC 0 0 0 0": marked(NEGATIVE_C & ~NEGATIVE_B),
    f"{TWO_FLAGS}; SFPPOPC 0 0 0 11; {MARK}; SFPPOPC 0 0 0 0": marked(NEGATIVE_C != NEGATIVE_B),
    f"{TWO_FLAGS}; SFPPUSHC 0 0 0 6; SFPPOPC 0 0 0 0; {MARK}": marked(NEGATIVE_B | ~NEGATIVE_C),
}
#: A quarter rounds up about a quarter of the time: by an SFP_STOCH_RND to an integer, and by an SFPCAST of 2^25 + 1.
BY_CHANCE = {
    "SFPLOADI 0 0 0x4010; SFP_STOCH_RND 1 0 0 0 0 6": 2,
    "SFPLOADI 0 2 1; SFPLOADI 0 8 0x200; SFPCAST 0 0 1": 0x4C000000,
}
MANUAL_KERNEL = cases.instruction_kernel(
    {text: ("init_prng_seed(5);", code(text)) for text in BY_THE_MANUAL | BY_CHANCE}
)


def test_modes_that_ttsim_lacks(rig):
    found = {text: differences(cases.run(rig, MANUAL_KERNEL, text), bits) for text, bits in BY_THE_MANUAL.items()}
    assert {text: lanes for text, lanes in found.items() if lanes} == {}


@pytest.mark.parametrize("text", BY_CHANCE)
def test_stochastic_rounding(rig, text):
    ups = cases.run(rig, MANUAL_KERNEL, text) - np.uint32(BY_CHANCE[text])
    assert set(ups) == {0, 1}
    assert 0.1 < ups.mean() < 0.4
