"""Runs tiny scenarios under the checker. All of a suite's scenarios share one source per processor, so few compile."""

from dataclasses import dataclass

import numpy as np

import tilefuse
from tilefuse import ttnn
from tilefuse.checking import Checking
from tilefuse.session import Session

PAGES = 17  # of `input` and `output`: bf16 tiles in DRAM
ROLES = ("reader", "compute", "writer")

COMMON = """\
enum : uint32_t { IN = 0, AUX = 1, FP32 = 2, TINY = 3, SCRATCH = 4, ALIAS = 5, EXACT = 6, SHARD = 7, OUT = 16 };
constexpr uint32_t TILE = 2048;
#define broken (get_common_arg_val<uint32_t>(1) != 0)
#define X get_absolute_logical_x()
#define Y get_absolute_logical_y()
"""
DATA_MOVEMENT = """\
#include "ckernel.h"
#define input TensorAccessor(TensorAccessorArgs<0>(), get_common_arg_val<uint32_t>(broken ? 4 : 2))
#define output TensorAccessor(TensorAccessorArgs<0>(), get_common_arg_val<uint32_t>(3))
#define scratch get_write_ptr(SCRATCH)
#define word(address) (*(volatile uint32_t*)(address))
#define put(pointer, value) do { *(pointer) = (value); ckernel::load_blocking(pointer); } while (0)
#define sem(id) ((volatile uint32_t*)get_semaphore(id))
#define at(x, address) get_noc_addr(1 + (x), 2, (uint32_t)(address))
#define row(first, last, address) get_noc_multicast_addr(1 + (first), 2, 1 + (last), 2, (uint32_t)(address))
#define fetch(page, address) noc_async_read(input.get_noc_addr(page), address, TILE)
#define send(address, page) noc_async_write(address, output.get_noc_addr(page), TILE)
#define load(page, address) do { fetch(page, address); noc_async_read_barrier(); } while (0)
#define save(address, page) do { send(address, page); noc_async_write_barrier(); } while (0)
#define signal(x, id) do { noc_semaphore_inc(at(x, sem(id)), 1); noc_async_atomic_barrier(); } while (0)
#define feed(cb, count) for (uint32_t i = 0; i < (count); ++i) { \\
    cb_reserve_back(cb, 1); load(i % 17, get_write_ptr(cb)); cb_push_back(cb, 1); }
#define drain(cb, count) for (uint32_t i = 0; i < (count); ++i) { \\
    cb_wait_front(cb, 1); save(get_read_ptr(cb), i % 17); cb_pop_front(cb, 1); }
"""
COMPUTE = """\
#include "api/compute/eltwise_binary.h"
#include "api/compute/eltwise_binary_sfpu.h"
#include "api/compute/eltwise_unary/exp.h"
#include "api/compute/eltwise_unary/recip.h"
#include "api/compute/matmul.h"
#include "api/compute/reduce.h"
#include "api/compute/tile_move_copy.h"
#define start() do { compute_kernel_hw_startup(IN, AUX, OUT); copy_init(IN); } while (0)
#define emit(cb) do { tile_regs_commit(); cb_reserve_back(cb, 1); tile_regs_wait(); pack_tile(0, cb); \\
    tile_regs_release(); cb_push_back(cb, 1); } while (0)
#define relay(count) for (uint32_t i = 0; i < (count); ++i) { \\
    cb_wait_front(IN, 1); tile_regs_acquire(); copy_tile(IN, 0, 0); cb_pop_front(IN, 1); emit(OUT); }
"""


@dataclass(frozen=True)
class Scenario:
    """Bodies of up to three kernels. `// chief` marks a finding's first line, and `// also` its other lines."""

    name: str
    kind: str | None = None
    reader: str = ""
    compute: str = ""
    writer: str = ""
    grid: tuple[int, int] = (1, 1)
    says: str = ""
    #: When broken, the kernels get the address of a tensor that the launch was not given.
    stale_input: bool = False

    def __str__(self):
        return self.name


