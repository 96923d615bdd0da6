"""The options of stock operations, with the wheel's fields. Most of them only tune upstream's kernels."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass, field
from typing import Any

from tilefuse.ttnn._enums import Arch, MathFidelity, _Enum
from tilefuse.ttnn._grid import CoreCoord, CoreRangeSet

_UNARY_OPS = """
    EXP RECIP GELU GELU_TANH RELU SQRT SIGMOID LOG LOG1P TANH LOG2 LOG10 SIN COS COSH SINH ABS ABS_INT32 SIGN SQUARE EQZ
    NEZ GTZ LTZ GEZ LEZ RELU_MAX RELU_MIN POWER POWER_ITERATIVE LEAKY_RELU ELU EXP2 HEAVISIDE EXPM1 SIGNBIT ASIN ACOS
    ACOSH RSQRT RELU6 ATAN ASINH ATANH ERF ERFC ISINF ISPOSINF ISNEGINF ISNAN LOGICAL_NOT_UNARY ISFINITE ERFINV I0 I1
    TAN RSUB RDIV SILU SOFTPLUS IDENTITY NEG ADD_UNARY_SFPU SUB_UNARY_SFPU MUL_UNARY_SFPU DIV_UNARY_SFPU UNARY_NE
    UNARY_EQ UNARY_GT UNARY_LT UNARY_GE UNARY_LE TILED_PROD TYPECAST BITCAST BITWISE_XOR BITWISE_NOT BITWISE_AND
    BITWISE_OR RIGHT_SHIFT FLOOR CEIL TRUNC FRAC ROUND LEFT_SHIFT REMAINDER FMOD DROPOUT FILL PRELU_SFPU ZERO_POINT
    ALT_COMPLEX_ROTATE90 MISH HARDMISH MAXIMUM MINIMUM TANHSHRINK THRESHOLD SOFTSHRINK HARDSHRINK HARDTANH HARDSIGMOID
    HARDSWISH WHERE_TSS MAC_TSS SOFTSIGN CELU CLAMP_TSS SELU RPOW CBRT LOGSIGMOID LOGIT XIELU LGAMMA DIGAMMA POLYGAMMA
    SOFTCAP
