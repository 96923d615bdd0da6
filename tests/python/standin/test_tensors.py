"""Tensors of the stand-in: values, padding, placement and lifetime."""

import sys

import numpy as np
import pytest
from onnx_models import Model

from tilefuse import InvalidInput, compile, ops, ttnn

TILE, ROW_MAJOR = ttnn.TILE_LAYOUT, ttnn.ROW_MAJOR_LAYOUT


def numbered(*shape):
    """Small integers, which every dtype but the block formats holds exactly."""
    return (np.arange(np.prod(shape, dtype=int)) % 251).reshape(shape).astype(np.float32)


def sharded(shape, strategy, orientation=None):
    return ttnn.create_sharded_memory_config(shape, ttnn.CoreGrid(x=2, y=2), strategy, orientation)


@pytest.fixture
def without_torch(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)


@pytest.mark.parametrize("layout", [TILE, ROW_MAJOR])
@pytest.mark.parametrize("dtype", [ttnn.float32, ttnn.bfloat16, ttnn.int32, ttnn.uint32, ttnn.uint16, ttnn.uint8])
def test_values_come_back_from_the_device(device, dtype, layout):
    for shape in [(), (5,), (33, 31), (2, 3, 1, 70)]:
        for memory in (ttnn.DRAM_MEMORY_CONFIG, ttnn.L1_MEMORY_CONFIG):
            tensor = ttnn.from_torch(numbered(*shape), dtype, layout=layout, device=device, memory_config=memory)
            assert (tensor.shape, tensor.dtype, tensor.layout, tensor.memory_config()) == (shape, dtype, layout, memory)
            np.testing.assert_array_equal(tensor.to_numpy(), numbered(*shape))


@pytest.mark.parametrize("layout", [TILE, ROW_MAJOR])
@pytest.mark.parametrize("orientation", list(ttnn.ShardOrientation))
@pytest.mark.parametrize("strategy", list(ttnn.ShardStrategy))
def test_values_survive_sharding(device, strategy, orientation, layout):
    values, config = numbered(128, 256), sharded((128, 256), strategy, orientation)
    tensor = ttnn.to_device(ttnn.from_torch(values, ttnn.bfloat16, layout=layout), device, config)
    assert tensor.is_sharded()
    assert tensor.memory_config() == config
    np.testing.assert_array_equal(ttnn.from_device(tensor).to_numpy(), values)
    np.testing.assert_array_equal(ttnn.to_memory_config(tensor, ttnn.DRAM_MEMORY_CONFIG).to_numpy(), values)


def test_shards_divide_the_tensor():
    shapes = [sharded((2, 64, 256), strategy).shard_spec.shape for strategy in ttnn.ShardStrategy]
    assert shapes == [[32, 256], [128, 64], [64, 128]]
    with pytest.raises(InvalidInput, match="130 x 256 does not divide"):
        sharded((130, 256), ttnn.ShardStrategy.HEIGHT)


@pytest.mark.parametrize(("pad_value", "expected"), [(None, 0), (7, 7), (-np.inf, -np.inf)])
def test_padding_is_zero_or_the_pad_value(device, without_torch, pad_value, expected):
    tensor = ttnn.from_torch(numbered(3, 40), ttnn.bfloat16, layout=TILE, device=device, pad_value=pad_value)
    assert tensor.padded_shape == [32, 64]
    padded = np.pad(numbered(3, 40), [(0, 29), (0, 24)], constant_values=expected)
    np.testing.assert_array_equal(tensor.cpu().to_torch_with_padded_shape(), padded)


def test_to_torch_gives_numpy_without_torch(without_torch):
    values = ttnn.to_torch(ttnn.from_torch(numbered(1, 1, 2, 3)), torch_rank=2)
    assert isinstance(values, np.ndarray)
    np.testing.assert_array_equal(values, numbered(2, 3))


def test_torch_tensors_keep_their_values_and_types(device, torch):
    values = torch.randn(50, 40, generator=torch.Generator().manual_seed(0), requires_grad=True).T
    for given, dtype in [
        (values, None),
        (values, ttnn.bfloat16),
        (values.bfloat16(), None),
        ((values * 99).int(), None),
    ]:
        back = ttnn.to_torch(ttnn.from_torch(given, dtype, layout=TILE, device=device))
        expected = given.bfloat16() if dtype else given
        assert back.dtype == expected.dtype
        assert torch.equal(back, expected)


def test_block_formats_are_tiled_and_keep_seven_bits(device):
    values = np.random.default_rng(0).uniform(-1, 1, (40, 48))
    tensor = ttnn.from_torch(values, ttnn.bfloat8_b, device=device)
    assert (tensor.layout, tensor.buffer_page_size()) == (TILE, ttnn.tile_size(ttnn.bfloat8_b))
    np.testing.assert_allclose(tensor.to_numpy(), values, atol=2**-7)


# The literal answers of the next three tests are those of ttnn 0.81.1.
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("source", "dtype", "expected"),
    [
        (np.float32, ttnn.uint8, [0, 255, 255, 2, 255, 0, 0, 0, 255, 44]),
        (np.float32, ttnn.uint16, [0, 300, 255, 2, 65535, 0, 0, 0, 65535, 300]),
        (np.float64, ttnn.uint8, [255, 44, 255, 2, 112, 0, 0, 0, 255, 44]),
        (np.float32, ttnn.int32, [-1, 300, 255, 2, 70000, -(2**31), -(2**31), -(2**31), -1, 300]),
        (np.float32, ttnn.uint32, [2**32 - 1, 300, 255, 2, 70000, 3_000_000_000, 2**31, 2**31, 2**32 - 1, 300]),
    ],
)
def test_floats_become_integers_as_in_ttnn(source, dtype, expected):
    values = np.array([-1.5, 300, 255.7, 2.7, 70000, 3e9, np.nan, np.inf, -1.5, 300], source)
    assert ttnn.from_torch(values, dtype).to_list() == expected
    assert ttnn.from_torch(values[None], dtype, layout=TILE).to_list() == [expected[:8] + expected[:2]]