class Rig:
    def __init__(self, scenarios, **options):
        self.scenarios = scenarios
        self.sources = {role: self._source(role) for role in ROLES}
        self.session = Session(**options)
        self.session.add(Checking())
        self.device = ttnn.MeshDevice(self.session.open_emulator())

    def _source(self, role):
        text = (COMPUTE if role == "compute" else DATA_MOVEMENT) + COMMON
        cases = ""
        for number, scenario in enumerate(self.scenarios):
            if body := getattr(scenario, role):
                text += f"__attribute__((noinline)) void {scenario.name}() {{ {body}\n}}\n"
                cases += f"case {number}: return {scenario.name}(); "
        return text + f"void kernel_main() {{ switch (get_common_arg_val<uint32_t>(0)) {{ {cases} }} }}\n"

    @staticmethod
    def marked(scenario, marker):
        lines = (line for role in ROLES for line in getattr(scenario, role).splitlines())
        return {line.strip() for line in lines if f"// {marker}" in line}

    @staticmethod
    def quoted(location):
        """The source line, without the function's opening if the body starts on it."""
        with open(location.file) as file:
            return file.read().splitlines()[location.line - 1].split("() { ")[-1].strip()

    def run(self, scenario, broken=False, output_shape=(32, 32 * PAGES)):
        """Every finding of one launch, the one that ended it included."""
        values = np.random.default_rng(0).standard_normal((32, 32 * PAGES), np.float32)
        source, other = (self._upload(values) for _ in range(2))
        output = ttnn.allocate_tensor_on_device(ttnn.Shape(output_shape), ttnn.bfloat16, ttnn.TILE_LAYOUT, self.device)
        cores = ttnn.CoreRangeSet(
            [ttnn.CoreRange(ttnn.CoreCoord(0, 0), ttnn.CoreCoord(*(n - 1 for n in scenario.grid)))]
        )
        tensors = (source, output, other if scenario.stale_input else source)
        arguments = [self.scenarios.index(scenario), broken, *(tensor.buffer_address() for tensor in tensors)]
        program = ttnn.ProgramDescriptor(
            kernels=[self._kernel(role, cores, source, arguments) for role in ROLES if getattr(scenario, role)],
            semaphores=[ttnn.SemaphoreDescriptor(id=index, core_ranges=cores, initial_value=0) for index in range(3)],
            cbs=self._buffers(cores, values),
        )
        ended_by = []
        try:
            ttnn.generic_op([source, output], program)
        except tilefuse.KernelFault as fault:
            ended_by = [fault.finding]
        return self.session.collect() + ended_by

    def _upload(self, values, memory=ttnn.DRAM_MEMORY_CONFIG):
        return ttnn.from_torch(values, ttnn.bfloat16, layout=ttnn.TILE_LAYOUT, device=self.device, memory_config=memory)

    def _kernel(self, role, cores, tensor, arguments):
        compute = ttnn.ComputeConfigDescriptor(fp32_dest_acc_en=True)
        modes = ttnn.UnpackToDestMode
        compute.unpack_to_dest_mode = [modes.UnpackToDestFp32 if index == 6 else modes.Default for index in range(64)]
        configs = {"reader": ttnn.ReaderConfigDescriptor(), "compute": compute, "writer": ttnn.WriterConfigDescriptor()}
        return ttnn.KernelDescriptor(
            kernel_source=self.sources[role],
            source_type=ttnn.KernelDescriptor.SourceType.SOURCE_CODE,
            core_ranges=cores,
            compile_time_args=ttnn.TensorAccessorArgs(tensor).get_compile_time_args(),
            runtime_args=[(ttnn.CoreCoord(0, 0), [0, 0, 0])],
            common_runtime_args=arguments,
            config=configs[role],
        )

    def _buffers(self, cores, values):
        layouts = [
            ((0,), ttnn.bfloat16, 2048, 4),
            ((1,), ttnn.bfloat16, 2048, 2),
            ((2,), ttnn.float32, 4096, 2),
            ((3,), ttnn.bfloat16, 16, 1),
            ((6,), ttnn.float32, 4096, 1),
            ((16,), ttnn.bfloat16, 2048, 2),
            ((4, 5), ttnn.bfloat16, 2048, 24),
        ]
        buffers = [
            ttnn.CBDescriptor(
                total_size=page * pages,
                core_ranges=cores,
                format_descriptors=[ttnn.CBFormatDescriptor(index, dtype, page) for index in indices],
            )
            for indices, dtype, page, pages in layouts
        ]
        sharded = ttnn.create_sharded_memory_config((32, 128), ttnn.CoreGrid(y=1, x=1), ttnn.ShardStrategy.HEIGHT)
        self._shard = self._upload(values[:, :128].copy(), sharded)
        return [*buffers, ttnn.cb_descriptor_from_sharded_tensor(7, self._shard)]
