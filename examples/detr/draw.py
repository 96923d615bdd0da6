"""Draws DETR's labelled boxes on a photo, from the outputs that `tilefuse infer --out` has saved.

python examples/detr/draw.py photo.jpg detr.npz boxes.jpg
"""

import json
import sys
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from PIL import ImageDraw, ImageFont

from tilefuse.vision.photo import load_photo

MODEL = "facebook/detr-resnet-50"
LEAST_SCORE = 0.9
COLOURS = ["#e6194b", "#3cb44b", "#4363d8", "#f58231", "#911eb4", "#008080"]


def detections(logits: np.ndarray, boxes: np.ndarray) -> list[tuple[int, float, np.ndarray]]:
    """The class, score and corners of each sure query. The last class is "no object", and corners run from 0 to 1."""
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    scores = (weights / weights.sum(axis=-1, keepdims=True))[:, :-1]
    corners = np.hstack([boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, :2] + boxes[:, 2:] / 2])
    return [
        (int(row.argmax()), float(row.max()), box)
        for row, box in zip(scores, corners, strict=True)
        if row.max() >= LEAST_SCORE
    ]


def main(photo_path: str, outputs_path: str, picture_path: str) -> None:
    labels = json.loads(Path(hf_hub_download(MODEL, "config.json")).read_text(encoding="utf-8"))["id2label"]
    photo, outputs = load_photo(Path(photo_path)), np.load(outputs_path)
    canvas, font = ImageDraw.Draw(photo), ImageFont.load_default(max(photo.height // 24, 10))
    for index, (label, score, corners) in enumerate(detections(outputs["logits"][0], outputs["boxes"][0])):
        box = (np.clip(corners, 0, 1) * [*photo.size, *photo.size]).tolist()
        text, colour = f"{labels[str(label)]} {score:.2f}", COLOURS[index % len(COLOURS)]
        canvas.rectangle(box, outline=colour, width=3)
        canvas.rectangle(canvas.textbbox((box[0] + 3, box[1]), text, font), fill=colour)
        canvas.text((box[0] + 3, box[1]), text, "white", font)
        print(text, "at", [round(side) for side in box])
    photo.save(picture_path)


if __name__ == "__main__":
    main(*sys.argv[1:])
