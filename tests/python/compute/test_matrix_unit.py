import numpy as np
import pytest
from matrix_cases import INPUTS, TABLES


@pytest.mark.parametrize(("table", "case"), [(name, case) for name, table in TABLES.items() for case in table.code])
def test_result_is_exact(rig, table, case):
    output, expected = TABLES[table].results[case]
    result = rig.run(TABLES[table].kernel(), case, INPUTS, output)
    np.testing.assert_array_equal(result[: len(expected)], expected)
    assert not result[len(expected) :].any()
