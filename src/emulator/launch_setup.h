// What every core of a launch shares, worked out once before it starts.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "emulator/compiler/compiled_kernel.h"
#include "emulator/metalium/abi/memory_map.h"
#include "tilefuse/emulator/observer.h"

namespace tilefuse::emulator {

using CompiledKernels = std::vector<std::shared_ptr<const CompiledKernel>>;

/// The firmware block that is the same for all processors of a board.
abi::Firmware board_firmware(const Board& board);

struct LaunchSetup {
    /// Throws KernelFault if the binaries do not fit the chip.
    LaunchSetup(const Board& board, const Program& program, std::span<const Tensor> tensors,
                CompiledKernels kernel_images, std::span<const std::shared_ptr<Observer>> all_observers);

    /// The lowest and highest address of a kernel's stack.
    std::array<std::uint32_t, 2> stack_of(std::uint32_t kernel) const;

    LaunchInfo info;
    CompiledKernels images;
    std::vector<Observer*> observers;  ///< that want events
    Observer::Interest interest;

private:
    void check_sizes() const;
};

}  // namespace tilefuse::emulator
