"""What exporters write in pieces comes out as one program, with the same values."""

import numpy as np
import onnx
import pytest
from formulas import assert_close
from onnx_models import Model, rounded

import tilefuse
from tilefuse.checking import Checking
from tilefuse.session import Session

LAYER = ["linear", "attention", "linear", "linear", "linear"]


def linear(model, x, inputs, outputs):
    return model.Add(model.gaussian(outputs, scale=0.2), model.MatMul(x, model.filter(outputs, inputs).T.copy()))


def erf_gelu(model, x):
    return model.Mul(model.Mul(x, model.Add(model.Erf(model.Div(x, 2**0.5)), 1.0)), 0.5)


def halved_erf_gelu(model, x):
    return model.Mul(x, model.Mul(0.5, model.Add(1.0, model.Erf(model.Mul(x, 2**-0.5)))))


def tanh_gelu(model, x):
    inner = model.Mul(0.7978845608, model.Add(x, model.Mul(0.044715, model.Pow(x, 3.0))))
    return model.Mul(model.Mul(x, 0.5), model.Add(model.Tanh(inner), 1.0))


def silu(model, x):
    return model.Mul(model.Sigmoid(x), x)


def clipped_hardswish(model, x):
    return model.Div(model.Mul(x, model.Clip(model.Add(x, 3.0), 0.0, 6.0)), 6.0)


def nearly_gelu(model, x):
    return model.Mul(model.Mul(x, model.Add(model.Erf(model.Div(x, 2.0)), 1.0)), 0.5)


@pytest.mark.parametrize("activation", [erf_gelu, halved_erf_gelu, tanh_gelu, silu, clipped_hardswish, nearly_gelu])
def test_an_activation_ends_its_linear(device, activation):
    model = Model()
    assert model.check(device, activation(model, linear(model, model.input(2, 37, 40), 40, 70))) == ["linear"]


def written_out_norm(model, x, width, axis=-1):
    centred = model.Sub(x, model.ReduceMean(x, axes=[axis]))
    deviation = model.Sqrt(model.Add(model.ReduceMean(model.Pow(centred, 2.0), axes=[axis]), 1e-5))
    shape = [width] + [1] * (-1 - axis)
    return model.Add(
        model.Mul(model.Div(centred, deviation), 1 + model.gaussian(*shape, scale=0.3)), model.gaussian(*shape)
    )


def test_a_norm_over_channels(device):
    model = Model(opset=11)
    x = model.Conv(model.input(2, 16, 5, 7), model.filter(40, 16, 1, 1))
    assert model.check(device, written_out_norm(model, x, 40, axis=-3)) == ["conv2d", "layernorm"]


def attend(model, q, k, v, heads, size, form, mask=None):
    def split(x, *order):
        return model.Transpose(model.Reshape(x, [0, 0, heads, size]), perm=order)

    q, k, v = split(q, 0, 2, 1, 3), split(k, 0, 2, 3, 1), split(v, 0, 2, 1, 3)
    if form == "split scale":
        scores = model.MatMul(model.Mul(q, size**-0.25), model.Mul(k, size**-0.25))
    else:
        scores = model.Div(model.MatMul(q, k), size**0.5)
    weights = model.Softmax(scores if mask is None else model.Add(scores, mask), axis=-1)
    if form == "split scale":
        weights = model.Where(model.IsNaN(weights), 0.0, weights)
    return model.Reshape(model.Transpose(model.MatMul(weights, v), perm=[0, 2, 1, 3]), [0, 0, heads * size])