@pytest.mark.parametrize(
    ("dtype", "values", "expected"),
    [
        (ttnn.bfloat8_b, [np.nan, 1, np.inf, -np.inf], [np.nan, 0, np.inf, -np.inf]),
        (ttnn.bfloat4_b, [np.nan, 1, np.inf, -np.inf], [np.nan, 0, np.inf, -np.inf]),
        (ttnn.bfloat8_b, [1.99999, 1.0078125, 1.0234375, 0.00781251], [1.984375, 1, 1.03125, 0]),
    ],
)
def test_block_formats_round_and_keep_nan_as_in_ttnn(dtype, values, expected):
    np.testing.assert_array_equal(ttnn.from_torch(np.array([values], np.float32), dtype).to_numpy(), [expected])


def test_to_layout_changes_the_dtype_only_on_a_device(device):
    tensor = ttnn.from_torch(np.full((3, 5), 1.003, np.float32))
    tiled = ttnn.to_layout(tensor, TILE, ttnn.bfloat16, ttnn.L1_MEMORY_CONFIG)
    assert (tiled.dtype, tiled.layout, tiled.memory_config()) == (ttnn.float32, TILE, ttnn.DRAM_MEMORY_CONFIG)
    np.testing.assert_array_equal(tiled.to_numpy(), tensor.to_numpy())
    assert ttnn.to_layout(tensor.to(device), TILE, ttnn.bfloat16).dtype == ttnn.bfloat16


def test_nothing_runs_on_a_closed_device(device):
    tensor = ttnn.from_torch(numbered(32, 32), ttnn.bfloat16, layout=TILE, device=device)
    on_host, model = tensor.cpu(), Model()
    network = compile(model.proto(model.Relu(model.input(32, 32))), device=device)
    ttnn.close_device(device)
    for use in (
        lambda: ops.softmax(tensor),
        lambda: ops.split_heads(tensor, 1),
        lambda: ttnn.generic_op([tensor, tensor], ttnn.ProgramDescriptor()),
        lambda: ttnn.copy_host_to_device_tensor(on_host, tensor),
        lambda: network.run(model.arrays),
        network.launch,
        tensor.to_numpy,
        tensor.buffer_address,
    ):
        with pytest.raises(InvalidInput, match="has been closed"):
            use()
    assert not tensor.is_allocated()
    ttnn.deallocate(tensor)
    np.testing.assert_array_equal(on_host.to_numpy(), numbered(32, 32))


def test_a_host_tensor_is_a_copy():
    values = numbered(4, 4)
    tensor = ttnn.from_torch(values)
    values[:] = 0
    np.testing.assert_array_equal(tensor.to_numpy(), numbered(4, 4))


def test_reshape_is_a_view_where_pages_stay(device):
    tensor = ttnn.from_torch(numbered(64, 40), layout=TILE, device=device)
    view, copy = ttnn.reshape(tensor, (2, 32, -1)), tensor.reshape(40, 64)
    assert view.buffer_address() == tensor.buffer_address() != copy.buffer_address()
    np.testing.assert_array_equal(view.to_numpy(), numbered(2, 32, 40))
    np.testing.assert_array_equal(ttnn.to_layout(copy, ROW_MAJOR).to_numpy(), numbered(40, 64))


def test_filled_tensors(device):
    tensor = ttnn.full([2, 3], 2.5, layout=TILE, device=device)
    assert (tensor.dtype, tensor.to_list()) == (ttnn.bfloat16, [[2.5] * 3] * 2)
    assert ttnn.zeros_like(tensor).device() is device
    ttnn.copy_host_to_device_tensor(ttnn.ones([2, 3], layout=TILE), tensor)
    assert tensor.to_list() == [[1] * 3] * 2
    with pytest.raises(InvalidInput, match="same shape"):
        ttnn.copy_host_to_device_tensor(ttnn.ones([3, 2], layout=TILE), tensor)


def test_memory_is_reused_after_deallocation(device):
    spec = ttnn.TensorSpec([64, 64], ttnn.float32, TILE, ttnn.BufferType.L1)
    first = ttnn.allocate_tensor_on_device(spec, device)
    address = first.buffer_address()
    ttnn.deallocate(first)
    assert not first.is_allocated()
    assert ttnn.empty_like(first).buffer_address() == address
    assert ttnn.empty_like(first).buffer_address() == address, "a tensor that is dropped frees its memory too"
    with pytest.raises(InvalidInput, match="deallocated"):
        first.to_numpy()


def test_impossible_tensors_are_refused(device):
    with pytest.raises(InvalidInput, match="L1"):
        ttnn.empty([16384, 16384], ttnn.float32, TILE, device, ttnn.L1_MEMORY_CONFIG)
    with pytest.raises(InvalidInput, match="on the host"):
        ttnn.zeros([2]).buffer_address()
    with pytest.raises(InvalidInput, match="real numbers"):
        ttnn.from_torch(np.ones(3, complex), ttnn.float32)
    with pytest.raises(TypeError, match=r"ttnn\.Layout"):
        ttnn.from_torch(numbered(2), layout=ttnn.float32)
    ttnn.close_device(device)
    with pytest.raises(InvalidInput, match="closed"):
        ttnn.zeros([2], device=device)
