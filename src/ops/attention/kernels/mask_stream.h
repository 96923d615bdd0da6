// Brings each step's tiles of the mask, in the reader or in the writer.
#pragma once

#include <cstdint>

#include "ops/attention/contract.h"
#include "ops/common/kernels/broadcast.h"
#include "ops/softmax/kernels/mask_tiles.h"

namespace tilefuse::kernel {

using namespace contract::attention;

class MaskStream {
public:
    MaskStream(const Schedule& schedule, const contract::MaskLayout& layout, const Work& work)
        : schedule_(schedule),
          layout_(layout),
          work_(work),
          step_(schedule, work),
          sharers_(work.mask.cores, work.mask.sender_x, work.mask.sender_y, kMaskDelivered) {}

    /// Pushes the tiles of the next step, if there is one.
    void bring_next() {
        constexpr uint32_t kTileBytes = get_tile_size(kMask);
        if (!step_.exists()) {
            return;
        }
        const Span keys = step_.keys();
        cb_reserve_back(kMask, schedule_.chunk_tiles);
        const uint32_t address = get_write_ptr(kMask);
        sharers_.share(kMaskRequested, address, keys.count * kTileBytes, [&] {
            const uint32_t matrix = step_.batch() * schedule_.heads + step_.head();
            const uint32_t first_page = layout_.first_page(matrix, step_.row_to_read(work_)) + keys.first;
            read_mask<kTileBytes>(tensor<kMaskSlot>(), layout_, {first_page, keys.count}, step_.tail_keys(), address);
        });
        cb_push_back(kMask, schedule_.chunk_tiles);
        step_.advance();
    }

    void finish() const { sharers_.finish(); }

private:
    const Schedule& schedule_;
    const contract::MaskLayout& layout_;
    const Work& work_;
    Step step_;
    Broadcast sharers_;
};

}  // namespace tilefuse::kernel
