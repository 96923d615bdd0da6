#include "emulator/compute/dest.h"

#include <fmt/format.h>

#include "emulator/fault.h"

namespace tilefuse::emulator::compute {

void Dest::reset(bool is_fp32, bool full_sync) {
    written_ = 0;
    math_first_ = 0;
    pack_first_ = 0;
    is_fp32_ = is_fp32;
    full_sync_ = full_sync;
}

void Dest::release() {
    written_ &= ~slot_bits(pack_first_, span());
    pack_first_ = other_half(pack_first_);
}

void Dest::refuse(std::string_view call, std::uint64_t index) const {
    throw Fault{"dest-overflow",
                fmt::format("{} uses DEST slot {}, but there are only {} with {} DEST in {} sync", call, index,
                            capacity(), is_fp32_ ? "an fp32" : "a 16-bit", full_sync_ ? "full" : "half"),
                full_sync_ ? "Work on fewer tiles in one acquire."
                           : "Work on fewer tiles in one acquire, or set dst_full_sync_en, which doubles the slots."};
}

}  // namespace tilefuse::emulator::compute
