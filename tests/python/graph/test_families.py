"""Families of networks from transformers and timm, with seeded weights, against PyTorch's own error in bfloat16."""

import numpy as np
import pytest

import tilefuse

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore")]  # the exporter's own


def depth_anything(transformers):
    backbone = transformers.Dinov2Config(
        hidden_size=64,
        num_hidden_layers=4,
        num_attention_heads=2,
        image_size=70,
        out_indices=[1, 2, 3, 4],
        reshape_hidden_states=False,
    )
    sizes = {"reassemble_hidden_size": 64, "neck_hidden_sizes": [24, 48, 64, 96], "fusion_hidden_size": 32}
    return transformers.DepthAnythingForDepthEstimation(
        transformers.DepthAnythingConfig(backbone_config=backbone, **sizes)
    )


def segformer(transformers):
    config = transformers.SegformerConfig(depths=[1, 1, 1, 1], decoder_hidden_size=64, num_labels=19)
    return transformers.SegformerForSemanticSegmentation(config)


def from_timm(name):
    return pytest.param(lambda _: pytest.importorskip("timm").create_model(name, num_classes=200), id=name)


TIMM = ["mobilenetv3_small_100", "tf_efficientnet_b0", "convnext_atto", "regnety_002", "mobilevit_xxs", "pvt_v2_b0"]


@pytest.mark.parametrize("build", [depth_anything, segformer, *map(from_timm, TIMM)])
def test_a_family_runs_as_exported(torch, device, tmp_path, build):
    torch.manual_seed(0)
    module, x = build(pytest.importorskip("transformers")).eval(), torch.randn(1, 3, 70, 98)
    for layer in module.modules():
        if isinstance(layer, torch.nn.Conv2d | torch.nn.ConvTranspose2d | torch.nn.Linear):
            torch.nn.init.kaiming_normal_(layer.weight, nonlinearity="linear")
    torch.onnx.export(module, (x,), tmp_path / "m.onnx", dynamo=False, opset_version=17, input_names=["x"])
    (ours,) = tilefuse.compile(tmp_path / "m.onnx", device=device).run({"x": x.numpy()}).values()
    with torch.no_grad():
        exact = module(x)[0].numpy()
        theirs = module.bfloat16()(x.bfloat16())[0].float().numpy()
    assert np.linalg.norm(ours - exact) < 2 * np.linalg.norm(theirs - exact)
