"""`tilefuse embed` against transformers in fp32."""

import importlib.util
import json

import numpy as np
import pytest
from PIL import Image

from tilefuse.vision.checkpoint import Checkpoint

DINOV2 = "facebook/dinov2-small"
VIT = "google/vit-base-patch16-224"


@pytest.fixture(scope="module")
def transformers(require, torch):
    require(importlib.util.find_spec("transformers"), "transformers is not installed")
    return importlib.import_module("transformers")


@pytest.fixture(scope="module")
def reference(torch, transformers):
    """`reference(model, photo)`: its features. With `as_it_is`, the photo is neither resized nor cropped."""

    def reference(model, photo, as_it_is=True):
        steps = {"do_resize": False, "do_center_crop": False} if as_it_is else {}
        pixels = processor_of(transformers, model)(Image.open(photo), return_tensors="pt", **steps)
        network = transformers.AutoModel.from_pretrained(model, dtype=torch.float32)
        options = {"interpolate_pos_encoding": True} if network.config.model_type == "vit" else {}
        with torch.no_grad():
            return network(**pixels, **options).last_hidden_state[0].numpy()

    return reference


def processor_of(transformers, model):
    is_vit = transformers.AutoConfig.from_pretrained(model).model_type == "vit"
    return (transformers.ViTImageProcessorPil if is_vit else transformers.BitImageProcessorPil).from_pretrained(model)


@pytest.fixture
def photo(checkout, tmp_path):
    def photo(name, height=224, width=224):
        Image.open(checkout / "examples" / "photos" / f"{name}.jpg").resize((width, height)).save(
            tmp_path / "photo.png"
        )
        return tmp_path / "photo.png"

    return photo


@pytest.fixture
def embed(tilefuse, tmp_path):
    def embed(*arguments):
        status, _, errors = tilefuse("embed", *arguments, "--out", tmp_path / "features")
        assert status == 0, errors
        return np.load(tmp_path / "features")

    return embed


def assert_close(features, expected, mean_cosine=0.999):
    assert (features.dtype, features.shape) == (np.float32, expected.shape)
    features, expected = features.astype(np.float64), expected.astype(np.float64)
    lengths = np.linalg.norm(features, axis=1), np.linalg.norm(expected, axis=1)
    cosines = np.sum(features * expected, axis=1) / (lengths[0] * lengths[1])
    print(f"cosine: mean {cosines.mean():.7f}, worst {cosines.min():.7f}")
    assert cosines.mean() >= mean_cosine
    assert cosines.min() >= 0.98
    np.testing.assert_allclose(*lengths, rtol=0.05)


@pytest.mark.parametrize("name", ["astronaut", "cat", "coffee"])
def test_dinov2_matches(embed, reference, photo, name):
    path = photo(name)
    options = [] if name == "cat" else ["--size", "224"]  # without it, even a photo of this size is zoomed
    assert_close(embed(path, *options), reference(DINOV2, path, as_it_is=bool(options)))


def test_precise_matches_more_closely(embed, reference, photo):
    path = photo("astronaut")
    assert_close(embed(path, "--size", "224", "--precise"), reference(DINOV2, path), mean_cosine=0.9999)


def test_threads_change_no_bit_and_every_output_is_written(embed, checkout, tmp_path):
    path = checkout / "examples" / "photos" / "cat.jpg"
    features = embed(path, "--threads", 1, "--picture", tmp_path / "picture.png", "--report", tmp_path / "report.json")
    assert embed(path, "--threads", 2).tobytes() == features.tobytes()

    report = json.loads((tmp_path / "report.json").read_text())
    assert report["findings"] == []
    assert report["forward_seconds"] > 0
    assert sum("attention" in program["name"] for program in report["programs"]) == 12
    picture = np.asarray(Image.open(tmp_path / "picture.png"))
    assert picture.shape == (448, 2 * 448 + 8, 3)
    assert len(np.unique(picture[:, -448:].reshape(-1, 3), axis=0)) in range(200, 257), "one colour for each patch"


