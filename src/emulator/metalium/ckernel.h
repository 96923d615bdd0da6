// The few Tensix instructions that kernels issue by hand to run the SFPU from the pack thread. The SFPU's own are in
// sfpi/ckernel_ops.h.
#pragma once

#include "abi/trap_call.h"
#include "ckernel_defs.h"
#include "internal/blocking_access.h"

namespace ckernel {

#ifdef COMPILE_FOR_TRISC
inline constexpr bool kHasMailboxes = true;
#else
inline constexpr bool kHasMailboxes = false;
#endif

TILEFUSE_API void mailbox_write(std::uint8_t thread, std::uint32_t data) {
    if (!kHasMailboxes || thread == BriscThreadId) {
        tilefuse::abi::unsupported("mailbox_write");
    }
    tilefuse::abi::trap<tilefuse::abi::Trap::MailboxWrite>(thread, data);
}

TILEFUSE_API std::uint32_t mailbox_read(std::uint8_t thread) {
    if (!kHasMailboxes || thread == BriscThreadId) {
        tilefuse::abi::unsupported("mailbox_read");
    }
    return tilefuse::abi::trap<tilefuse::abi::Trap::MailboxRead>(thread);
}

}  // namespace ckernel

#ifdef COMPILE_FOR_TRISC

#include "internal/compute/calls.h"
#ifdef TILEFUSE_SFPI
#include "ckernel_ops.h"
#endif

namespace ckernel {

struct p_stall {
    static constexpr std::uint32_t STALL_TDMA = 0x1, STALL_SYNC = 0x2, STALL_PACK = 0x4, STALL_UNPACK = 0x8,
                                   STALL_THCON = 0x20, STALL_MATH = 0x40, STALL_CFG = 0x80, STALL_SFPU = 0x100,
                                   STALL_THREAD = 0x1FF;
    static constexpr std::uint32_t NONE = 0, THCON = 0x1, UNPACK = 0x6, PACK = 0x8, MATH = 0x10, SFPU1 = 0x800,
                                   WAIT_SFPU = 0x800;
    enum : std::uint32_t { STALL_ON_ZERO = 0x1 };
};

struct p_sfpu {
    static constexpr std::uint32_t LREG0 = 0, LREG1 = 1, LREG2 = 2, LREG3 = 3, LREG4 = 4, LREG5 = 5, LREG6 = 6,
                                   LREG7 = 7, LCONST_0_8373 = 8, LCONST_0 = 9, LCONST_1 = 10, LCONST_neg1 = 11,
                                   LREG11 = 11, LREG12 = 12, LREG13 = 13, LREG14 = 14, LTILEID = 15;
    static constexpr std::uint16_t kCONST_0 = 0, kCONST_1_FP16A = 0x3C00, kCONST_1_FP16B = 0x3F80;
};

struct semaphore {
    static constexpr std::uint32_t FPU_SFPU = 0, MATH_PACK = 1, PACK_DONE = 4, UNPACK_MATH_DONE = 6;
    static constexpr std::uint16_t t6_sem(std::uint32_t index) { return 1 << index; }
};

namespace packer {
/// Not the chip's number: the emulator gives the pack thread's SFPU calls its half of DEST by itself.
ALWI std::uint32_t get_packer_dest_offset() { return 0; }
}  // namespace packer

inline constexpr std::uint32_t DEST_TARGET_REG_CFG_MATH_Offset_ADDR32 = 1;

// The API's own calls order all other work, so only the packer has anything to stall for.
ALWI void tensix_sync() { emu::call<emu::Compute::AwaitSfpu>(); }

/// A stall holds back only the units in its mask, and what follows their first instruction.
constexpr bool holds_packer(std::uint32_t stalled) {
    return (stalled & (p_stall::STALL_PACK | p_stall::STALL_TDMA)) != 0;
}

ALWI void TTI_STALLWAIT(std::uint32_t stalled, std::uint32_t until) {
#ifdef TILEFUSE_SFPI
    TTI_NOP;  // for its cycle, and its place in a recording
#endif
    if (holds_packer(stalled) && (until & p_stall::WAIT_SFPU) != 0) {
        emu::call<emu::Compute::AwaitSfpu>();
    }
}

ALWI void TTI_SEMWAIT(std::uint32_t stalled, std::uint32_t semaphores, std::uint32_t condition) {
    if (semaphores != semaphore::t6_sem(semaphore::MATH_PACK) || condition != p_stall::STALL_ON_ZERO) {
        emu::unsupported("TTI_SEMWAIT for anything but a committed DEST");
    }
    // An SFPU routine begins by setting its DEST address, which the configuration unit does.
    if (holds_packer(stalled) || (stalled & (p_stall::STALL_CFG | p_stall::STALL_SFPU)) != 0) {
        emu::call<emu::Compute::Wait>();
    }
}

// The other semaphores between the threads are not emulated.

template <std::uint32_t wait_for = p_stall::NONE>
ALWI void t6_semaphore_post(std::uint8_t /*index*/) {
    emu::unsupported("t6_semaphore_post");
}

template <std::uint32_t wait_for = p_stall::NONE>
ALWI void t6_semaphore_get(std::uint8_t /*index*/) {
    emu::unsupported("t6_semaphore_get");
}

template <std::uint32_t stalled>
ALWI void t6_semaphore_wait_on_zero(std::uint8_t /*index*/) {
    emu::unsupported("t6_semaphore_wait_on_zero");
}

ALWI void t6_semaphore_init(std::uint8_t /*index*/, std::uint8_t /*value*/, std::uint8_t /*most*/) {
    emu::unsupported("t6_semaphore_init");
}

ALWI void TT_SETC16(std::uint32_t address, std::uint32_t value) {
#if defined(TILEFUSE_SFPI) && (defined(TILEFUSE_THREAD) || defined(TILEFUSE_PROBE))
    if (address == DEST_TARGET_REG_CFG_MATH_Offset_ADDR32) {
        tilefuse::abi::trap<tilefuse::abi::Vector::SetBase>(value);
        return;
    }
#endif
    if (address != DEST_TARGET_REG_CFG_MATH_Offset_ADDR32 || value != packer::get_packer_dest_offset()) {
        emu::unsupported("TT_SETC16 of anything but the packer's DEST offset");
    }
}

}  // namespace ckernel

#endif
