// Prints a circular buffer's pointers, its words or one of its tiles, and words of L1.
#pragma once

#include <cstdint>

#include "api/debug/dprint.h"

TILEFUSE_API void debug_dump_l1(uint32_t addr, uint32_t num_words) {
    DPRINT("L1[{:#x}] {} words:\n", addr, num_words);
    for (uint32_t at = addr; at < addr + num_words * sizeof(uint32_t); at += sizeof(uint32_t)) {
        DPRINT("  [{:#x}] {:#010x}\n", at, uint32_t{*reinterpret_cast<const volatile uint32_t*>(at)});
    }
}

/// The words are those at the buffer's front.
TILEFUSE_API void debug_dump_cb(uint32_t cb_id, uint32_t num_words = 0) {
    const LocalCBInterface& buffer = get_local_cb_interface(cb_id);
    DPRINT("CB{} sz={} rd={} wr={} ack={} rcv={}\n", cb_id, buffer.fifo_size, buffer.fifo_rd_ptr, buffer.fifo_wr_ptr,
           buffer.tiles_acked, buffer.tiles_received);
    const auto* front = reinterpret_cast<const volatile uint32_t*>(buffer.fifo_rd_ptr << cb_addr_shift);
    for (uint32_t index = 0; index < num_words; ++index) {
        DPRINT("  [{}] {:#010x}\n", index, uint32_t{front[index]});
    }
}

#ifdef COMPILE_FOR_TRISC
TILEFUSE_API void debug_dump_cb_typed(uint32_t cb_id, uint32_t tile_idx = 0, bool untilize = true) {
    DPRINT("CB{} tile {} (typed):\n{}", cb_id, tile_idx, TSLICE(cb_id, tile_idx, {0, 32, 1, 0, 32, 1}, true, untilize));
}
#else
TILEFUSE_API void debug_dump_cb_typed(uint32_t cb_id, uint32_t tile_idx = 0, bool cb_type = TSLICE_INPUT_CB,
                                      bool untilize = true) {
    DPRINT("CB{} tile {} (typed):\n{}", cb_id, tile_idx,
           TSLICE(cb_id, tile_idx, {0, 32, 1, 0, 32, 1}, cb_type, TSLICE_RD_PTR, true, untilize));
}
#endif