@pytest.mark.parametrize(("form", "opset", "batch"), [("split scale", 17, 1), ("scaled scores", 11, 2)])
def test_a_small_transformer_layer_is_five_programs(device, form, opset, batch):
    model, width = Model(opset), 64

    def norm(x):
        if opset < 17:
            return written_out_norm(model, x, width)
        return model.LayerNormalization(x, 1 + model.gaussian(width, scale=0.3), model.gaussian(width))

    x = model.input(batch, 37, width)
    for _ in range(2):
        normed = norm(x)
        attended = attend(model, *(linear(model, normed, width, width) for _ in range(3)), 2, 32, form)
        x = model.Add(model.Mul(linear(model, attended, width, width), model.gaussian(width)), x)
        x = model.Add(x, linear(model, erf_gelu(model, linear(model, norm(x), width, 96)), 96, width))
    assert model.check(device, norm(x), tolerance=2e-2) == [*LAYER, *LAYER, "add_layernorm"]


@pytest.mark.parametrize(
    ("rows", "width", "outputs", "names"),
    [
        (37, 64, 40, ["linear"]),
        (700, 96, 2200, ["linear"]),
        (7100, 128, 64, ["linear"]),
        (37, 72, 40, ["layernorm", "linear"]),
        (1500, 512, 160, ["linear"]),
        (4000, 256, 700, ["linear"]),
        (6000, 512, 640, ["layernorm", "linear"]),
    ],
)
def test_a_linear_takes_a_norm_unless_its_cores_could_not_hold_their_rows(device, rows, width, outputs, names):
    model = Model()
    x = model.input(values=rounded(model.gaussian(rows, width) + model.gaussian(rows, 1, scale=30)))
    assert model.check(device, model.linear(model.norm(x), outputs)) == names


def test_a_norm_and_a_residual_reach_their_linears_through_transposes(device):
    model = Model(opset=20)
    x = model.input(2, 37, 64)
    hidden = model.Gelu(model.linear(model.Transpose(model.norm(x), perm=[1, 0, 2]), 96))
    y = model.Add(x, model.Transpose(model.linear(hidden, 64), perm=[1, 0, 2]))
    assert model.check(device, y, tolerance=1e-2) == ["linear", "linear"]


@pytest.mark.parametrize(
    ("batch", "tokens", "hidden", "channels"), [(1, 49, 70, 40), (5, 64, 32, 96), (130, 33, 33, 64)]
)
def test_a_mixer_multiplies_across_tokens_without_transposing(device, batch, tokens, hidden, channels):
    model = Model(opset=20)
    x = model.Relu(model.linear(model.input(batch, tokens, 16), channels))
    mixed = model.linear(model.Gelu(model.linear(model.Transpose(x, perm=[0, 2, 1]), hidden)), tokens)
    y = model.linear(model.Add(x, model.Transpose(mixed, perm=[0, 2, 1])), 8)
    assert model.check(device, y, tolerance=1e-2) == ["linear"] * 4


@pytest.mark.parametrize(("heads", "size"), [(2, 32), (3, 24)])
def test_cross_attention_with_a_mask_that_is_an_input(device, heads, size):
    model, width = Model(), heads * size
    queries, memory = model.input(2, 20, width), model.input(2, 45, width)
    keeps = model.input(values=model.random.random((2, 1, 1, 45)) < 0.7)
    mask = model.Where(keeps, 0.0, float(np.finfo(np.float32).min))
    operands = [linear(model, x, width, width) for x in (queries, memory, memory)]
    names = model.check(device, attend(model, *operands, heads, size, "split scale", mask), tolerance=1.5e-2)
    assert (names.count("attention"), names.count("softmax")) == (1, 0)


def two_masked_attentions(model, mask):
    x = model.input(2, 45, 64)
    for _ in range(2):
        x = attend(model, *(linear(model, x, 64, 64) for _ in range(3)), 2, 32, "scaled scores", mask)
    return x


def padding_mask(model, form):
    keeps = model.input(values=model.random.random((2, 1, 1, 45)) < 0.7)
    if form == "product":
        hidden = model.Sub(1.0, model.Cast(keeps, to=onnx.TensorProto.FLOAT))
        return model.Mul(hidden, -(2.0**127))
    mask = model.Where(keeps, 0.0, -np.inf)
    return model.Add(mask, np.triu(np.full((45, 45), -np.inf, np.float32), 30)) if form == "causal" else mask


