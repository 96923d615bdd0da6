// Copies a sharded tensor to an interleaved one, finding its pages in one of the accessor's ways.
// Common arguments: input address, output address, form, then any runtime part of the input's description.
#include "api/dataflow/dataflow_api.h"
#include "api/dataflow/dataflow_buffer.h"
#include "api/tensor/noc_traits.h"

enum class Form {
    PageIds,
    Coordinates,
    Pages,
    EvenThenOddPages,
    ShardPages,
    WholeShards,
    ShardView,
    OwnShards,
};

void kernel_main() {
    constexpr auto kInput = TensorAccessorArgs<0, 3>();
    constexpr auto kOutput = TensorAccessorArgs<kInput.next_compile_time_args_offset()>();
    const auto input = TensorAccessor(kInput, get_common_arg_val<uint32_t>(0));
    const auto output = TensorAccessor(kOutput, get_common_arg_val<uint32_t>(1));
    const auto form = get_common_arg_val<Form>(2);
    const auto& spec = input.dspec();
    const uint32_t page_bytes = input.get_aligned_page_size();
    const uint32_t local = get_write_ptr(0);
    const auto copy = [&](uint64_t source, uint32_t page) {
        noc_async_read(source, local, page_bytes);
        noc_async_read_barrier();
        noc_async_write_page(page, output, local);
        noc_async_write_barrier();
    };

    if (form == Form::PageIds || form == Form::Coordinates) {
        for (uint32_t page = 0; page < spec.tensor_volume(); ++page) {
            std::array<uint32_t, 4> coordinates{};
            for (uint32_t axis = 0; axis < spec.rank(); ++axis) {
                coordinates[axis] = page / spec.tensor_strides()[axis] % spec.tensor_shape()[axis];
            }
            copy(form == Form::PageIds ? input.get_noc_addr(page) : input.get_noc_addr(coordinates), page);
        }
    } else if (form == Form::Pages) {
        for (const auto& page : input.pages()) {
            copy(page.noc_addr(), page.page_id());
        }
    } else if (form == Form::EvenThenOddPages) {
        for (uint32_t first = 0; first < 2; ++first) {
            const auto pages = input.pages(first);
            for (auto page = pages.begin(); page < pages.end(); page += 2) {
                copy(page->noc_addr(), page->page_id());
            }
        }
    } else {
        for (uint32_t shard = 0; shard < spec.num_shards(); ++shard) {
            if (form == Form::OwnShards && !kInput.is_dram && !input.is_local_shard(shard)) {
                continue;
            }
            if (form == Form::WholeShards) {
                noc_async_read_shard(shard, input, local);
            } else if (form == Form::ShardView) {
                Noc().async_read(ShardView(input), DataflowBuffer(0), spec.shard_volume() * page_bytes,
                                 {.shard_id = shard}, {});
            }
            noc_async_read_barrier();
            for (const auto& page : input.shard_pages(shard)) {
                if (form == Form::WholeShards || form == Form::ShardView) {
                    noc_async_write_page(page.page_id(), output,
                                         local + (page.noc_addr() - input.get_shard_noc_addr(shard)));
                } else if (form == Form::ShardPages || kInput.is_dram || input.is_local_page(page.page_id())) {
                    copy(page.noc_addr(), page.page_id());
                }
            }
            noc_async_write_barrier();
        }
    }
}
