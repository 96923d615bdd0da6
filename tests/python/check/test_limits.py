"""Kernels that never end, in a process whose address space is capped."""

import resource

import pytest

SCRIPT = """
import sys
import numpy as np
import tilefuse
from tilefuse import ttnn
from tilefuse.checking import Checking
from tilefuse.session import Session

session = Session(threads=2)
session.add(Checking())
device = ttnn.MeshDevice(session.open_emulator(spin_limit=int(sys.argv[2])))
cores = ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(0, 0), ttnn.CoreCoord(1, 0))])
tensor = ttnn.from_torch(np.ones((4096, 4096), np.float32), ttnn.bfloat16, layout=ttnn.TILE_LAYOUT, device=device)
kernel = ttnn.KernelDescriptor(
    kernel_source="void kernel_main() { for (uint32_t i = 0;; ++i) { %s } }" % sys.argv[1],
    source_type=ttnn.KernelDescriptor.SourceType.SOURCE_CODE,
    core_ranges=cores,
    config=ttnn.ReaderConfigDescriptor(),
)
program = ttnn.ProgramDescriptor(
    kernels=[kernel],
    semaphores=[ttnn.SemaphoreDescriptor(id=0, core_ranges=cores, initial_value=0)],
    cbs=[ttnn.CBDescriptor(64, cores, [ttnn.CBFormatDescriptor(0, ttnn.uint32, 64)])],
)
try:
    ttnn.generic_op([tensor, tensor], program)
except tilefuse.KernelFault as fault:
    # getrusage would count the peak of the process that started this one too.
    kilobytes = open("/proc/self/status").read().partition("VmHWM:")[2].split()[0]
    print(fault.finding.kind, int(kilobytes) * 1024, file=sys.stderr)
"""
SEMAPHORE = "get_noc_addr(1, 2, get_semaphore(0))"
LOOPS = {
    "push": "cb_push_back(0, 1);",
    "push and pop": "cb_reserve_back(0, 1); cb_push_back(0, 1); cb_wait_front(0, 1); cb_pop_front(0, 1);",
    "increment": f"noc_semaphore_inc({SEMAPHORE}, 1);",
    "increment and barrier": f"noc_semaphore_inc({SEMAPHORE}, 1); noc_async_atomic_barrier();",
    "set": f"*(volatile uint32_t*)get_write_ptr(0) = i; noc_semaphore_set_remote(get_write_ptr(0), {SEMAPHORE});",
    "read": f"noc_async_read({SEMAPHORE}, get_write_ptr(0), 16);",
    "print": 'DPRINT("{:>400}\\n", i);',
}


def cap_address_space():
    resource.setrlimit(resource.RLIMIT_AS, (8_000_000 * 1024,) * 2)


@pytest.mark.parametrize("spin_limit", [20_000_000, pytest.param(1_000_000_000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("loop", LOOPS)
def test_an_endless_loop_ends_under_the_checker_in_little_memory(run_python, loop, spin_limit):
    process = run_python("-c", SCRIPT, LOOPS[loop], spin_limit, preexec_fn=cap_address_space)
    assert process.returncode == 0, process.stderr
    kind, peak_bytes = process.stderr.split()
    assert kind == "runaway"
    assert int(peak_bytes) < 500e6
    assert len(process.stdout) < 5e6
    assert process.stdout.endswith("the rest is left out)\n") == (loop == "print")