"""
UnaryOpType: Any = _Enum("UnaryOpType", _UNARY_OPS, start=0)  # type: ignore[call-arg]


class GeluVariant(_Enum):
    Accurate = 0
    FastLut = 1
    Tanh = 2


class SigmoidMode(_Enum):
    FastApproximate = 0
    AccurateWithFastExp = 1
    Accurate = 2


class EmbeddingsType(_Enum):
    GENERIC = 0
    PADDED = 1
    BINARY = 2


class ThrottleLevel(_Enum):
    NO_THROTTLE = 0
    LEVEL_1 = 1
    LEVEL_2 = 2
    LEVEL_3 = 3
    LEVEL_4 = 4
    LEVEL_5 = 5


class UnaryWithParam:
    """An activation: made from a UnaryOpType and its parameters, or from a tuple of those."""

    def __init__(self, *parts: Any) -> None:
        first, *parameters = parts[0] if len(parts) == 1 and isinstance(parts[0], tuple | list) else parts
        if not isinstance(first, UnaryOpType):
            raise TypeError(f"an activation starts with a ttnn.UnaryOpType, not with {first!r}")
        self.op_type, self.params = first, [float(each) for each in parameters]

    def __repr__(self) -> str:
        return f"UnaryWithParam(op_type={self.op_type}, params={self.params})"


class DeviceComputeKernelConfig:
    """Scripts name it in annotations."""


@dataclass(kw_only=True)
class WormholeComputeKernelConfig:
    """ttnn takes it for Blackhole too."""

    math_fidelity: MathFidelity = MathFidelity.Invalid
    math_approx_mode: bool = True
    fp32_dest_acc_en: bool = False
    packer_l1_acc: bool = False
    dst_full_sync_en: bool = False
    throttle_level: ThrottleLevel = ThrottleLevel.NO_THROTTLE


def init_device_compute_kernel_config(
    arch: Arch,
    device_kernel_config: WormholeComputeKernelConfig | None = None,
    *,
    math_fidelity: MathFidelity = MathFidelity.LoFi,
    math_approx_mode: bool = True,
    fp32_dest_acc_en: bool = False,
    packer_l1_acc: bool = False,
    dst_full_sync_en: bool = False,
    throttle_level: ThrottleLevel = ThrottleLevel.NO_THROTTLE,
) -> WormholeComputeKernelConfig:
    """The keywords count only without a `device_kernel_config`."""
    if device_kernel_config is not None:
        return dataclasses.replace(device_kernel_config)
    return WormholeComputeKernelConfig(
        math_fidelity=math_fidelity,
        math_approx_mode=math_approx_mode,
        fp32_dest_acc_en=fp32_dest_acc_en,
        packer_l1_acc=packer_l1_acc,
        dst_full_sync_en=dst_full_sync_en,
        throttle_level=throttle_level,
    )


@dataclass(kw_only=True)
class MatmulMultiCoreReuseProgramConfig:
    compute_with_storage_grid_size: CoreCoord
    in0_block_w: int
    out_subblock_h: int
    out_subblock_w: int
    per_core_M: int
    per_core_N: int
    allowed_worker_cores: CoreRangeSet | None = None


@dataclass(kw_only=True)
class _MulticastConfig(MatmulMultiCoreReuseProgramConfig):
    out_block_h: int | None = None
    out_block_w: int | None = None
    fused_activation: Any = None


@dataclass(kw_only=True)
class MatmulMultiCoreReuseMultiCastProgramConfig(_MulticastConfig):
    transpose_mcast: bool
    fuse_batch: bool = True


@dataclass(kw_only=True)
class MatmulMultiCoreReuseMultiCast1DProgramConfig(_MulticastConfig):
    fuse_batch: bool
    mcast_in0: bool
    gather_in0: bool = False
    hop_cores: CoreRangeSet = field(default_factory=lambda: CoreRangeSet([]))
    num_global_cb_receivers: int = 1
    untilize_out: bool = False
    stream_in1: bool = False


@dataclass(kw_only=True)
class MatmulMultiCoreReuseMultiCastDRAMShardedProgramConfig:
    in0_block_w: int
    per_core_M: int
    per_core_N: int
    fused_activation: Any = None
    num_workers_per_dram_bank: int = 1


@dataclass(kw_only=True)
class MinimalMatmulConfig:
    M_block_size: int = 1
    K_block_size: int = 1
    N_block_size: int = 1
    subblock_h: int = 1
    subblock_w: int = 1
    compute_with_storage_grid_size: CoreCoord = field(default_factory=lambda: CoreCoord(1, 1))


@dataclass(kw_only=True)
class SDPAProgramConfig:
    compute_with_storage_grid_size: CoreCoord
    q_chunk_size: int
    k_chunk_size: int
    sub_core_grids: CoreRangeSet | None = None
    exp_approx_mode: bool | None = None
    max_cores_per_head_batch: int = 16
    max_k_splits: int = 1
    matmul_math_fidelity: MathFidelity | None = None
    segmented_accumulation: bool = False


@dataclass
class SoftmaxDefaultProgramConfig:
    pass


@dataclass(kw_only=True)
class SoftmaxShardedMultiCoreProgramConfig:
    compute_with_storage_grid_size: CoreCoord
    subblock_w: int
    block_h: int
    block_w: int


@dataclass(kw_only=True)
class LayerNormDefaultProgramConfig:
    legacy_reduction: bool = False
    legacy_rsqrt: bool = False
    use_welford: bool = False


@dataclass(kw_only=True)
class LayerNormShardedMultiCoreProgramConfig(SoftmaxShardedMultiCoreProgramConfig, LayerNormDefaultProgramConfig):
    inplace: bool
