"""Fused operations on the tensors of either ttnn, the stand-in or the real one."""

from tilefuse.ops._image import expand_image, image_to_patches
from tilefuse.ops._linear import PreparedWeight, SplitOperand, linear, prepare_weight, split_operand

__all__ = [
    "PreparedWeight",
    "SplitOperand",
    "expand_image",
    "image_to_patches",
    "linear",
    "prepare_weight",
    "split_operand",
]
