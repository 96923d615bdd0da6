// A core's runs, for either of its data-movement kernels. See contract.h.
#pragma once

#include "ops/banded/contract.h"
#include "ops/device/dataflow.h"

namespace tilefuse::kernel {

using namespace contract::banded;

/// Reads each run into `Page`, and calls `visit(run, words)`.
template <uint32_t Page, class Visit>
void for_each_run(const Args& args, const Visit& visit) {
    const auto table = tensor<kTableSlot>();
    const Span runs = share_of(args.runs, args.cores, core_index(args.grid_width));
    const volatile tt_l1_ptr uint32_t* words = l1_pointer(get_write_ptr(Page));
    for (uint32_t run = runs.first; run < runs.end(); ++run) {
        noc_async_read(table.get_noc_addr(run), get_write_ptr(Page), args.page_bytes());
        noc_async_read_barrier();
        visit(Run{words[0], words[1], words[2]}, words);
    }
}

}  // namespace tilefuse::kernel