@pytest.mark.parametrize("form", ["where", "product", "causal"])
def test_a_mask_that_only_hides_keys_is_not_levelled(device, form):
    model = Model()
    names = model.check(device, two_masked_attentions(model, padding_mask(model, form)), tolerance=1.5e-2)
    assert (names.count("attention"), names.count("level_mask")) == (2, 0)


@pytest.mark.parametrize(("precision", "tolerance"), [("default", 1.5e-2), ("precise", 5e-5)])
@pytest.mark.parametrize("is_constant", [False, True])
def test_a_masks_offset_changes_nothing(device, precision, tolerance, is_constant):
    """A constant needs no program for that, and an input one for all layers."""

    def model_with(offset):
        model = Model()
        values = (offset + np.where(np.tri(45, 45, 9), 0, -2048)).astype(np.float32)
        return model, two_masked_attentions(model, values if is_constant else model.input(values=values))

    (model, y), (plain, z) = model_with(-8192 * (np.arange(45) % 3)[:, None]), model_with(0)
    network = tilefuse.compile(model.proto(y), precision=precision, device=device)
    assert_close(network.run(model.arrays)[y], plain.reference(z)[0], tolerance)
    names = [program.name.partition(" ")[0] for program in network.programs()]
    assert (names.count("attention"), names.count("level_mask")) == (2, 0 if is_constant else 1)


@pytest.mark.parametrize("shape", [(40,), (2, 37, 40), (2, 40, 9, 7), (1, 40, 1, 1), (1, 3, 12, 12)], ids=str)
def test_a_precise_linear_or_convolution_is_balanced_by_one_program(device, shape):
    model, is_image = Model(), len(shape) == 4
    channels = shape[1 if is_image else -1]
    factors = np.geomspace(1e-4, 1e4, channels, dtype=np.float32).reshape((-1, 1, 1) if is_image else -1)
    x = model.input(values=model.gaussian(*shape) * factors)
    if is_image:
        y = model.Conv(x, model.gaussian(50, channels, 3, 3) / factors, pads=[1] * 4, strides=[2, 2])
    else:
        y = model.MatMul(x, model.gaussian(channels, 50) / factors[:, None])
    names = model.check(device, y, tolerance=6e-5, precision="precise")
    assert [name for name in names if name != "split_operand"] == ["elementwise", "conv2d" if is_image else "linear"]


@pytest.mark.parametrize(("has_gain", "shrinkage"), [(True, 0), (False, 0.0028)])
def test_the_dropped_bit_gain_keeps_a_linears_size(device, has_gain, shrinkage):
    model = Model()
    y = model.MatMul(model.Abs(model.input(128, 256)), model.filter(256, 128) * np.float32(1.37))
    actual = tilefuse.compile(model.proto(y), device=device, truncation_gain=has_gain).run(model.arrays)[y]
    expected = model.reference(y)[0]
    assert 1 - np.vdot(actual, expected) / np.vdot(expected, expected) == pytest.approx(shrinkage, abs=5e-4)


@pytest.mark.parametrize(("channels", "fidelity"), [((64, 64), "HiFi3"), ((64, 65), "HiFi2"), ((65, 64), "HiFi2")])
def test_short_products_keep_all_bits_and_are_still_joined(device, channels, fidelity):
    model = Model()
    maps = [model.Relu(model.conv(model.input(1, 16, 9, 11), count)) for count in channels]
    y = model.Add(*(model.conv(x, 40) for x in maps))
    assert model.check(device, y) == ["conv2d"] * 3
    product = tilefuse.compile(model.proto(y), device=device).programs()[-1]
    assert product.kernels[-1].config.math_fidelity.name == fidelity


