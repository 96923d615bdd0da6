"""TensorAccessor over sharded tensors, against the host's own idea of where pages lie."""

import numpy as np
import pytest

ROWS, COLUMNS = 160, 96  # 5 x 3 tiles, so that the last shards are partly empty
LAST_CORE = (1, 1)

SHARDINGS = {
    "height": ("HEIGHT_SHARDED", "L1", (64, 96), "ROW_MAJOR"),
    "width, by columns": ("WIDTH_SHARDED", "L1", (160, 32), "COL_MAJOR"),
    "block": ("BLOCK_SHARDED", "L1", (96, 64), "ROW_MAJOR"),
    "width, in DRAM": ("WIDTH_SHARDED", "DRAM", (160, 32), "ROW_MAJOR"),
}

RUNTIME_RANK, RUNTIME_BANKS, RUNTIME_TENSOR, RUNTIME_SHARD, RUNTIME_COORDINATES, RUNTIME_PAGE = 4, 8, 16, 32, 64, 128
CONTIGUOUS = 1 << 31


def sharded(ttnn, name):
    layout, buffer_type, shape, orientation = SHARDINGS[name]
    last = (2, 0) if buffer_type == "DRAM" else LAST_CORE
    grid = ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(0, 0), ttnn.CoreCoord(*last))])
    shard = ttnn.ShardSpec(grid, shape, getattr(ttnn.ShardOrientation, orientation))
    return ttnn.MemoryConfig(getattr(ttnn.TensorMemoryLayout, layout), getattr(ttnn.BufferType, buffer_type), shard)


@pytest.fixture
def values():
    return np.arange(ROWS * COLUMNS, dtype=np.uint32).reshape(ROWS, COLUMNS)


@pytest.mark.forms("form", "sharded_forms.cpp", "Form")
@pytest.mark.parametrize("sharding", SHARDINGS)
def test_pages_of_a_sharded_tensor(ttnn, launch, upload, download, values, sharding, form):
    number, name = form
    output = upload(np.zeros_like(values), ttnn.uint32)
    tensors = [upload(values, ttnn.uint32, memory_config=sharded(ttnn, sharding)), output]
    on_every_core = name == "OwnShards" and "DRAM" not in sharding
    launch("sharded_forms.cpp", tensors, [number], last_core=LAST_CORE if on_every_core else (0, 0))
    np.testing.assert_array_equal(download(output), values)


@pytest.mark.parametrize("all_at_run_time", [False, True])
def test_a_description_in_runtime_arguments(ttnn, launch, upload, download, values, all_at_run_time):
    source = upload(values, ttnn.uint32, memory_config=sharded(ttnn, "block"))
    output = upload(np.zeros_like(values), ttnn.uint32)
    config, page_bytes, rank, banks, *rest = ttnn.TensorAccessorArgs(source).get_compile_time_args()
    if all_at_run_time:
        config |= RUNTIME_RANK | RUNTIME_BANKS | RUNTIME_TENSOR | RUNTIME_SHARD | RUNTIME_COORDINATES
        fixed, late = [config, page_bytes], [rank, banks, *rest]
    else:
        fixed, late = [config | RUNTIME_TENSOR, page_bytes, rank, banks, *rest[rank:]], rest[:rank]
    fixed += ttnn.TensorAccessorArgs(output).get_compile_time_args()
    launch("sharded_forms.cpp", [source, output], [0, *late], compile_time_args=fixed)
    np.testing.assert_array_equal(download(output), values)


def test_contiguous_shards_and_a_runtime_page_size(launch, words, download):
    source = """
        void kernel_main() {
            constexpr auto sharded = TensorAccessorArgs<0>();
            constexpr auto late = TensorAccessorArgs<sharded.next_compile_time_args_offset(), 2>();
            static_assert(late.next_common_runtime_args_offset() == 3);
            const auto output = TensorAccessor(late, get_common_arg_val<uint32_t>(1));
            auto* places = reinterpret_cast<volatile uint32_t*>(get_write_ptr(0));
            for (uint32_t page = 0; page < 8; ++page) {
                const auto place = TensorAccessor(sharded, 0).get_bank_and_offset(page);
                places[page] = place.bank_id * 100 + place.bank_page_offset;
            }
            noc_async_write_page(1, output, get_write_ptr(0));
            noc_async_write_barrier();
        }"""
    eight_pages_in_four_shards = [1, 64, 1, 2 | CONTIGUOUS, 8, 2, 0x02020102]
    output = words(np.zeros((2, 8)))
    launch(source, [words([[0]]), output], [32], compile_time_args=[*eight_pages_in_four_shards, 2 | RUNTIME_PAGE])
    assert list(download(output)[1]) == [0, 1, 2, 3, 100, 101, 102, 103]


def test_tuples_of_accessors_and_writing_whole_shards(ttnn, launch, upload, download, values):
    source = """
        void kernel_main() {
            const auto [input, output] = make_tensor_accessor_tuple(make_tensor_accessor_args_tuple<2, 0>(), 0);
            using tensor_accessor::detail::get_tensor_accessor_args_cta_offset;
            static_assert(get_tensor_accessor_args_cta_offset<0, 0>() == 0);
            static_assert(get_tensor_accessor_args_cta_offset<2, 0>() == 16);
            static_assert(get_tensor_accessor_args_cta_offset<1, 8>() == 16);
            for (uint32_t shard = 0; shard < input.dspec().num_shards(); ++shard) {
                noc_async_read_shard(shard, input, get_write_ptr(0));
                noc_async_read_barrier();
                noc_async_write_shard(shard, output, get_write_ptr(0));
                noc_async_write_barrier();
            }
        }"""
    tensors = [upload(array, ttnn.uint32, memory_config=sharded(ttnn, "height")) for array in (values, values * 0)]
    assert len(ttnn.TensorAccessorArgs(tensors[0]).get_compile_time_args()) == 8
    addresses = [(ttnn.CoreCoord(0, 0), [tensor.buffer_address() for tensor in tensors])]
    launch(source, tensors, runtime_args=addresses)
    np.testing.assert_array_equal(download(tensors[1]), values)
