// The release of ttnn whose behaviour the emulator follows.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tilefuse::emulator {

inline constexpr std::string_view kOldestRelease = "0.68.0";
inline constexpr std::string_view kNewestRelease = "0.81.1";

struct Release {
    enum class Source : std::uint8_t {
        Default,  ///< nothing names one
        Option,
        Wheel,
        Headers,  ///< a guess, from the files of a source tree
    };

    std::string version = std::string(kNewestRelease);
    Source source = Source::Default;
    /// The N of the release 0.N that is followed: this one, or else the nearest that the emulator knows.
    std::uint32_t followed = 0;
    /// Empty if the emulator knows this release.
    std::string warning = {};
};

/// The first of: `chosen`; TILEFUSE_TTNN_RELEASE; the version of the wheel at `upstream_root`; what the headers there
/// suggest; the newest release. Throws InvalidInput if one of the first two is not a version.
Release find_release(const std::string& chosen, const std::string& upstream_root);

}  // namespace tilefuse::emulator
