"""Every function that the compute headers declare is either tested here or fails by name."""

import re

import matrix_cases
import pytest
import sfpu_cases
import test_releases
from compute_rig import FIRST_OUTPUT, Kernel

import tilefuse

FUNCTION = re.compile(r"^ALWI \w+ (\w+)\([^{]*\{\s*(emu::unsupported\(\"(\w+)\"\);\s*\})?", re.MULTILINE)
HELPERS = re.compile(r"namespace emu \{.*?\}  // namespace emu", re.DOTALL)


@pytest.fixture(scope="module")
def headers(checkout):
    folder = checkout / "src/emulator/metalium"
    paths = [*sorted(folder.glob("api/compute/**/*.h")), folder / "internal/compute/llk.h"]
    return {str(path.relative_to(folder)): path.read_text() for path in paths}


def test_each_function_is_tested_or_refuses(headers):
    kernels = [*sfpu_cases.KERNELS.values(), *(table.kernel() for table in matrix_cases.TABLES.values())]
    kernels += [*test_releases.KERNELS.values()]
    tested = set(re.findall(r"\w+", "".join(kernel.source() for kernel in kernels)))
    functions = [match for text in headers.values() for match in FUNCTION.finditer(HELPERS.sub("", text))]
    assert len(functions) > 500
    assert [match[1] for match in functions if match[1] not in tested and match[3] != match[1]] == []


@pytest.mark.parametrize("name", ["tiled_prod_tile", "mailbox_read", "typecast_tile of Int8"])
def test_a_function_that_is_not_emulated_fails_by_name(rig, headers, name):
    calls = {
        "tiled_prod_tile": "tiled_prod_tile(0);",
        "mailbox_read": "mailbox_read(0);",
        "typecast_tile of Int8": "typecast_tile<14, 0>(0);",
    }
    kernel = Kernel(list(headers), {0: "Float32", FIRST_OUTPUT: "Float32"}, calls)
    with pytest.raises(tilefuse.KernelFault, match=name) as raised:
        rig.run(kernel, name, {}, FIRST_OUTPUT)
    assert raised.value.finding.kind == "unsupported"
