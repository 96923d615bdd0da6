#include "emulator/l1.h"

#include <fmt/core.h>

#include "emulator/fault.h"

namespace tilefuse::emulator {

void L1::refuse(std::uint64_t address, std::uint64_t bytes, const char* what) {
    throw Fault{"bad-address", fmt::format("{} {} bytes at address {:#x}, outside L1 ({:#x} to {:#x})", what, bytes,
                                           address, abi::kFirstValidAddress, chip::kL1Bytes)};
}

}  // namespace tilefuse::emulator
