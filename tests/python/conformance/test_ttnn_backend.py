"""The ttnn backend on a real device or the vendor's simulator. These run with `--backend=ttnn` only."""

import numpy as np
import pytest

from tilefuse import InvalidInput, _core, interop, ops

# Stores the sum of its runtime arguments, the first of which is their count.
SUMMING_KERNEL = """
#include "api/dataflow/dataflow_api.h"
void kernel_main() {
    auto* sum = reinterpret_cast<volatile uint32_t*>(get_write_ptr(0));
    *sum = 0;
    for (uint32_t index = 0; index < get_arg_val<uint32_t>(0); ++index) *sum += get_arg_val<uint32_t>(index);
    const auto output = TensorAccessor(TensorAccessorArgs<0>(), get_common_arg_val<uint32_t>(0));
    noc_async_write(get_write_ptr(0), output.get_noc_addr(0), 4);
    noc_async_write_barrier();
}
"""
CORE = _core.CoreCoord(0, 0)
CORES = [_core.CoreRange(CORE, CORE)]


@pytest.fixture
def backend(pytestconfig, request):
    if pytestconfig.getoption("backend") != "ttnn":
        pytest.skip("needs --backend=ttnn, with a card or the vendor's simulator")
    return interop.backend_of(request.getfixturevalue("device"))


def summing_program(output, arguments, buffer_over=None):
    kernel = _core.KernelDescriptor()
    kernel.kernel_source, kernel.source_type, kernel.core_ranges = SUMMING_KERNEL, _core.SourceType.SourceCode, CORES
    kernel.compile_time_args = _core.PageMap(output.spec, output.backend().board()).accessor_args()
    kernel.common_runtime_args, kernel.runtime_args = [output.address()], [(CORE, arguments)]
    program = _core.Program()
    program.kernels = [kernel]
    program.cbs = [_core.CbDescriptor(64, CORES, [_core.CbFormatDescriptor(0, output.format, 64)], buffer_over)]
    return program


def words(backend, count, memory=None):
    memory = memory or _core.MemoryConfig()
    return backend.allocate(_core.TensorSpec([1, count], _core.DataFormat.UInt32, _core.Layout.RowMajor, memory))


def first_word(tensor):
    pages = np.empty(tensor.spec.packed_bytes(), np.uint8)
    tensor.backend().read(tensor, pages)
    return pages.view(np.uint32)[0]


def test_cache_hits_take_new_addresses_and_longer_arguments_do_not_hit(backend):
    outputs, entries = [], []
    for arguments in ([2, 5], [2, 7], [40, *range(39)]):
        outputs.append(words(backend, 1))
        backend.launch(summing_program(outputs[-1], arguments), outputs[-1:])
        entries.append(backend.device.num_program_cache_entries())
    assert [first_word(output) for output in outputs] == [7, 9, 40 + sum(range(39))]
    assert np.diff(entries).tolist() == [0, 1]


def test_a_buffer_over_a_tensor_follows_it(backend):
    sharded = _core.MemoryConfig(_core.BufferType.L1, _core.MemoryLayout.HeightSharded, _core.ShardSpec(CORES, (1, 16)))
    output, shards = words(backend, 1), [words(backend, 16, sharded) for _ in range(2)]
    for value, shard in enumerate(shards):
        backend.launch(summing_program(output, [2, value], shard), [shard, output])
    assert [first_word(shard) for shard in shards] == [2, 3]


def test_tensors_cross_without_a_copy_and_free_their_memory(backend, ttnn, upload):
    limit = backend.l1_limit()
    tensor = upload(np.ones((2, 32, 64), np.float32), ttnn.bfloat16, memory_config=ttnn.L1_MEMORY_CONFIG)
    view = interop.wrap(interop.unwrap(tensor).reshaped([1, 2, 32, 64]), like=tensor)
    assert list(view.shape) == [1, 2, 32, 64]
    assert view.buffer_address() == tensor.buffer_address() == backend.l1_limit() < limit
    merged = ops.merge_heads(view)
    assert isinstance(merged, ttnn.Tensor)
    del tensor, view, merged
    assert backend.l1_limit() == limit


def test_tensors_that_our_kernels_cannot_take_are_refused(backend, ttnn, upload):
    values = np.ones((1, 1, 32, 32), np.float32)
    freed = upload(values, ttnn.bfloat16)
    freed.deallocate()
    half_tiles = ttnn.Tensor(tensor=values, layout=ttnn.TILE_LAYOUT, tile=ttnn.Tile([16, 32])).to(backend.device)
    for tensor, cause in ((freed, "deallocated"), (ttnn.Tensor(tensor=values), "on the host"), (half_tiles, "32x32")):
        with pytest.raises(InvalidInput, match=cause):
            ops.merge_heads(tensor)


def test_a_tensor_too_large_for_l1_is_refused(backend):
    with pytest.raises(InvalidInput, match="ttnn cannot allocate"):
        backend.allocate(_core.TensorSpec([16384, 16384], memory=_core.MemoryConfig(_core.BufferType.L1)))
