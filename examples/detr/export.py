"""Exports facebook/detr-resnet-50 to ONNX, for images of 480x640 pixels. It needs torch, transformers and onnxscript.

python examples/detr/export.py detr.onnx
"""

import sys

import torch
import transformers

MODEL = "facebook/detr-resnet-50"


class Detector(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.detr = transformers.AutoModelForObjectDetection.from_pretrained(MODEL)

    def forward(self, pixels: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        result = self.detr(pixel_values=pixels)
        return result.logits, result.pred_boxes


if __name__ == "__main__":
    path = sys.argv[1] if len(sys.argv) > 1 else "detr.onnx"
    example = (torch.zeros(1, 3, 480, 640),)
    torch.onnx.export(Detector().eval(), example, path, input_names=["pixels"], output_names=["logits", "boxes"])
