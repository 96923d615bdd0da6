"""What helps while a kernel is written: compile commands, the order of a compile error, and advice on boards."""

import json
import subprocess
from pathlib import Path

import pytest

from tilefuse import InvalidInput, KernelFault, Session

pytestmark = pytest.mark.usefixtures("porter")

KERNEL = """#include "helper.h"
static_assert(SUM(get_compile_time_arg_val(0), 2) == 9 && sizeof(WORDS) == 4 && get_tile_size(3) == 4096);
void kernel_main() {
    noc_async_read_barrier();
    %s
}
"""
SCRIPT = """
import ttnn
tensor = ttnn.zeros([1], device=ttnn.CreateDevice(0))
cores = ttnn.CoreRangeSet([ttnn.CoreRange((0, 0), (0, 0))])
defines = [("SUM(a, b)", "((a) + (b))"), ("WORDS", '"a b"')]
kernel = ttnn.KernelDescriptor(
    "kernel.cpp", core_ranges=cores, compile_time_args=[7], defines=defines, compiler_include_paths=["include"]
)
buffer = ttnn.CBDescriptor(4096, cores, [ttnn.CBFormatDescriptor(3, ttnn.float32, 4096)])
for _ in range(2):
    ttnn.generic_op([tensor, tensor], ttnn.ProgramDescriptor([kernel], [], [buffer]))
"""


def write_project(statement):
    Path("include").mkdir(exist_ok=True)
    Path("include/helper.h").write_text("template <int N>\nvoid positive() { static_assert(N > 0); }\n")
    Path("kernel.cpp").write_text(KERNEL % statement)
    Path("script.py").write_text(SCRIPT)


@pytest.mark.parametrize(("statement", "status"), [("", 0), ("nonesuch();", 3)])
def test_a_compile_command_checks_the_kernel_as_it_was_launched(tilefuse, statement, status):
    write_project(statement)
    assert tilefuse("run", "--compile-commands", "compile_commands.json", "script.py")[0] == status
    (entry,) = json.loads(Path("compile_commands.json").read_text())
    assert Path(entry["file"]).samefile("kernel.cpp")
    result = subprocess.run(entry["arguments"], cwd=entry["directory"], capture_output=True, text=True)
    assert result.stderr.count("error:") == result.returncode == bool(statement), result.stderr


@pytest.mark.parametrize(
    ("statement", "place", "words"),
    [
        ('const char* text = "error: no"; nonesuch(text);', "kernel.cpp:5", "nonesuch"),
        ("get_compile_time_arg_val(4);", "kernel.cpp:5", "that many compile-time arguments"),
        ("positive<0>();", "helper.h:2", "static assertion failed"),
        ("void elsewhere(); elsewhere(); noc_async_read_barrier();", "kernel.cpp:5", "undefined reference"),
    ],
)
def test_a_compile_error_leads_with_the_authors_line(tilefuse, statement, place, words):
    write_project(statement)
    _, _, errors = tilefuse("run", "--report=report.json", "script.py")
    first, _, quoted, *rest = errors[errors.index("error[compile-error]") :].splitlines()
    assert f"{place} does not compile: " in first
    assert words in first
    assert quoted.endswith(statement if "kernel" in place else "static_assert(N > 0); }")
    (finding,) = json.loads(Path("report.json").read_text())["findings"]
    assert words in finding["details"]
    assert finding["details"] in "\n".join(rest)


def launch_on(ttnn, device, source, *cores):
    tensor = ttnn.zeros([1], device=device)
    ranges = ttnn.CoreRangeSet([ttnn.CoreRange(core, core) for core in cores])
    kernel = ttnn.KernelDescriptor(source, ttnn.KernelDescriptor.SourceType.SOURCE_CODE, ranges)
    ttnn.generic_op([tensor, tensor], ttnn.ProgramDescriptor([kernel]))


def test_a_grid_that_is_too_small_suggests_the_smallest_board_that_fits(ttnn):
    def shard(device):
        config = ttnn.create_sharded_memory_config([32, 32 * 12], ttnn.CoreGrid(x=12, y=1), ttnn.ShardStrategy.WIDTH)
        ttnn.empty([32, 32 * 12], layout=ttnn.TILE_LAYOUT, device=device, memory_config=config)

    empty = "void kernel_main() {}"
    signals = "void kernel_main() { noc_semaphore_inc(get_noc_addr(15, 2, 0x30000), 1); noc_async_atomic_barrier(); }"
    for board, attempt in [
        ("p150-12x10", lambda device: launch_on(ttnn, device, empty, (11, 9))),
        ("p150-13x10", lambda device: launch_on(ttnn, device, empty, (11, 0), (12, 5))),
        ("p150-13x10", lambda device: launch_on(ttnn, device, signals, (0, 0))),
        ("p150-13x10", lambda device: device.worker_core_from_logical_core((12, 0))),
        ("p150-12x10", lambda device: ttnn.num_cores_to_corerangeset(116, device.compute_with_storage_grid_size())),
        ("p150-12x10", shard),
    ]:
        with pytest.raises((InvalidInput, KernelFault), match=f"try --board {board},"):
            attempt(ttnn.CreateDevice(0))
        with Session(board):
            attempt(ttnn.CreateDevice(0))
    for attempt in (
        lambda: launch_on(ttnn, ttnn.CreateDevice(0), empty, (11, 0), (0, 10)),
        lambda: ttnn.num_cores_to_corerangeset(5, (2, 2)),
    ):
        with pytest.raises((InvalidInput, KernelFault)) as raised:
            attempt()
        assert "--board" not in str(raised.value)