def test_the_dropped_bit_gain_raises_attentions_scale(device):
    def run(scale, has_gain):
        model = Model()
        q, k, v = linear(model, model.input(1, 40, 32), 32, 32), model.input(1, 32, 40), model.input(1, 40, 32)
        y = model.MatMul(model.Softmax(model.Mul(model.MatMul(q, k), scale)), v)
        return tilefuse.compile(model.proto(y), device=device, truncation_gain=has_gain).run(model.arrays)[y]

    assert not np.array_equal(run(0.25, True), run(0.25, False))
    np.testing.assert_array_equal(run(0.25, True), run(0.25 * 1.0028, False))


def test_attention_whose_weights_are_an_output_stays_in_pieces(device):
    model = Model()
    q, k, v = (model.input(2, 3, 20, 16) for _ in range(3))
    weights = model.Softmax(model.Mul(model.MatMul(q, model.Transpose(k, perm=[0, 1, 3, 2])), 0.25))
    assert model.check(device, model.MatMul(weights, v), weights, tolerance=1.5e-2) == ["matmul", "softmax", "matmul"]


def test_the_attention_operator(device):
    model = Model(opset=23)
    q, k, v = model.input(2, 40, 128), model.input(2, 40, 64), model.input(2, 40, 64)
    y = model.Attention(q, k, v, q_num_heads=4, kv_num_heads=2, is_causal=1)
    assert "attention" in model.check(device, y, tolerance=1.5e-2)


def test_a_chain_of_broadcasting_operands_is_one_program(device):
    model = Model()
    x, gate = model.input(3, 40, 70), model.Sigmoid(model.input(3, 40, 70))
    y = model.Add(model.Mul(gate, x), model.Mul(model.Sub(1.0, gate), model.input(3, 40, 1)))
    assert model.check(device, model.Relu(model.Sub(y, model.gaussian(70)))) == ["elementwise"]


def test_a_chain_too_long_for_one_program_is_cut(device):
    model = Model()
    x = model.input(40, 70)
    for step in range(12):
        x = model.Tanh(model.Add(model.Mul(x, 1 + step / 8), model.input(40, 70)))
    assert 1 < len(model.check(device, x, tolerance=2e-2)) <= 4


def test_a_value_that_is_also_an_output_is_not_folded_away(device):
    model = Model()
    product = model.MatMul(model.input(37, 40), model.filter(50, 40).T.copy())
    norm = model.LayerNormalization(model.Mul(product, 3.0), model.gaussian(50), model.gaussian(50))
    model.check(device, product, norm, linear(model, norm, 50, 20), tolerance=1.5e-2)


def test_a_scale_after_an_activation_or_a_residual_stays_after_it(device):
    model = Model()
    x = model.input(37, 40)
    scaled = model.Mul(model.Relu(linear(model, x, 40, 40)), model.gaussian(40))
    model.check(device, model.Mul(model.Add(linear(model, scaled, 40, 40), x), -2.0), tolerance=1.5e-2)


OPERATORS = {
    "unary": lambda m, x: [f(x) for f in (m.Exp, m.Sin, m.Cos, m.Erf, m.Floor, m.Ceil, m.Sign, m.Neg)],
    "activations": lambda m, x: [f(x) for f in (m.Softplus, m.Elu, m.LeakyRelu, m.HardSigmoid, m.Mish)],
    "positive": lambda m, x: [
        f(m.Add(m.Abs(x), 0.5)) for f in (m.Log, m.Sqrt, m.Reciprocal, lambda y: m.Pow(y, 1.7), lambda y: m.Div(x, y))
    ],
    "variadic": lambda m, x: [
        m.Mean(x, m.gaussian(6), x),
        m.Min(x, 0.5),
        m.PRelu(x, m.gaussian(8, 1, 1)),
        m.Clip(x, None, 0.5),
    ],
    "reductions": lambda m, x: [
        m.ReduceSum(x, [-1], keepdims=0),
        m.ReduceMin(x, [0, 2]),
        m.ReduceL2(x, [1]),
        m.ReduceMean(x),
        m.GlobalMaxPool(x),
        m.GlobalAveragePool(x),
    ],
    "norms": lambda m, x: [
        m.InstanceNormalization(x, m.gaussian(8), m.gaussian(8)),
        m.LayerNormalization(x, m.gaussian(4, 6), axis=2),
    ],
    "layout": lambda m, x: [
        m.DepthToSpace(x, blocksize=2),
        m.DepthToSpace(x, blocksize=2, mode="CRD"),
        m.SpaceToDepth(x, blocksize=2),
        m.Tile(x, [1, 2, 1, 3]),
        m.Squeeze(m.Unsqueeze(x, [0, -1])),
        m.Pad(x, [0, 0, -1, 2, 0, 0, 3, -2], mode="edge"),
        m.Flatten(x, axis=-1),
    ],
    "products": lambda m, x: [
        m.Gemm(m.Flatten(x, axis=3), m.gaussian(64, 5), m.gaussian(6, 1), transA=1, alpha=0.5, beta=2.0),
        m.MatMul(x, m.gaussian(6)),
        m.MatMul(m.gaussian(4), x),
    ],
}


