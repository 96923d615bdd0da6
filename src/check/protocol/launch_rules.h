// What goes wrong between one launch and the next: descriptors that were kept, and ttnn's program cache.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "check/finding_log.h"

namespace tilefuse::check {

/// For one device. Programs with equal `custom_program_hash` are one program to ttnn; the stand-in gives every launch
/// the key that ttnn would use.
class LaunchRules {
public:
    void check(const LaunchInfo& launch, FindingLog& log);

private:
    std::unordered_map<std::uint64_t, std::vector<ProgramTrait>> cached_;  // by key
};

}  // namespace tilefuse::check
