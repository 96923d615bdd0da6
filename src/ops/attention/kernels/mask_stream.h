// Brings each step's tiles of the mask, in the reader or in the writer.
#pragma once

#include <cstdint>

#include "ops/attention/kernels/pieces.h"
#include "ops/softmax/kernels/mask_tiles.h"

namespace tilefuse::kernel {

class MaskStream {
public:
    MaskStream(const Schedule& schedule, const contract::MaskLayout& layout, const Work& work)
        : schedule_(schedule),
          layout_(layout),
          step_(schedule, work),
          sharers_(work.mask, kMaskRequested, kMaskDelivered) {}

    /// Pushes the tiles of the next step, if there is one.
    [[gnu::noinline]] void bring_next() {
        if (!step_.exists()) {
            return;
        }
        const uint32_t matrix = step_.batch() * schedule_.heads + step_.head();
        const uint32_t first_page = layout_.first_page(matrix, step_.row_to_read()) + step_.keys().first;
        Pieces<kMask, Row>(schedule_, step_, /*key_pages=*/1, sharers_, {layout_, first_page}).push_all();
        step_.advance();
    }

    void finish() { sharers_.finish(); }

private:
    struct Row {
        static constexpr uint32_t kTileBytes = get_tile_size(kMask);
        const contract::MaskLayout& layout;
        uint32_t first_page;

        void start_reading(Span keys, uint32_t address) const {
            start_reading_mask<kTileBytes>(tensor<kMaskSlot>(), {first_page + keys.first, keys.count}, address);
        }
        void tidy(Span keys, uint32_t tail_keys, uint32_t address) const {
            complete_mask<kTileBytes>(layout, keys.count, tail_keys, address);
        }
    };

    const Schedule& schedule_;
    const contract::MaskLayout& layout_;
    Step step_;
    SharedStream sharers_;
};

}  // namespace tilefuse::kernel
