// The emulator's side of DPRINT.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "emulator/compute/dest.h"

namespace tilefuse::emulator {

/// Copies from a kernel's view of memory. Throws Fault for an address that the kernel could not read.
using ReadMemory = std::function<void(std::uint32_t address, std::span<std::byte> bytes)>;

/// The text of one Trap::Print. Only a compute kernel has a `dest`. Throws Fault if the format string does not fit the
/// arguments.
std::string format_print(const ReadMemory& read, const compute::Dest* dest, std::uint32_t format_address,
                         std::uint32_t arguments_address, std::uint32_t argument_count);

}  // namespace tilefuse::emulator
