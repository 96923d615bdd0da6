// Steps that compute kernels with an fp32 DEST in half sync have in common.
#pragma once

#include <cstdint>

#include "api/compute/common.h"
#include "api/compute/compute_kernel_api.h"
#include "api/compute/compute_kernel_hw_startup.h"
#include "api/compute/eltwise_unary/fill.h"
#include "api/compute/tile_move_copy.h"
#include "ops/common/kernels/arguments.h"

namespace tilefuse::kernel {

/// Tiles that one acquire holds.
constexpr uint32_t kDestTiles = 4;

/// Makes `copy_tile` read this buffer.
inline void copy_from(uint32_t buffer) {
    reconfig_data_format_srca(buffer);
    copy_init(buffer);
}

/// Passes DEST from the math thread to the pack thread.
inline void hand_to_packer() {
    tile_regs_commit();
    tile_regs_wait();
}

/// Packs `tiles` slots of DEST as the next `pages` pages of a buffer whose format the packer is set to.
/// Pages beyond the tiles keep blocks of one size, so that none straddles the buffer's end.
inline void push_tiles(uint32_t buffer, uint32_t tiles, uint32_t pages, uint32_t first_slot = 0) {
    cb_reserve_back(buffer, pages);
    for (uint32_t slot = first_slot; slot < first_slot + tiles; ++slot) {
        pack_tile(slot, buffer);
    }
    cb_push_back(buffer, pages);
}

/// Ends a section of DEST whose results all go to one buffer.
inline void finish_section(uint32_t buffer, uint32_t tiles, uint32_t pages, uint32_t first_slot = 0) {
    hand_to_packer();
    push_tiles(buffer, tiles, pages, first_slot);
    tile_regs_release();
}

/// The same from slot 0, into pages that are reserved already, and are pushed later.
inline void finish_section_unpushed(uint32_t buffer, uint32_t tiles) {
    hand_to_packer();
    for (uint32_t slot = 0; slot < tiles; ++slot) {
        pack_tile(slot, buffer);
    }
    tile_regs_release();
}

/// Leaves a tile of one value at the front of a buffer, for good.
[[gnu::noinline]] inline void make_constant(uint32_t buffer, float value) {
    pack_reconfig_data_format(buffer);
    tile_regs_acquire();
    fill_tile_init();
    fill_tile(0, value);
    finish_section(buffer, 1, 1);
    cb_wait_front(buffer, 1);
}

}  // namespace tilefuse::kernel
