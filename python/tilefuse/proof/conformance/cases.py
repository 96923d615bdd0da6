"""The calls from which every rung starts. Rung b fails if they leave one of the operations' kernels unused."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilefuse import _core, interop, ops, ttnn
from tilefuse.proof.conformance.inputs import BF16, BFP8, DRAM, FP32, L1, Builder, Inputs, download, stand_in_device

Format = _core.DataFormat
Memory = _core.BufferType


@dataclass(frozen=True)
class Case:
    run: Callable[[Inputs], Any]
    #: The operation's stated error, if it uses an SFPU routine. Without one, both backends must give the same bits.
    tolerance: float | None = None
    #: At a port's size, which a card runs but the simulator would take hours for.
    is_large: bool = False

    def results(self, inputs: Inputs) -> list[NDArray[Any]]:
        result = self.run(inputs)
        return [download(each) for each in (result if isinstance(result, tuple) else [result])]


def _example(signature: _core.Signature, example: _core.Example, inputs: Inputs) -> Any:
    """One of the calls that an operation's definition lists."""
    kinds = [parameter.kind for parameter in signature.parameters if parameter.is_operand]
    operands: list[Any] = []
    for shape, kind in zip(example.operands, kinds + kinds[-1:] * len(example.operands), strict=False):
        if kind == _core.ParameterKind.Weight:
            operands.append(inputs.values(shape, math.prod(shape[1:]) ** -0.5))
        elif example.format == Format.UInt8:
            operands.append(interop.unwrap(inputs.image_rows(shape[0], shape[1] // 3)))
        else:
            operands.append(interop.unwrap(inputs.gaussian(shape, example.format)))
    return tuple(interop.wrap(each, inputs.device) for each in _core.call(signature.name, operands, example.options))


def _layernorm(rows: int, width: int, data_format: Format, inputs: Inputs, **options: Any) -> Any:
    x = inputs.gaussian([rows, width], data_format)
    weight, bias = (inputs.gaussian([1, width], data_format) for _ in range(2))
    return ops.add_layernorm(x, inputs.gaussian([rows, width], data_format, L1), weight, bias, **options)


def _own_routines(inputs: Inputs) -> Any:
    x = inputs.gaussian([40, 70], FP32)
    return ops.silu(x), ops.sqrt(ops.sigmoid(x))


def _softmax(rows: int, width: int, data_format: Format, inputs: Inputs) -> Any:
    mask = inputs.mask([rows, width], data_format)
    return ops.softmax(inputs.gaussian([2, rows, width], data_format), 0.7, mask)


def _attention(
    shape: tuple[int, int, int, int],
    data_format: Format,
    inputs: Inputs,
    *,
    masked: bool = False,
    mask_rows: int = 0,
    **options: Any,
) -> Any:
    heads, queries, keys, head_size = shape
    q, k, v = (inputs.gaussian([1, heads, length, head_size], data_format) for length in (queries, keys, keys))
    result = ops.attention(
        q, k, v, inputs.mask([mask_rows or queries, keys], data_format) if masked else None, **options
    )
    if isinstance(result, ops.SplitOperand):
        # A low term is what rounding left over, so only the terms together can be compared.
        return ops.linear(result, inputs.weight(32, heads * head_size, result.precision))
    return result


def _linear(
    shape: tuple[int, int, int], precision: str, data_format: Format, memory: Memory, inputs: Inputs, **options: Any
) -> Any:
    rows, inner, outputs = shape
    x = inputs.gaussian([rows, inner], data_format, memory)
    return ops.linear(x, inputs.weight(outputs, inner, precision), **options)


def _linear_of_parts(precision: str, inputs: Inputs) -> Any:
    parts = [inputs.gaussian([70, 64], FP32), inputs.gaussian([70, 40], BF16)]
    skips = [inputs.gaussian([70, 64], FP32), None]
    return ops.linear(parts, inputs.weight(48, 104, precision, bias=False), skips)


def _balanced_linear(inputs: Inputs) -> Any:
    weight = inputs.values([48, 72]) * np.geomspace(1e-3, 1, 72)
    return ops.linear(inputs.gaussian([70, 72], FP32), ops.prepare_weight(weight, None, "block", device=inputs.device))


def _split_operand(precision: str, inputs: Inputs) -> Any:
    parts = [inputs.gaussian([70, 64], FP32), inputs.gaussian([70, 40], BF16)]
    operand = ops.split_operand(parts, [inputs.gaussian([70, 64], FP32), None], precision)
    return operand, ops.linear(operand, inputs.weight(48, 104, precision))


def _encoder(inputs: Inputs, *, precise: bool = False, fast: bool = False) -> Any:
    """One layer of a plain ViT on 37 tokens."""
    width, mlp_width, patch, side = 128, 256, 8, 48
    config = _core.EncoderConfig(
        width=width, layers=1, heads=2, mlp_width=mlp_width, patch_size=patch, precise=precise, fast=fast
    )
    shapes = {
        "embeddings.cls_token": [width],
        "embeddings.position_embeddings": [(side // patch) ** 2 + 1, width],
    }
    linears = {f"attention.attention.{name}": (width, width) for name in ("query", "key", "value")}
    linears |= {"attention.output.dense": (width, width), "intermediate.dense": (mlp_width, width)}
    linears |= {"output.dense": (width, mlp_width)}
    modules: dict[str, tuple[int, ...]] = {f"encoder.layer.0.{name}": shape for name, shape in linears.items()}
    modules |= dict.fromkeys(["encoder.layer.0.layernorm_before", "encoder.layer.0.layernorm_after"], (width,))
    modules |= {"layernorm": (width,), "embeddings.patch_embeddings.projection": (width, 3 * patch * patch)}
    for name, shape in modules.items():
        shapes |= {f"{name}.weight": list(shape), f"{name}.bias": [shape[0]]}
    weights = {name: inputs.values(shape, shape[-1] ** -0.5 if len(shape) > 1 else 1) for name, shape in shapes.items()}
    encoder = _core.Encoder(inputs.backend, config, side, side, weights.get)
    return encoder.forward(inputs.random.integers(0, 256, (side, side, 3), np.uint8))


def _stock(compute: Callable[[Any, Any], tuple[Any, ...]], inputs: Inputs) -> Any:
    """Stock operations of the stand-in, on two fp32 tensors, for the kernels that only they use."""
    device = stand_in_device(inputs.backend)
    x, y = (ttnn.Tensor.adopt(interop.unwrap(inputs.gaussian([70, 96], FP32)), device) for _ in range(2))
    return tuple(interop.wrap(each.on_device(), inputs.device) for each in compute(x, y))


def _stock_typecasts(x: Any, _: Any) -> tuple[Any, ...]:
    return ttnn.clone(x), ttnn.typecast(x, ttnn.bfloat16)


def _stock_integers(x: Any, y: Any) -> tuple[Any, ...]:
    a, b = (ttnn.typecast(each * 1e6, ttnn.int32) for each in (x, y))
    return a * b, ttnn.bitwise_xor(a, 0x5A5A)


def _stock_routine(x: Any, _: Any) -> tuple[Any, ...]:
    return (ttnn.atan2(x, 0.5),)


def run_network(build: Callable[[Builder], _core.Value], inputs: Inputs, precision: str = "default") -> Any:
    """For what only the graph's passes put together."""
    builder = Builder(inputs)
    builder.graph.output("y", build(builder))
    network = _core.Network(inputs.backend, builder.graph, precision)
    network.write_inputs(builder.arrays)
    network.launch()
    return network.read_outputs()[0]


def _residual_block(builder: Builder) -> _core.Value:
    x = builder.add("relu", builder.conv(builder.input(1, 24, 13, 14), 64, 1))
    y = builder.conv(builder.add("relu", builder.conv(x, 48, 3)), 64, 3)
    return builder.add("max_pool2d", builder.add("relu", builder.add("add", y, x)), kernel_size=2)


def _mobile_block(builder: Builder) -> _core.Value:
    x = builder.add("hardswish", builder.conv(builder.input(2, 16, 9, 10), 72, 1))
    x = builder.add("hardswish", builder.conv(x, 72, 3, groups=72))
    gate = builder.add("hardsigmoid", builder.conv(builder.add("mean", x, dim=[2, 3], keepdim=True), 72, 1))
    return builder.add("add", builder.add("mul", x, gate), builder.add("abs", x))


def _depthwise(builder: Builder) -> _core.Value:
    return builder.conv(builder.input(1, 40, 9, 10), 40, 3, groups=40)


def _transposed_product(builder: Builder) -> _core.Value:
    keys = builder.add("relu", builder.input(3, 50, 72))
    return builder.add("matmul", builder.input(3, 40, 72), builder.add("permute", keys, dims=[0, 2, 1]))


def _wide_block(channels: int, builder: Builder) -> _core.Value:
    """Each core has several panes, or with few channels several strips of windows, which two processors make."""
    x = builder.add("relu", builder.conv(builder.input(2, 16, 61, 70), channels, 1))
    return builder.add("hardswish", builder.add("add", builder.conv(x, channels, 3), x))


def _deep_block(builder: Builder) -> _core.Value:
    """K is cut into slices."""
    x = builder.add("relu", builder.conv(builder.input(1, 16, 7, 7), 512, 1))
    return builder.conv(builder.add("relu", builder.conv(x, 64, 3)), 32, 1)


def _enlargement(builder: Builder) -> _core.Value:
    """The matrix unit blends the pixels."""
    x = builder.conv(builder.input(1, 16, 33, 40), 64, 1)
    return builder.add("interpolate", x, size=[66, 80], mode="bilinear")


def _joined_images(builder: Builder) -> _core.Value:
    """Panes with pairs of rows and with two parts, and a residual after a function."""
    thin = builder.add("relu", builder.conv(builder.input(1, 16, 11, 33), 5, 1))
    x = builder.add("relu", builder.conv(thin, 64, 3))
    return builder.add("add", builder.add("relu", builder.conv(builder.add("cat", x, thin, dim=1), 64, 3)), x)


def _point_layers(builder: Builder) -> _core.Value:
    """Sharded activations, and a reduction of many narrow rows."""
    x = builder.add("relu", builder.linear(builder.input(70_000, 8), 16))
    return builder.add(
        "amax", builder.linear(builder.add("add", builder.add("relu", builder.linear(x, 16)), x), 5), dim=1
    )


def _lift(builder: Builder) -> _core.Value:
    """A masked sum of samples at a constant grid, which picks single elements and blends rows."""
    random = np.random.default_rng(0)  # the programs depend on these constants, and must be the same for all seeds
    grid = builder.graph.constant(random.uniform(-1.2, 1.2, (3, 9, 13, 2)).astype(np.float32))
    mask = builder.graph.constant((random.random((3, 1, 9, 13)) < 0.3).astype(np.float32))
    weights = builder.add("mul", builder.add("grid_sample", builder.input(3, 1, 6, 7), grid), mask)
    terms = builder.add("mul", builder.add("grid_sample", builder.input(3, 40, 7, 11), grid), weights)
    return builder.add("sum", terms, dim=0)


def _mixer_block(builder: Builder) -> _core.Value:
    x = builder.linear(builder.input(3, 64, 64), 64)
    hidden = builder.add("gelu", builder.linear(builder.add("permute", x, dims=[0, 2, 1]), 40))
    x = builder.add("add", x, builder.add("permute", builder.linear(hidden, 64), dims=[0, 2, 1]))
    return builder.add("gelu", builder.linear(builder.add("layernorm", x), 96))


CASES = {
    **{
        f"{signature.name}-{example.name}": Case(partial(_example, signature, example), example.tolerance)
        for signature in _core.signatures()
        for example in signature.examples
    },
    "network-residual": Case(partial(run_network, _residual_block)),
    "network-mobile": Case(partial(run_network, _mobile_block), 8e-3),
    "network-precise-depthwise": Case(partial(run_network, _depthwise, precision="precise")),
    "network-transposed-product": Case(partial(run_network, _transposed_product)),
    "network-wide": Case(partial(run_network, partial(_wide_block, 32))),
    "network-wide-thin": Case(partial(run_network, partial(_wide_block, 8))),
    "network-deep": Case(partial(run_network, _deep_block)),
    "network-enlargement": Case(partial(run_network, _enlargement)),
    "network-joined-images": Case(partial(run_network, _joined_images)),
    "network-points": Case(partial(run_network, _point_layers)),
    "network-lift": Case(partial(run_network, _lift)),
    "network-mixer": Case(partial(run_network, _mixer_block), 5e-3),
    "own-routines-fp32": Case(_own_routines),
    "layernorm-add-bf16-partners": Case(partial(_layernorm, 70, 384, BF16, cores_per_row=3), 5e-3),
    "layernorm-moge2": Case(partial(_layernorm, 1825, 1024, BF16), 5e-3, is_large=True),
    "softmax-fp32-masked": Case(partial(_softmax, 40, 200, FP32), 6e-7),
    "attention-bf16": Case(partial(_attention, (2, 70, 300, 64), BF16), 1.5e-2),
    "attention-bf16-key-mask": Case(partial(_attention, (2, 70, 300, 32), BF16, masked=True, mask_rows=1), 1.5e-2),
    "attention-bfp8-approximate": Case(partial(_attention, (2, 40, 70, 32), BFP8, approximate=True), 5e-2),
    "attention-fp32-masked": Case(partial(_attention, (2, 40, 70, 24), FP32, masked=True, truncate_scores=True), 3e-3),
    "attention-bf16-long": Case(partial(_attention, (1, 40, 2100, 96), BF16), 1.5e-2),
    "attention-fp32-long": Case(partial(_attention, (1, 70, 2100, 32), FP32, masked=True), 3e-3),
    "attention-fp32-few-assistants": Case(partial(_attention, (8, 321, 200, 32), FP32, masked=True), 3e-3),
    # The variant with the most code.
    "attention-fp32-every-option": Case(
        partial(_attention, (2, 40, 70, 32), FP32, masked=True, truncate_scores=True, approximate=True, split="hilo"),
        5e-2,
    ),
    "attention-fp32-hilo": Case(partial(_attention, (2, 40, 70, 32), FP32, split="hilo"), 3e-3),
    "attention-fp32-block": Case(partial(_attention, (2, 40, 70, 32), FP32, split="block"), 3e-3),
    "attention-precise": Case(partial(_attention, (2, 40, 70, 24), FP32, masked=True, precise=True), 1e-5),
    "attention-precise-long": Case(partial(_attention, (1, 40, 2100, 96), FP32, precise=True), 1e-5),
    "attention-precise-block": Case(partial(_attention, (2, 40, 70, 32), FP32, precise=True, split="block"), 1e-4),
    "attention-precise-bf16": Case(partial(_attention, (2, 40, 70, 32), BF16, precise=True), 5e-3),
    "attention-moge2": Case(partial(_attention, (16, 1825, 1825, 64), BF16), 1.5e-2, is_large=True),
    "linear-bf16": Case(partial(_linear, (257, 200, 300), "bf16", BF16, DRAM)),
    "linear-bf16-long": Case(partial(_linear, (40, 4096, 64), "bf16", BF16, DRAM)),
    "linear-bf16-staged": Case(partial(_linear, (100, 4096, 100), "bf16", BF16, L1)),
    "linear-bfp8-relu": Case(partial(_linear, (70, 96, 100), "bfp8", BFP8, L1, activation="relu")),
    "linear-bf16-gelu": Case(partial(_linear, (70, 96, 100), "bf16", BF16, L1, activation="gelu"), 8e-3),
    "linear-bf16-gelu-tanh": Case(partial(_linear, (70, 96, 100), "bf16", BF16, L1, activation="gelu_tanh")),
    "linear-bf16-silu": Case(partial(_linear, (70, 96, 100), "bf16", BF16, L1, activation="silu"), 8e-3),
    "linear-bf16-parts": Case(partial(_linear_of_parts, "bf16")),
    "linear-hilo": Case(partial(_linear, (70, 200, 100), "hilo", FP32, DRAM)),
    "linear-block": Case(partial(_linear, (70, 200, 100), "block", FP32, DRAM)),
    "linear-block-parts": Case(partial(_linear_of_parts, "block")),
    "linear-block-balanced": Case(_balanced_linear),
    "linear-moge2": Case(partial(_linear, (1825, 1024, 4096), "bf16", BF16, DRAM), is_large=True),
    "linear-frnet": Case(partial(_linear, (80_000, 64, 256), "block", FP32, DRAM), is_large=True),
    "operand-hilo": Case(partial(_split_operand, "hilo")),
    "operand-block": Case(partial(_split_operand, "block")),
    "stock-typecasts": Case(partial(_stock, _stock_typecasts)),
    "stock-integers": Case(partial(_stock, _stock_integers)),
    "stock-routine": Case(partial(_stock, _stock_routine), 1e-6),
    "encoder": Case(_encoder, 1.5e-2),
    "encoder-precise": Case(partial(_encoder, precise=True), 1e-4),
    "encoder-fast": Case(partial(_encoder, fast=True), 5e-2),
}
