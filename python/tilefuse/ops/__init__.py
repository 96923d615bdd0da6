"""Fused operations on the tensors of either ttnn, the stand-in or the real one."""

from tilefuse._core import PreparedWeight
from tilefuse.ops._attention import attention, attention_from_qkv
from tilefuse.ops._heads import merge_heads, split_heads
from tilefuse.ops._image import expand_image, image_to_patches
from tilefuse.ops._linear import SplitOperand, linear, prepare_weight, split_operand
from tilefuse.ops._norms import add_layernorm, layernorm, softmax

__all__ = [
    "PreparedWeight",
    "SplitOperand",
    "add_layernorm",
    "attention",
    "attention_from_qkv",
    "expand_image",
    "image_to_patches",
    "layernorm",
    "linear",
    "merge_heads",
    "prepare_weight",
    "softmax",
    "split_heads",
    "split_operand",
]
