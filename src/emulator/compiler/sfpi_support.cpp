#include "emulator/compiler/sfpi_support.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "tilefuse/core/resources.h"

namespace tilefuse::emulator {

bool mentions_sfpi(const std::string& diagnostics) {
    constexpr auto kWords = std::to_array<std::string_view>({"sfpi",
                                                             "_sfpu_",
                                                             "sfpu::",
                                                             "Sfpu",
                                                             "SFPU_",
                                                             "TT_",
                                                             "TTI_",
                                                             "lltt",
                                                             "vFloat",
                                                             "vInt",
                                                             "vUInt",
                                                             "vConst",
                                                             "dst_reg",
                                                             "math::",
                                                             "p_sfp",
                                                             "p_setrwc",
                                                             "addr_mod",
                                                             "ADDR_MOD",
                                                             "InstrMod",
                                                             "BinaryOp",
                                                             "replay_buf",
                                                             "prng_seed",
                                                             "ckernel_",
                                                             "cmath_common",
                                                             "llk_assert",
                                                             "LLK_ASSERT",
                                                             ".h: No such file",
                                                             ".h' file not found"});
    return std::ranges::any_of(kWords,
                               [&](std::string_view word) { return diagnostics.find(word) != std::string::npos; });
}

bool needs_upstream_routines(const std::string& diagnostics, const std::string& included) {
    return diagnostics.find("sfpu") != std::string::npos || included.find("/ckernel_sfpu_exp.h") != std::string::npos ||
           included.find("/ckernel_sfpu_recip.h") != std::string::npos;
}

std::vector<std::string> sfpi_flags(const std::string& upstream_root) {
    // With the second, upstream's routines do without the one instruction that is not emulated.
    std::vector<std::string> flags{"-DTILEFUSE_SFPI", "-DDISABLE_SFPLOADMACRO",
                                   "-I" + resource_path("emulator/metalium/sfpi")};
    if (!upstream_root.empty()) {
        for (const char* folder : {"hw/ckernels/blackhole/metal/llk_api/llk_sfpu",
                                   "hw/ckernels/blackhole/metal/llk_api", "tt-llk/tt_llk_blackhole/common/inc",
                                   "tt-llk/common", "third_party/tt_llk/tt_llk_blackhole/common/inc", "hw/inc"}) {
            flags.push_back("-I" + upstream_root + "/tt_metal/" + folder);
        }
    }
    return flags;
}

}  // namespace tilefuse::emulator
