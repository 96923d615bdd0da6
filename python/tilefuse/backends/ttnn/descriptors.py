"""A `Program` as ttnn's own descriptor objects."""

from __future__ import annotations

from collections.abc import Callable

import ttnn

from tilefuse import _core
from tilefuse.backends.ttnn.specs import DTYPES, ttnn_core, ttnn_cores

# ttnn binds this enum, which `KernelDescriptor` takes, under an unrelated operation only.
_OPT_LEVELS = ttnn._ttnn.operations.experimental.fabric_mux.KernelBuildOptLevel
_SOURCE_TYPES = {
    _core.SourceType.FilePath: ttnn.KernelDescriptor.SourceType.FILE_PATH,
    _core.SourceType.SourceCode: ttnn.KernelDescriptor.SourceType.SOURCE_CODE,
}
_PROCESSORS = {
    _core.DataMovementProcessor.Riscv0: ttnn.DataMovementProcessor.RISCV_0,
    _core.DataMovementProcessor.Riscv1: ttnn.DataMovementProcessor.RISCV_1,
}
_NOCS = [ttnn.NOC.NOC_0, ttnn.NOC.NOC_1]
_NOC_MODES = {
    _core.NocMode.Dedicated: ttnn.NOC_MODE.DM_DEDICATED_NOC,
    _core.NocMode.Dynamic: ttnn.NOC_MODE.DM_DYNAMIC_NOC,
}


def program_descriptor(
    program: _core.Program, ttnn_tensor: Callable[[_core.Tensor], ttnn.Tensor]
) -> ttnn.ProgramDescriptor:
    """`ttnn_tensor` finds the tensors that circular buffers lie over."""
    kernels, semaphores = program.kernels, program.semaphores
    descriptor = ttnn.ProgramDescriptor(
        kernels=[_kernel(kernel) for kernel in kernels],
        semaphores=[
            ttnn.SemaphoreDescriptor(
                id=semaphore.id, core_ranges=ttnn_cores(semaphore.core_ranges), initial_value=semaphore.initial_value
            )
            for semaphore in semaphores
        ],
        cbs=[_circular_buffer(buffer, ttnn_tensor) for buffer in program.cbs],
    )
    key = program.custom_program_hash
    descriptor.custom_program_hash = _cache_key(descriptor, kernels, semaphores) if key is None else key
    return descriptor


def _cache_key(
    descriptor: ttnn.ProgramDescriptor,
    kernels: list[_core.KernelDescriptor],
    semaphores: list[_core.SemaphoreDescriptor],
) -> int:
    """ttnn's own key, and what it leaves out besides the values of runtime arguments.

    On a hit ttnn copies the new arguments over those of the cached program, which is how addresses stay right. But its
    key counts only the cores that have arguments, so a longer list would be written past the end of the cached one.
    """
    left_out = [
        (
            tuple((core, len(values)) for core, values in kernel.runtime_args),
            tuple(kernel.compiler_include_paths),
            kernel.opt_level,
        )
        for kernel in kernels
    ]
    ids = [semaphore.id for semaphore in semaphores]
    return hash((ttnn.compute_program_descriptor_hash(descriptor), *left_out, *ids)) % 2**64


def _kernel(kernel: _core.KernelDescriptor) -> ttnn.KernelDescriptor:
    config = kernel.config
    return ttnn.KernelDescriptor(
        kernel_source=kernel.kernel_source,
        source_type=_SOURCE_TYPES[kernel.source_type],
        core_ranges=ttnn_cores(kernel.core_ranges),
        compile_time_args=kernel.compile_time_args,
        named_compile_time_args=kernel.named_compile_time_args,
        defines=kernel.defines,
        runtime_args=[(ttnn_core(core), values) for core, values in kernel.runtime_args],
        common_runtime_args=kernel.common_runtime_args,
        opt_level=None if kernel.opt_level is None else _OPT_LEVELS[kernel.opt_level.name],
        config=_compute_config(config) if isinstance(config, _core.ComputeConfig) else _data_movement_config(config),
        compiler_include_paths=kernel.compiler_include_paths,
    )


def _data_movement_config(config: _core.DataMovementConfig) -> ttnn.DataMovementConfigDescriptor:
    return ttnn.DataMovementConfigDescriptor(
        processor=_PROCESSORS[config.processor], noc=_NOCS[config.noc], noc_mode=_NOC_MODES[config.noc_mode]
    )


def _compute_config(config: _core.ComputeConfig) -> ttnn.ComputeConfigDescriptor:
    descriptor = ttnn.ComputeConfigDescriptor(
        math_fidelity=ttnn.MathFidelity[config.math_fidelity.name],
        math_approx_mode=config.math_approx_mode,
        fp32_dest_acc_en=config.fp32_dest_acc_en,
        dst_full_sync_en=config.dst_full_sync_en,
        bfp8_pack_precise=config.bfp8_pack_precise,
    )
    descriptor.unpack_to_dest_mode = [ttnn.UnpackToDestMode[mode.name] for mode in config.unpack_to_dest_mode]
    return descriptor


def _circular_buffer(
    buffer: _core.CbDescriptor, ttnn_tensor: Callable[[_core.Tensor], ttnn.Tensor]
) -> ttnn.CBDescriptor:
    formats = [_buffer_format(description) for description in buffer.format_descriptors]
    cores = ttnn_cores(buffer.core_ranges)
    descriptor = ttnn.CBDescriptor(total_size=buffer.total_size, core_ranges=cores, format_descriptors=formats)
    if buffer.tensor is not None:
        # The one way to bind a tensor from Python; the formats that it derives are not taken.
        descriptor.set_buffer_from_cb(
            ttnn.cb_descriptor_from_sharded_tensor(formats[0].buffer_index, ttnn_tensor(buffer.tensor))
        )
        descriptor.address_offset = buffer.address_offset
    return descriptor


def _buffer_format(description: _core.CbFormatDescriptor) -> ttnn.CBFormatDescriptor:
    tile = description.tile
    return ttnn.CBFormatDescriptor(
        buffer_index=description.buffer_index,
        data_format=DTYPES[description.data_format],
        page_size=description.page_size,
        tile=None if tile is None else ttnn.TileDescriptor(tile.height, tile.width, tile.transpose),
    )
