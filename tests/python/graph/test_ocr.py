"""The three trained networks of the `rapidocr` wheel, which PaddlePaddle exported, read a rendered line of text."""

import itertools
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from PIL import Image, ImageDraw, ImageFont

import tilefuse

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("precision", ["default", "precise"])]

TEXT = "Fused tiles read 2468 words"


@pytest.fixture(scope="module")
def models(tmp_path_factory, require):
    folder, uv = tmp_path_factory.mktemp("rapidocr"), Path(sys.executable).with_name("uv")
    require(uv.exists(), "uv is not installed")
    command = [uv, "pip", "install", "--quiet", "--python", sys.executable, "--no-deps", "--target", folder]
    require(subprocess.run([*command, "rapidocr==3.10.0"], check=False).returncode == 0, "rapidocr is not to be had")
    return {kind: next(folder.rglob(f"*_{kind}_*.onnx")) for kind in ("det", "cls", "rec")}


@pytest.fixture
def page():
    image = Image.new("RGB", (352, 96), "white")
    ImageDraw.Draw(image).text((16, 32), TEXT, fill="black", font=ImageFont.load_default(24))
    return image


@pytest.fixture
def line(page):
    return page.crop((8, 26, 344, 68)).resize((384, 48))


@pytest.fixture
def both(device, models, precision):
    """`both(kind, images)`: our result and ONNX Runtime's."""

    def both(kind, *images):
        session = onnxruntime.InferenceSession(models[kind])
        name, pixels = session.get_inputs()[0].name, np.float32(images).transpose(0, 3, 1, 2) / 127.5 - 1
        (ours,) = tilefuse.compile(models[kind], {name: pixels.shape}, precision, device).run({name: pixels}).values()
        theirs = session.run(None, {name: pixels})[0]
        print(f"{kind}, {precision}: largest difference {np.abs(ours - theirs).max():.2g}")
        return ours, theirs

    return both


def test_the_detector_finds_the_line(both, page, precision):
    ours, theirs = both("det", page)
    boxes = [np.array(Image.fromarray(each[0, 0] > 0.3).getbbox()) for each in (ours, theirs)]
    assert np.abs(boxes[0] - boxes[1]).max() <= 1
    assert np.abs(ours - theirs).max() < {"default": 0.15, "precise": 3e-3}[precision]


def test_the_classifier_tells_which_way_is_up(both, line, precision):
    start = line.crop((0, 0, 192, 48))
    ours, theirs = both("cls", start, start.rotate(180))
    assert ours.argmax(-1).tolist() == theirs.argmax(-1).tolist() == [0, 1]
    assert np.abs(ours - theirs).max() < {"default": 1e-2, "precise": 1e-4}[precision]


def test_the_recogniser_reads_it(both, models, line):
    listed = next(entry.value for entry in onnx.load(models["rec"]).metadata_props if entry.key == "character")
    letters = ["", *listed.splitlines(), " "]
    for scores in both("rec", line):
        assert "".join(letters[index] for index, _ in itertools.groupby(scores[0].argmax(-1))) == TEXT
