// Writes of one word that the call carries with it.
//
// Blackhole can hang on a true inline write to L1, so Metalium flushes earlier writes, puts the word in L1 and sends it
// as an ordinary write, ignoring the byte enables. Only the stateful form and register targets are truly inline.
#pragma once

#include <cstdint>

#include "internal/dataflow/noc_commands.h"
#include "internal/risc_attribs.h"

TILEFUSE_API bool is_l1_address(uint64_t addr) { return tilefuse::noc::low(addr) < NOC_REG_SPACE_START_ADDR; }

namespace tilefuse::noc {

template <InlineWriteDst Target, bool Flush>
TILEFUSE_API void write_word(Word noc, std::uint64_t destination, Word value, Word byte_enables, Word flags,
                             Word staging_address, Word receivers) {
    const bool staged = Target == InlineWriteDst::DEFAULT ? is_l1_address(destination) : Target == InlineWriteDst::L1;
    if (!staged) {
        abi::trap<Trap::NocInlineWrite>(low(destination), high(destination), value, byte_enables, on_noc(noc) | flags,
                                        receivers);
    } else if constexpr (Flush) {
        wait(Barrier::WritesFlushed, noc);
        wait(Barrier::PostedFlushed, noc);
        Command& state = aim(noc, write_cmd_buf, destination, flags);
        state.bytes = kWordBytes;
        abi::trap<Trap::NocInlineWrite>(low(destination), high(destination), value, kAllBytes,
                                        on_noc(noc) | flags | flag::kStaged | state.transaction, receivers);
    } else {
        *reinterpret_cast<volatile Word*>(staging_address) = value;
        write(noc, write_cmd_buf, staging_address, destination, kWordBytes, flags, receivers);
    }
}

}  // namespace tilefuse::noc

template <InlineWriteDst dst_type = InlineWriteDst::DEFAULT, bool posted = false, bool flush = true>
TILEFUSE_API void noc_inline_dw_write(uint64_t addr, uint32_t val, uint8_t be = 0xF, uint8_t noc = noc_index,
                                      uint8_t vc = NOC_UNICAST_WRITE_VC, uint32_t customized_src_addr = 0) {
    using namespace tilefuse::noc;
    write_word<dst_type, flush>(noc, addr, val, be, on_channel(vc) | when(posted, flag::kPosted), customized_src_addr,
                                1);
}

template <InlineWriteDst dst_type = InlineWriteDst::DEFAULT, bool posted = false, bool flush = true>
TILEFUSE_API void noc_inline_mcast_dw_write(uint64_t addr, uint32_t val, uint8_t be = 0xF, uint8_t noc = noc_index,
                                            uint8_t vc = NOC_MULTICAST_WRITE_VC, uint32_t customized_src_addr = 0,
                                            uint32_t num_dest = 1) {
    using namespace tilefuse::noc;
    write_word<dst_type, flush>(noc, addr, val, be, multicast(vc, false) | when(posted, flag::kPosted),
                                customized_src_addr, num_dest);
}

template <bool posted = false, bool set_val = false>
TILEFUSE_API void noc_inline_dw_write_set_state(uint64_t addr, uint32_t val = 0, uint8_t be = 0xF,
                                                uint8_t cmd_buf = write_at_cmd_buf, uint8_t noc = noc_index,
                                                uint8_t vc = NOC_UNICAST_WRITE_VC) {
    using namespace tilefuse::noc;
    Command& state = aim(noc, cmd_buf, addr, on_channel(vc) | when(posted, flag::kPosted));
    state.remote_low = low(addr);
    state.byte_enables = be;
    if constexpr (set_val) {
        state.value = val;
    }
}

/// `addr` is the new offset with `update_addr_lo`, and the new core as NOC_XY_ENCODING with `update_addr_hi`.
template <bool update_addr_lo = false, bool update_counter = true, bool posted = false, bool update_addr_hi = false,
          bool update_val = false, InlineWriteDst dst_type = InlineWriteDst::DEFAULT>
TILEFUSE_API void noc_inline_dw_write_with_state(uint32_t val, uint32_t addr = 0, uint8_t cmd_buf = write_at_cmd_buf,
                                                 uint8_t noc = noc_index) {
    using namespace tilefuse::noc;
    Command& state = command(noc, cmd_buf);
    if constexpr (update_addr_lo) {
        state.remote_low = addr;
        state.byte_enables = kAllBytes;
    } else if constexpr (update_addr_hi) {
        state.remote_high = high(uint64_t{addr} << NOC_ADDR_COORD_SHIFT);
    }
    if constexpr (update_val) {
        state.value = val;
    }
    tilefuse::abi::trap<Trap::NocInlineWrite>(state.remote_low, state.remote_high, state.value, state.byte_enables,
                                              on_noc(noc) | flag::kStateful | counted_if(update_counter) | state.flags,
                                              1);
}
