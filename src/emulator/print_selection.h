// Which cores and processors print, as upstream's variables of the environment say.
#pragma once

#include <cstdint>
#include <optional>

#include "tilefuse/core/grid.h"

namespace tilefuse::emulator {

class PrintSelection {
public:
    /// From TT_METAL_DPRINT_CORES and TT_METAL_DPRINT_RISCVS. One that is unset or empty leaves nothing out. Throws
    /// InvalidInput for a value that cannot be read.
    static PrintSelection from_environment();

    /// The bits of abi::printer that print on a logical core.
    std::uint32_t on(CoreCoord core) const { return !cores_ || contains(*cores_, core) ? processors_ : 0; }

private:
    std::optional<CoreRangeSet> cores_;  // unset for all of them
    std::uint32_t processors_ = 0;
};

}  // namespace tilefuse::emulator
