"""`tilefuse embed` reads checkpoints in the forms that they come in, and refuses bad input in one line."""

import json
import struct
import zlib
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from PIL import Image
from safetensors.numpy import save_file

from tilefuse.vision.checkpoint import Checkpoint

CONFIG = {"model_type": "dinov2", "hidden_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
TENSORS = {"embeddings.cls_token": np.arange(64.0).reshape(1, 1, 64) / 8, "layernorm.bias": np.full(64, -1.5)}
EMBED = ("embed", "photo.png", "--model", "model", "--out", "out.npy", "--report", "report.json")


def write_json(name, content):
    Path("model", name).write_text(json.dumps(content))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """A photo, and a checkpoint that lacks most of its weights."""
    monkeypatch.chdir(tmp_path)
    Image.effect_noise((40, 30), 50).save("photo.png")
    Path("model").mkdir()
    write_json("config.json", CONFIG)
    save_file(TENSORS, "model/model.safetensors")
    yield
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model", "photo.png"], "nothing is written"


@pytest.mark.parametrize("dtype", [np.float32, np.float16, ml_dtypes.bfloat16])
@pytest.mark.parametrize("prefix", ["", "dinov2.", "model.vit."])
def test_shards_of_any_float_type_and_prefix_give_the_same_weights(dtype, prefix):
    Path("model/model.safetensors").unlink()
    file_of = {prefix + name: f"part-{number}.safetensors" for number, name in enumerate(TENSORS)}
    write_json("model.safetensors.index.json", {"weight_map": file_of})
    for name, values in TENSORS.items():
        save_file({prefix + name: values.astype(dtype)}, f"model/{file_of[prefix + name]}")
    weights = Checkpoint("model").weights
    for name, values in TENSORS.items():
        np.testing.assert_array_equal(weights.read(name), values.astype(np.float32), strict=True)
    assert weights.read("pooler.dense.bias") is None


@pytest.mark.parametrize(
    ("preprocessor", "size", "zoom"),
    [
        ({}, (224, 224), 1),
        ({"size": {"shortest_edge": 300}, "crop_size": {"height": 280, "width": 420}}, (280, 420), 300 / 280),
        ({"size": {"height": 98, "width": 140}, "do_center_crop": False}, (98, 140), None),
    ],
)
def test_the_preprocessor_gives_size_and_framing(preprocessor, size, zoom):
    write_json("preprocessor_config.json", preprocessor)
    checkpoint = Checkpoint("model")
    assert (checkpoint.size, checkpoint.framing.zoom) == (size, zoom)


@pytest.mark.parametrize(
    "preprocessor",
    [
        {"image_processor_type": "ConvNextImageProcessor"},
        {"feature_extractor_type": "DPTFeatureExtractor"},
        {"auto_map": {"AutoImageProcessor": "own.Processor"}},
        {"size": {"shortest_edge": 224, "longest_edge": 300}},
        {"size": {"max_height": 224, "max_width": 224}},
        {"crop_size": {"shortest_edge": 224}},
        {"do_pad": True},
        {"do_resize": "no"},
    ],
    ids=str,
)
def test_a_preprocessor_that_cannot_be_followed_is_refused_by_its_key(refusal, preprocessor):
    write_json("preprocessor_config.json", preprocessor)
    assert f"{next(iter(preprocessor))} must be" in refusal(*EMBED)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"model_type": "resnet"}, "unknown architecture 'resnet'"),
        ({"model_type": "dinov2_with_registers"}, "unknown architecture"),
        ({"model_type": None}, "unknown architecture"),
        ({"use_swiglu_ffn": True}, "SwiGLU"),
        ({"hidden_act": ["mish"]}, "hidden_act"),
        ({"hidden_size": "64"}, "hidden_size"),
        ({"hidden_size": 10**30}, "hidden_size"),
        ({"num_attention_heads": 0}, "num_attention_heads"),
        ({"num_attention_heads": 7}, "heads"),
        ({"patch_size": [14, 16]}, "square"),
        ({"model_type": "vit", "image_size": [128, 512]}, "image_size must be square"),
        ({"num_channels": 1}, "num_channels"),
        ({"layer_norm_eps": float("nan")}, "layer_norm_eps"),
        ({}, "embeddings."),
    ],
)
def test_a_network_that_cannot_run_is_refused(refusal, change, cause):
    write_json("config.json", CONFIG | change)
    assert cause in refusal(*EMBED)


@pytest.mark.parametrize("name", ["photo.png", "model/config.json", "model/model.safetensors"])
@pytest.mark.parametrize("kept", [0, 0.05, 0.9])
def test_a_truncated_file_is_named(refusal, name, kept):
    content = Path(name).read_bytes()
    Path(name).write_bytes(content[: int(kept * len(content))])
    assert name in refusal(*EMBED)


def test_weights_must_be_floats_in_safetensors(refusal):
    save_file({name: values.astype(np.int8) for name, values in TENSORS.items()}, "model/model.safetensors")
    with pytest.raises(ValueError, match="I8"):
        Checkpoint("model").weights.read("layernorm.bias")
    Path("model/model.safetensors").rename("model/pytorch_model.bin")
    assert "safetensors only" in refusal(*EMBED)
    write_json("model.safetensors.index.json", {"weight_map": {"layernorm.bias": "part-2.safetensors"}})
    assert "no part-2.safetensors" in refusal(*EMBED)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--size", "0x224"], "0x224"),
        (["--size", "5x5"], "patch"),
        (["--size", "60000x60000"], "tokens"),
        (["--size", "99999999999x224"], "99999999999"),
        (["--size", "large"], "height and a width"),
        (["--model", "./absent"], "no model folder"),
        (["--model", "model/model.safetensors"], "give the folder"),
        (["--model", "not a name"], "neither a folder nor"),
        (["--picture", "absent/picture.png"], "no folder"),
        (["--picture", "photo.png"], "same file"),
    ],
)
def test_a_bad_option_is_refused(refusal, options, cause):
    assert cause in refusal(*EMBED, *options)


def test_an_absurdly_large_photo_is_refused_before_it_is_decoded(refusal):
    png = Path("photo.png").read_bytes()
    header = b"IHDR" + struct.pack(">II", 50_000, 50_000) + png[24:29]
    Path("photo.png").write_bytes(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])
    assert "2500000000 pixels" in refusal(*EMBED)
