"""A stand-in for the part of ttnn 0.81.1 that `generic_op` scripts use, on the emulator.

Its stock operations, such as `matmul`, run on tilefuse's own kernels, not on upstream's.
Any other name of ttnn raises `tilefuse.NotEmulated`.
"""

import sys as _sys
from typing import Any as _Any

from tilefuse.ttnn import _missing, _stock, _ttnn, core, device, experimental, operations, profiler, transformer, types
from tilefuse.ttnn._arguments import RuntimeArgs, RuntimeArgsColProxy, TensorAccessorArgs
from tilefuse.ttnn._descriptors import (
    CBDescriptor,
    CBFormatDescriptor,
    ComputeConfigDescriptor,
    DataMovementConfigDescriptor,
    KernelDescriptor,
    ProgramDescriptor,
    ReaderConfigDescriptor,
    SemaphoreDescriptor,
    TileDescriptor,
    WriterConfigDescriptor,
    cb_descriptor_from_sharded_tensor,
    get_cb_address,
)
from tilefuse.ttnn._enums import (
    NOC,
    NOC_MODE,
    Arch,
    BufferType,
    CoreType,
    DataMovementProcessor,
    DataType,
    DispatchCoreAxis,
    DispatchCoreType,
    FabricConfig,
    Layout,
    MathFidelity,
    ShardOrientation,
    ShardStrategy,
    StorageType,
    TensorMemoryLayout,
    UnpackToDestMode,
)
from tilefuse.ttnn._grid import (
    CoreCoord,
    CoreGrid,
    CoreRange,
    CoreRangeSet,
    corerange_to_cores,
    grid_to_cores,
    num_cores_to_corerangeset,
    num_cores_to_corerangeset_in_subcoregrids,
    split_work_to_cores,
)
from tilefuse.ttnn._launch import generic_op, merge_program_descriptors
from tilefuse.ttnn._memory import (
    DRAM_MEMORY_CONFIG,
    TILE_SIZE,
    MemoryConfig,
    Shape,
    ShardSpec,
    TensorSpec,
    Tile,
    element_size,
    tile_size,
)
from tilefuse.ttnn._mesh import (
    ConcatMeshToTensor,
    MeshCoordinate,
    MeshCoordinateRange,
    MeshProgramDescriptor,
    ReplicateTensorToMesh,
    get_device_tensors,
)
from tilefuse.ttnn._staging import (
    allocate_tensor_on_device,
    as_tensor,
    copy_host_to_device_tensor,
    deallocate,
    empty,
    empty_like,
    from_buffer,
    from_device,
    from_torch,
    full,
    get_memory_config,
    is_sharded,
    is_tensor_storage_on_device,
    ones,
    to_device,
    to_layout,
    to_memory_config,
    to_torch,
    zeros,
    zeros_like,
)
from tilefuse.ttnn._stock.configs import (
    DeviceComputeKernelConfig,
    EmbeddingsType,
    GeluVariant,
    LayerNormDefaultProgramConfig,
    LayerNormShardedMultiCoreProgramConfig,
    MatmulMultiCoreReuseMultiCast1DProgramConfig,
    MatmulMultiCoreReuseMultiCastDRAMShardedProgramConfig,
    MatmulMultiCoreReuseMultiCastProgramConfig,
    MatmulMultiCoreReuseProgramConfig,
    MinimalMatmulConfig,
    SDPAProgramConfig,
    SigmoidMode,
    SoftmaxDefaultProgramConfig,
    SoftmaxShardedMultiCoreProgramConfig,
    ThrottleLevel,
    UnaryOpType,
    UnaryWithParam,
    WormholeComputeKernelConfig,
    init_device_compute_kernel_config,
)
from tilefuse.ttnn._stock.views import reshape
from tilefuse.ttnn._tensor import Tensor
from tilefuse.ttnn.core import create_sharded_memory_config, create_sharded_memory_config_
from tilefuse.ttnn.device import (
    CloseDevice,
    CreateDevice,
    Device,
    DispatchCoreConfig,
    GetDefaultDevice,
    GetNumAvailableDevices,
    GetNumPCIeDevices,
    MeshDevice,
    MeshShape,
    ReadDeviceProfiler,
    SetDefaultDevice,
    close_device,
    close_mesh_device,
    get_arch_name,
    get_dram_alignment,
    get_l1_alignment,
    get_max_worker_l1_unreserved_size,
    get_num_devices,
    manage_device,
    open_device,
    open_mesh_device,
    synchronize_device,
)
from tilefuse.ttnn.profiler import (
    get_all_programs_perf_data,
    get_latest_programs_perf_data,
    start_tracy_zone,
    stop_tracy_zone,
    tracy_frame,
    tracy_message,
)

bfloat16 = DataType.BFLOAT16
bfloat8_b = DataType.BFLOAT8_B
bfloat4_b = DataType.BFLOAT4_B
float32 = DataType.FLOAT32
fp8_e4m3 = DataType.FP8_E4M3
int8 = DataType.INT8
int32 = DataType.INT32
uint8 = DataType.UINT8
uint16 = DataType.UINT16
uint32 = DataType.UINT32

ROW_MAJOR_LAYOUT = Layout.ROW_MAJOR
TILE_LAYOUT = Layout.TILE
DEVICE_STORAGE_TYPE = StorageType.DEVICE

L1_MEMORY_CONFIG = MemoryConfig(TensorMemoryLayout.INTERLEAVED, BufferType.L1)
L1_HEIGHT_SHARDED_MEMORY_CONFIG = MemoryConfig(TensorMemoryLayout.HEIGHT_SHARDED, BufferType.L1)
L1_WIDTH_SHARDED_MEMORY_CONFIG = MemoryConfig(TensorMemoryLayout.WIDTH_SHARDED, BufferType.L1)
L1_BLOCK_SHARDED_MEMORY_CONFIG = MemoryConfig(TensorMemoryLayout.BLOCK_SHARDED, BufferType.L1)

globals().update(_stock.operations_of(""))
_sys.meta_path.append(_missing.MissingModuleFinder())


def __getattr__(name: str) -> _Any:
    _missing.refuse_attribute("ttnn", name)
