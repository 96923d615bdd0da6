// What a kernel finds in memory. Compiled into kernels and into the emulator.
#pragma once

#include <cstdint>

namespace tilefuse::abi {

// L1 starts at 0. These lie below the user's part of it. Nothing lies at the null pointer.
inline constexpr std::uint32_t kFirstValidAddress = 0x400;
inline constexpr std::uint32_t kZerosAddress = 0x3000;
inline constexpr std::uint32_t kZerosBytes = 512;
inline constexpr std::uint32_t kSemaphoresAddress = 0xA000;
inline constexpr std::uint32_t kSemaphoreStride = 16;
inline constexpr std::uint32_t kArgumentsAddress = 0xA100;

// Code and string literals. On the chip the code lies in L1; here a wild store cannot reach it.
inline constexpr std::uint32_t kCodeAddress = 0x40000000;

// A processor's own RAM: globals and constants from the start, the stack down from the end. The firmware's block
// follows.
inline constexpr std::uint32_t kLocalRamAddress = 0xFFB00000;
inline constexpr std::uint32_t kFirmwareAddress = kLocalRamAddress + 8192;

// The wall clock's registers, low word and high word.
inline constexpr std::uint32_t kClockLowAddress = 0xFFB121F0;
inline constexpr std::uint32_t kClockHighAddress = 0xFFB121F8;

/// One processor's view of a circular buffer, laid out as Metalium's LocalCBInterface. Kernels may move the pointers.
/// Sizes and pointers count bytes on a data-movement processor, and 16-byte units in a compute kernel.
struct BufferInterface {
    std::uint32_t fifo_size;
    std::uint32_t fifo_limit;  // the end of the buffer
    std::uint32_t fifo_page_size;
    std::uint32_t fifo_num_pages;
    std::uint32_t fifo_rd_ptr;
    std::uint32_t fifo_wr_ptr;
    std::uint16_t tiles_acked;
    std::uint16_t tiles_received;
    std::uint32_t fifo_wr_tile_ptr;  // the packer's cursor from the write pointer; a push resets it
};

inline constexpr std::uint32_t kBufferCount = 64;
inline constexpr std::uint32_t kComputeAddressShift = 4;

// NOLINTBEGIN(modernize-avoid-c-arrays): kernels index these as the C arrays of Metalium's firmware
struct Firmware {
    BufferInterface buffers[kBufferCount];
    // y << 6 | x of each bank's NoC position
    std::uint16_t dram_bank_xy[2][8];
    std::uint16_t l1_bank_xy[140];
    std::uint32_t arguments_address;
    std::uint32_t common_arguments_address;
    std::uint8_t noc_x;
    std::uint8_t noc_y;
    std::uint8_t logical_x;
    std::uint8_t logical_y;
    // From the first core of the bounding box of the kernel's cores
    std::uint8_t relative_x;
    std::uint8_t relative_y;
    // Zeros at launch. For the headers' own state, such as programmed NoC commands, which on the chip lies in
    // registers.
    std::uint32_t scratch[64];
};
// NOLINTEND(modernize-avoid-c-arrays)

}  // namespace tilefuse::abi
