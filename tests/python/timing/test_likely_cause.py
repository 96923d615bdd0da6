"""Programs that are slow for one known reason each. The profile must name it, and taking its advice must help."""

import functools

import pytest

from tilefuse.profiling import print_profile, timed

READER = """void kernel_main() {
    const auto tensor = TensorAccessor(TensorAccessorArgs<0>(), get_common_arg_val<uint32_t>(0));
    const auto argument = [](int index) { return get_common_arg_val<uint32_t>(index); };
    const uint32_t bytes = argument(1), block = argument(2), stride = argument(3), idling = argument(4);
    const uint32_t first = (get_absolute_logical_y() * 11 + get_absolute_logical_x()) * 67;
    for (uint32_t page = 0; page < 64; page += block) {
        cb_reserve_back(0, block);
        for (uint32_t at = 0; at < block * 2048; at += bytes) {
            const uint64_t source = tensor.get_noc_addr((first + page + at / 2048) * stride % 1024, at % 2048);
            noc_async_read(source, get_write_ptr(0) + at, bytes);
        }
        noc_async_read_barrier();
        for (uint32_t turn = 0; turn < idling; ++turn) asm volatile("nop");
        cb_push_back(0, block);
    }
}"""
COMPUTE = """#include "api/compute/compute_kernel_hw_startup.h"
#include "api/compute/eltwise_unary/exp.h"
#include "api/compute/matmul.h"
void kernel_main() {
    const uint32_t exps = get_common_arg_val<uint32_t>(0), products = get_common_arg_val<uint32_t>(1);
    compute_kernel_hw_startup(0, 0, 0);
    matmul_init(0, 0);
    exp_tile_init();
    for (uint32_t page = 0; page < 64; ++page) {
        cb_wait_front(0, 1);
        tile_regs_acquire();
        for (uint32_t i = 0; i < products; ++i) matmul_tiles(0, 0, 0, 0, 0);
        for (uint32_t i = 0; i < exps; ++i) exp_tile(0);
        tile_regs_commit();
        tile_regs_wait();
        tile_regs_release();
        cb_pop_front(0, 1);
    }
}"""


@pytest.fixture
def model(rigs, ttnn, open_device):
    device = open_device(skip_tile_arithmetic=True)
    tensor = ttnn.empty([1024, 1024], layout=ttnn.TILE_LAYOUT, device=device)

    def model(size=2048, block=8, stride=1, idling=0, exps=0, products=0, pages=32, last_core=(0, 0)):
        cores = ttnn.CoreRangeSet([ttnn.CoreRange((0, 0), last_core)])
        kernel = functools.partial(
            ttnn.KernelDescriptor, source_type=ttnn.KernelDescriptor.SourceType.SOURCE_CODE, core_ranges=cores
        )
        reader = kernel(
            READER,
            compile_time_args=ttnn.TensorAccessorArgs(tensor).get_compile_time_args(),
            common_runtime_args=[tensor.buffer_address(), size, block, stride, idling],
        )
        compute = kernel(COMPUTE, common_runtime_args=[exps, products], config=ttnn.ComputeConfigDescriptor())
        buffer = ttnn.CBDescriptor(pages * 2048, cores, [ttnn.CBFormatDescriptor(0, ttnn.bfloat16, 2048)])
        with timed(device) as timeline:
            ttnn.generic_op([tensor, tensor], ttnn.ProgramDescriptor([reader, compute], [], [buffer]))
        return timeline

    return model


@pytest.mark.parametrize(
    ("kind", "slow", "cure", "processor", "line"),
    [
        ("small-transfers", {"size": 64}, {"size": 2048}, "NCRISC", 10),
        ("few-in-flight", {"block": 1}, {"block": 16}, "NCRISC", 10),
        ("dram-bank", {"stride": 8, "last_core": (10, 9)}, {"stride": 1}, "NCRISC", 10),
        ("instructions", {"idling": 5000}, {"idling": 0}, "NCRISC", 0),
        ("sfpu", {"exps": 2}, {"exps": 1}, "math", 13),
        ("matrix-unit", {"products": 32}, {"products": 16}, "math", 12),
        ("threads-take-turns", {"block": 1, "pages": 1, "products": 9}, {"pages": 2}, None, 0),
    ],
)
def test_the_cause_is_named_at_its_line(model, kind, slow, cure, processor, line):
    (program,) = model(**slow).programs
    cause = program.cause
    assert (cause.kind, cause.location.line) == (kind, line), cause.message
    assert processor in (None, cause.location.processor)
    assert model(**slow | cure).cycles < 0.7 * program.cycles


@pytest.mark.parametrize(("kind", "last_core"), [("dram-bandwidth", (10, 9)), ("noc-bandwidth", (10, 0))])
def test_readers_that_do_all_they_can_are_bound_by_a_bandwidth(model, kind, last_core):
    (program,) = model(last_core=last_core).programs
    assert program.cause.kind == kind, (program.cause.message, max(program.dram_busy_cycles) / program.cycles)


def test_the_cause_stands_before_the_threads_that_only_wait(model, capsys):
    timeline = model(size=64)
    assert timeline.programs[0].stalls[0].waits_for_thread
    print_profile(timeline)
    output = capsys.readouterr().out
    order = ["small transfers: 2048 of 64 bytes on average (NCRISC", "waits for reads", "waits for pages"]
    assert sorted(order, key=output.index) == order
