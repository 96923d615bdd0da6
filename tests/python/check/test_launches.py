"""Faults that lie in a launch's tensors and descriptors, or between one launch and the next."""

import numpy as np
import pytest

import tilefuse
from tilefuse import ttnn
from tilefuse.checking import Checking
from tilefuse.session import Session, is_error

CORE = ttnn.CoreCoord(0, 0)
CORES = ttnn.CoreRangeSet([ttnn.CoreRange(CORE, CORE)])
SHARDED = ttnn.create_sharded_memory_config((32, 32), ttnn.CoreGrid(y=1, x=1), ttnn.ShardStrategy.HEIGHT)
PREAMBLE = """
#ifdef COMPILE_FOR_TRISC
#include "api/compute/common.h"
#include "api/compute/compute_kernel_hw_startup.h"
#endif
"""
SAVE_TILE = """
    noc_async_write_page(0, TensorAccessor(TensorAccessorArgs<0>(), get_common_arg_val<uint32_t>(0)), get_read_ptr(0));
    noc_async_write_barrier();"""


class Bench:
    def __init__(self):
        self.session = Session()
        self.session.add(Checking())
        self.device = ttnn.MeshDevice(self.session.open_emulator())

    def tensor(self, shape=(32, 32), layout=ttnn.TILE_LAYOUT, memory=ttnn.DRAM_MEMORY_CONFIG):
        values = np.ones(shape, np.float32)
        return ttnn.from_torch(values, ttnn.bfloat16, layout=layout, device=self.device, memory_config=memory)

    def launch(self, body, tensors, buffer=None, custom_hash=None, config=None, **fields):
        """The kernel gets the last tensor's description, and the addresses of those in DRAM from the last on."""
        kernel = ttnn.KernelDescriptor(
            kernel_source=f"{PREAMBLE}void kernel_main() {{ {body} }}",
            source_type=ttnn.KernelDescriptor.SourceType.SOURCE_CODE,
            core_ranges=CORES,
            compile_time_args=ttnn.TensorAccessorArgs(tensors[-1]).get_compile_time_args(),
            common_runtime_args=[each.buffer_address() for each in tensors[::-1] if not each.is_sharded()],
            config=config or ttnn.ReaderConfigDescriptor(),
            **fields,
        )
        formats = [ttnn.CBFormatDescriptor(0, ttnn.bfloat16, 2048)]
        buffer = buffer or ttnn.CBDescriptor(total_size=4096, core_ranges=CORES, format_descriptors=formats)
        program = ttnn.ProgramDescriptor(kernels=[kernel], semaphores=[], cbs=[buffer])
        if custom_hash is not None:
            program.custom_program_hash = custom_hash
        ttnn.generic_op(tensors, program)
        return self.session.collect()


@pytest.fixture
def bench():
    return Bench()


def only_error(findings, kind):
    (finding,) = findings
    assert (finding.kind, is_error(finding)) == (kind, True), finding
    return finding


def test_the_padding_between_pages_is_unwritten(bench):
    # Rows 0, 8, 16 and 24 follow each other in one bank: 544 bytes each, 576 apart.
    tensors = [bench.tensor((32, 272), ttnn.ROW_MAJOR_LAYOUT) for _ in range(2)]
    body = """
        const TensorAccessor output(TensorAccessorArgs<0>(), get_common_arg_val<uint32_t>(0));
        const TensorAccessor input(TensorAccessorArgs<0>(), get_common_arg_val<uint32_t>(1));
        noc_async_read(input.get_noc_addr(0), get_write_ptr(0), BYTES);
        noc_async_read_barrier();
        for (uint32_t i = 0; i < 4; ++i) noc_async_write(get_write_ptr(0) + i * PITCH, output.get_noc_addr(8 * i), 544);
        noc_async_write_barrier();"""

    def launch(size, pitch):
        return bench.launch(body, tensors, defines=[("BYTES", str(size)), ("PITCH", str(pitch))])

    assert not launch(4 * 576, 576)
    assert "noc_async_read(" in str(only_error(launch(4 * 544, 544), "outside-page"))
    finding = only_error(launch(4 * 576, 544), "never-written-data")
    assert "the padding after page 0" in finding.message
    assert "noc_async_read(" in str(finding)


def test_a_buffer_that_still_lies_over_the_last_input(bench):
    first, second, output = bench.tensor(memory=SHARDED), bench.tensor(memory=SHARDED), bench.tensor()
    kept = ttnn.cb_descriptor_from_sharded_tensor(0, first)
    assert not bench.launch(SAVE_TILE, [first, output], kept)
    only_error(bench.launch(SAVE_TILE, [second, output], kept), "stale-buffer")
    assert not bench.launch(SAVE_TILE, [second, output], ttnn.cb_descriptor_from_sharded_tensor(0, second))


def test_argument_lists_of_two_lengths_are_one_program_to_the_cache(bench):
    tensors = [bench.tensor()] * 2

    def launch(length, **options):
        return bench.launch("", tensors, runtime_args=[(CORE, [length] * length)], **options)

    assert not launch(2)
    assert not launch(2)
    assert "numbers of runtime arguments" in only_error(launch(9), "program-cache-confusion").message
    assert not launch(9, custom_hash=9)
    bench.device.clear_program_cache()
    assert not launch(9)
    bench.device.disable_and_clear_program_cache()
    assert not launch(2)
    assert not launch(9)


@pytest.mark.parametrize(
    ("other", "differs"),
    [
        ({"body": "ASSERT(true);"}, "sources"),
        ({"defines": [("WIDTH", "2")]}, "defines"),
        ({"config": ttnn.WriterConfigDescriptor()}, "configurations"),
    ],
)
def test_two_programs_share_a_custom_hash(bench, other, differs):
    first = {"body": "", "tensors": [bench.tensor()] * 2}
    assert not bench.launch(**first, custom_hash=1)
    assert not bench.launch(**first | {"tensors": [bench.tensor()] * 2}, custom_hash=1)
    assert not bench.launch(**first | other, custom_hash=2)
    assert differs in only_error(bench.launch(**first | other, custom_hash=1), "program-cache-confusion").message


@pytest.mark.parametrize("buffer", [64, 128, 2**31])
def test_packing_to_no_buffer_while_a_reserve_is_pending(bench, buffer):
    body = """
        compute_kernel_hw_startup(0, 0);
        cb_reserve_back(0, 1);
        tile_regs_acquire();
        tile_regs_commit();
        tile_regs_wait();
        pack_tile(0, get_arg_val<uint32_t>(0));"""
    with pytest.raises(tilefuse.KernelFault) as raised:
        bench.launch(body, [bench.tensor()] * 2, config=ttnn.ComputeConfigDescriptor(), runtime_args=[(CORE, [buffer])])
    assert raised.value.finding.kind == "undeclared-buffer"