@pytest.mark.parametrize("family", OPERATORS)
def test_each_operator(device, family):
    model = Model(opset=18)
    model.check(device, *OPERATORS[family](model, model.input(2, 8, 4, 6)))


def test_comparisons_give_truth_values(device):
    model = Model()
    x, y = model.input(40, 33), model.input(values=model.random.integers(-1, 2, 33))
    y = model.Cast(y, to=onnx.TensorProto.FLOAT)
    tests = [getattr(model, name)(x, y) for name in ("Less", "LessOrEqual", "Greater", "GreaterOrEqual")]
    tests += [model.Equal(model.Floor(x), y), model.Xor(tests[0], model.Cast(y, to=onnx.TensorProto.BOOL))]
    tests += [model.Not(model.Or(tests[0], model.And(tests[2], tests[4])))]
    model.check(device, *tests, tolerance=0, kind=onnx.TensorProto.BOOL)


def test_softmax_before_opset_13_flattens_the_later_axes(device):
    model = Model(opset=11)
    model.check(device, model.Softmax(model.input(3, 4, 10)))


@pytest.mark.parametrize("function", ["Relu", "Sigmoid", "HardSwish"])
@pytest.mark.parametrize("size", [1, 3])
def test_a_residual_after_a_function_joins_its_product(device, size, function):
    model = Model()
    x = model.input(2, 40, 9, 30)
    assert model.check(device, model.Add(x, getattr(model, function)(model.conv(x, 40, size)))) == ["conv2d"]


