import numpy as np
import pytest
import sfpu_cases as cases
from compute_rig import FIRST_OUTPUT, FORMATS, nearest_bf16, truncated


def each(table):
    return pytest.mark.parametrize("case", table, ids=[case.call for case in table])


def run(rig, kernel, case, operands):
    return rig.run(cases.KERNELS[kernel], case.call, {0: operands}, FIRST_OUTPUT)[0]


def floats(case):
    return np.float32(cases.ANY if case.operands is None else case.operands)


def assert_close(result, case, operands, tolerance):
    expected = case.expected(operands.astype(np.float64))
    np.testing.assert_allclose(result[case.compared], expected[case.compared], rtol=tolerance, atol=tolerance / 4)


@each(cases.FLOAT_CASES)
def test_floats_in_an_fp32_dest(rig, case):
    assert_close(run(rig, "Float32", case, floats(case)), case, floats(case), 2e-6)


@each([case for case in cases.FLOAT_CASES if case.operands is not cases.SPECIAL])
def test_floats_in_a_16_bit_dest(rig, case):
    operands = truncated(np.nan_to_num(floats(case), nan=1, posinf=np.inf, neginf=-np.inf))
    assert_close(run(rig, "Float16_b", case, operands), case, operands, 2**-7)


@pytest.mark.parametrize(
    ("format_name", "case"),
    [
        pytest.param(name, case, id=f"{name}-{case.call}")
        for name, table in cases.INTEGER_CASES.items()
        for case in table
    ]
    + [pytest.param("UInt32", case, id=case.call) for case in cases.BIT_CASES],
)
def test_integers_are_exact(rig, format_name, case):
    element = FORMATS[format_name].element
    operands = (cases.WORDS if case.operands is None else case.operands).astype(element)
    expected = case.expected(operands.astype(np.int64)).astype(np.int64).astype(element)
    np.testing.assert_array_equal(run(rig, format_name, case, operands)[case.compared], expected[case.compared])


@pytest.mark.parametrize(
    ("case", "upstreams_error"), cases.APPROXIMATE_CASES, ids=lambda value: getattr(value, "call", "")
)
def test_a_cheap_routine_is_as_inexact_as_upstreams(rig, case, upstreams_error):
    expected = case.expected(floats(case).astype(np.float64))
    error = abs(run(rig, "approximate", case, floats(case)) - expected) / np.maximum(abs(expected), 1)
    assert upstreams_error / 2 < error.max() < upstreams_error * 2


@each(cases.EARLIER_CASES)
def test_earlier_forms(rig, case):
    tolerance = 0.06 if "exp_tile<true" in case.call else 2e-6
    assert_close(run(rig, "other", case, floats(case)), case, floats(case), tolerance)


@pytest.mark.parametrize(
    ("case", "store"),
    list(zip(cases.ROUNDING_CASES, [truncated, nearest_bf16, nearest_bf16, truncated, nearest_bf16], strict=True)),
)
def test_a_store_to_a_16_bit_dest_truncates_unless_the_routine_rounds(rig, case, store):
    operands = truncated(floats(case))
    np.testing.assert_array_equal(run(rig, "rounding", case, operands), store(case.expected(operands)))


def test_random_tiles_are_uniform_and_follow_from_the_seed(rig):
    first, again, second, other_stream = (run(rig, "other", cases.RANDOM_CASES[i], cases.ANY) for i in (0, 0, 1, 2))
    counts, _ = np.histogram([first, second, other_stream], bins=4, range=(2, 6))
    assert counts.sum() == 3 * first.size
    np.testing.assert_allclose(counts, counts.mean(), rtol=0.15)
    np.testing.assert_array_equal(again, first)
    assert abs(np.corrcoef([first.ravel(), second.ravel(), other_stream.ravel()]) - np.eye(3)).max() < 0.1


def test_dropout_zeroes_its_share_and_scales_the_rest(rig):
    values = np.float32(cases.ANY)
    result = run(rig, "other", cases.RANDOM_CASES[3], values)
    assert (result == 0).mean() == pytest.approx(0.25, abs=0.05)
    np.testing.assert_array_equal(result[result != 0], 2 * values[0][result != 0])