def test_a_sharded_bf16_vit_classifier_matches_and_is_never_overwritten(
    embed, refusal, reference, photo, torch, transformers, tmp_path
):
    torch.manual_seed(0)
    config = transformers.ViTConfig(
        hidden_size=96, num_hidden_layers=2, num_attention_heads=4, intermediate_size=200, image_size=64, patch_size=16
    )
    network = transformers.ViTForImageClassification(config)
    for parameter in network.parameters():
        parameter.data += 0.05 * torch.randn_like(parameter)
    folder = tmp_path / "mon modèle"
    network.bfloat16().save_pretrained(folder, max_shard_size="200KB")
    transformers.ViTImageProcessorPil(image_mean=[0.2, 0.5, 0.7], image_std=[0.5, 0.3, 0.4]).save_pretrained(folder)

    path = photo("coffee", 50, 117)
    assert_close(embed(path, "--model", folder, "--size", "50x117", "--check"), reference(folder, path))
    for victim in folder.iterdir():
        content = victim.read_bytes()
        assert "would overwrite" in refusal("embed", path, "--model", folder, "--report", victim)
        assert victim.read_bytes() == content


@pytest.mark.parametrize("model", [DINOV2, VIT])
@pytest.mark.parametrize("sides", [(300, 451), (1001, 333), (90, 100)])
def test_photos_are_framed_as_the_preprocessor_frames_them(transformers, photo, model, sides):
    image, checkpoint = Image.open(photo("cat", *sides)), Checkpoint(model)
    expected = processor_of(transformers, model)(image, do_rescale=False, do_normalize=False)["pixel_values"][0]
    framed = np.asarray(checkpoint.framing.apply(image, checkpoint.size), np.float32)
    np.testing.assert_allclose(framed, np.moveaxis(np.asarray(expected), 0, -1), atol=2)


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        *((kind, {}) for kind in ("Bit", "ViT", "DeiT", "CLIP", "Beit")),
        ("Bit", {"size": {"height": 300, "width": 240}, "crop_size": {"height": 224, "width": 210}}),
        ("Bit", {"size": 100, "crop_size": 131, "resample": 1}),
        ("Bit", {"do_resize": False}),
        ("Bit", {"do_resize": False, "do_center_crop": False, "do_normalize": False}),
        ("Bit", {"size": {"shortest_edge": 126}, "do_center_crop": False, "do_rescale": False}),
        ("ViT", {"size": [64, 96], "resample": 0}),
        ("ViT", {"size": 256, "do_center_crop": True, "crop_size": 200, "rescale_factor": 0.01}),
    ],
    ids=str,
)
@pytest.mark.parametrize("nested", [False, True])
def test_the_network_sees_what_the_preprocessor_would_give_it(transformers, photo, tmp_path, kind, settings, nested):
    settings = settings | {"image_processor_type": f"{kind}ImageProcessor"}
    name, content = ("processor", {"image_processor": settings}) if nested else ("preprocessor", settings)
    (tmp_path / f"{name}_config.json").write_text(json.dumps(content))
    (tmp_path / "config.json").write_text('{"model_type": "dinov2"}')
    theirs = getattr(transformers, f"{kind}ImageProcessorPil").from_pretrained(tmp_path)
    ours = Checkpoint(str(tmp_path)).preprocessor
    mean, std = (np.array(ours.normalisation[key]) for key in ("image_mean", "image_std"))
    for sides in [(224, 224), (301, 150), (90, 233)]:
        image = Image.open(photo("cat", *sides))
        expected = np.moveaxis(np.asarray(theirs(image)["pixel_values"][0]), 0, -1)
        np.testing.assert_allclose(np.asarray(ours.apply(image)), (expected * std + mean) * 255, atol=2.01)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "height", "width", "board"),
    [
        (VIT, 224, 224, "p150"),
        (VIT, 160, 272, "p150-13x10"),
        (DINOV2, 518, 518, "p150"),
        (DINOV2, 101, 333, "p100"),
        (DINOV2, 14, 14, "p150-12x10"),
    ],
)
def test_other_models_sizes_and_boards_match(embed, reference, photo, model, height, width, board):
    path = photo("cat", height, width)
    assert_close(embed(path, "--model", model, "--size", f"{height}x{width}", "--board", board), reference(model, path))