@pytest.mark.parametrize("groups", [1, 3])
def test_batch_norm_folds_into_a_transposed_convolution(device, groups):
    model = Model()
    x = model.ConvTranspose(
        model.input(2, 12, 5, 7), model.filter(12, 18 // groups, 2, 2), strides=[2, 2], group=groups
    )
    y = model.BatchNormalization(x, *(model.gaussian(18) for _ in range(3)), 1 + np.abs(model.gaussian(18)))
    assert model.check(device, model.Relu(y)) == ["conv2d", "rearrange"]


@pytest.mark.parametrize(("has_gain", "shrinkage"), [(True, 0), (False, 0.0028)])
def test_a_transposed_convolution_gets_the_gain(device, has_gain, shrinkage):
    model = Model()
    y = model.ConvTranspose(
        model.Abs(model.input(1, 256, 8, 16)), model.filter(256, 32, 2, 2) * np.float32(1.37), strides=[2, 2]
    )
    actual = tilefuse.compile(model.proto(y), device=device, truncation_gain=has_gain).run(model.arrays)[y]
    expected = model.reference(y)[0]
    assert 1 - np.vdot(actual, expected) / np.vdot(expected, expected) == pytest.approx(shrinkage, abs=5e-4)


def test_a_sum_over_a_stack_is_a_chain_of_residuals(device):
    model = Model()
    maps = [model.Unsqueeze(model.conv(model.input(1, 16, 5, 7), 40), [1]) for _ in range(3)]
    assert model.check(device, model.ReduceSum(model.Concat(*maps, axis=1), [1], keepdims=0)) == ["conv2d"] * 3


def test_a_choice_between_equal_constants_is_constant(device):
    """The gate then has equal rows, and so goes into the weights."""
    model = Model()
    time = model.Where(model.input(values=model.random.random((37, 1)) < 0.5), 0.25, np.full((1, 8), 0.25, np.float32))
    gate = model.Mul(model.ReduceMean(time, axes=[1]), model.gaussian(40))
    assert model.check(device, model.Mul(gate, linear(model, model.input(37, 40), 40, 40))) == ["linear"]


def test_an_expand_before_an_elementwise_node_is_not_written_out(device):
    model = Model()
    x = model.input(3, 40, 70)
    y = model.Mul(x, model.Expand(model.input(3, 40, 1), [3, 40, 70]))
    assert model.check(device, model.Add(y, np.repeat(model.gaussian(3, 1, 70), 40, axis=1))) == ["elementwise"]


def test_an_expand_that_gives_the_result_its_shape_stays(device):
    model = Model()
    y = model.Mul(model.Expand(model.input(40, 1), [40, 70]), model.Expand(model.input(40, 1), [40, 70]))
    model.check(device, model.Add(y, np.repeat(model.gaussian(1, 1, 70), 3, axis=0)))


def test_layers_with_equal_weights_on_one_input_run_once(device):
    model = Model()
    x, weight = model.input(37, 40), model.filter(40, 40)
    other = weight.copy()
    other[-1, -1] += 1
    first, second, third = (model.MatMul(x, each) for each in (weight, weight, other))
    assert model.check(device, model.Max(first, model.Mul(second, third)), tolerance=1.5e-2).count("linear") == 2


def test_a_mask_that_is_copied_for_each_head_is_made_once(device):
    model = Model()
    x, keeps = model.input(2, 45, 64), model.input(values=model.random.random((1, 1, 1, 45)) < 0.7)
    for _ in range(2):
        mask = model.Expand(model.Where(keeps, 0.0, -np.inf), [2, 2, 45, 45])
        x = attend(model, *(linear(model, x, 64, 64) for _ in range(3)), 2, 32, "split scale", mask)
    assert sorted(model.check(device, x, tolerance=1.5e-2)) == ["attention"] * 2 + ["elementwise"] + ["linear"] * 2


@pytest.mark.parametrize("left_is_constant", [False, True])
def test_a_precise_product_of_activations_keeps_its_bits(device, left_is_constant):
    model = Model()
    left, right = (model.random.standard_normal(shape, np.float32) for shape in ((37, 70), (3, 50, 70)))
    turned = model.Transpose(model.input(values=right), perm=[0, 2, 1])
    y = model.MatMul(left if left_is_constant else model.input(values=left), turned)
    model.check(device, y, tolerance=3e-6, precision="precise")


def test_a_choice_between_equal_constants_keeps_a_size_that_varies(device):
    model = Model()
    y = model.Where(model.input(values=model.random.random((9, 4)) < 0.5, declared=["n", 4]), 2.0, 2.0)
    network = tilefuse.compile(model.proto(y), capacity={"n": 40}, device=device)
    np.testing.assert_array_equal(network.run(model.arrays)[y], model.reference(y)[0], strict=True)


@pytest.mark.parametrize("keeps", [True, False])
def test_a_nan_in_a_discarded_row_never_meets_the_matrix_unit(keeps):
    model = Model()
    is_empty = np.arange(64)[:, None] % 3 == 0
    x = model.input(values=model.gaussian(64, 32) * ~is_empty)
    rows = linear(model, model.Div(x, model.Abs(x)), 32, 32)
    y = model.Where(model.input(values=is_empty != keeps), *((rows, 2.0) if keeps else (2.0, rows)))
    with Session() as session:
        session.add(Checking())
        actual = tilefuse.compile(model.proto(y), precision="precise").run(model.arrays)[y]
    assert not session.findings()
    assert_close(actual, model.reference(y)[0], 5e-6)
