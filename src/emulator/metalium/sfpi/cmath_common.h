// Where in DEST the SFPU works. Rows count from the start of the part that the thread holds.
#pragma once

#include "ckernel.h"
#include "ckernel_addrmod.h"
#include "ckernel_instr_params.h"
#include "llk_assert.h"
#include "lltt.h"

#ifndef TT_ALWAYS_INLINE
#define TT_ALWAYS_INLINE ALWI
#endif

namespace ckernel {

enum UnpackDestination { SrcRegs, DestReg };
enum DstTileLayout { Default };

inline constexpr std::uint32_t DEST_REGISTER_HALF_SIZE = 512;
inline constexpr std::array<std::uint32_t, 3> DstTileSizeLog2{6, 5, 4};

/// The mode in which SFPLOAD and SFPSTORE find data of a buffer's format.
template <DataFormat format, bool is_fp32_dest_acc_en = false>
constexpr InstrModLoadStore GetSfpLoadStoreInstrMod() {
    if (format == DataFormat::Int32 || format == DataFormat::UInt32 || format == DataFormat::UInt16) {
        return format != DataFormat::UInt16 || is_fp32_dest_acc_en ? InstrModes::INT32 : InstrModes::LO16;
    }
    return format == DataFormat::Int8 || format == DataFormat::UInt8 ? InstrModes::INT8 : InstrModes::DEFAULT;
}

ALWI void apply_sign_magnitude_conversion(std::uint32_t from, std::uint32_t to, InstrModCast cast) {
    TT_SFPCAST(from, to, cast);
    TT_SFPSETSGN(0, to, from, 0);
}

constexpr std::uint32_t get_dest_buffer_base() { return 0; }

ALWI void init_prng_seed(std::uint32_t seed) {
    constexpr std::uint32_t kSettlingCycles = 600;
    emu::trap<emu::Vector::Seed>(seed, kSettlingCycles);
}

namespace math {

inline constexpr std::uint32_t replay_buf_offset = 16;

template <DstTileShape shape, UnpackDestination destination = SrcRegs>
ALWI void set_dst_write_addr(std::uint32_t tile_index) {
    static_assert(destination == SrcRegs, "set_dst_write_addr for the unpacker is not emulated");
    emu::trap<emu::Vector::SetBase>(tile_index << DstTileSizeLog2[shape]);
}

template <DstTileLayout layout, DstTileShape shape>
ALWI void set_dst_write_addr(std::uint32_t tile_index) {
    set_dst_write_addr<shape>(tile_index);
}

ALWI void reset_counters(std::uint32_t which) { TT_SETRWC(p_setrwc::CLR_NONE, 0, 0, 0, 0, which); }
ALWI void clear_dst_reg_addr() { reset_counters(p_setrwc::SET_D); }
ALWI void incr_counters(std::uint32_t a, std::uint32_t b, std::uint32_t rows, std::uint32_t from_saved) {
    TT_INCRWC(from_saved, rows, b, a);
}

template <std::uint32_t num_rows = 8>
ALWI void inc_dst_addr() {
    static_assert(num_rows < 16, "a counter moves by at most 15 rows at a time");
    TT_SETRWC(p_setrwc::CLR_NONE, p_setrwc::CR_D, num_rows, 0, 0, p_setrwc::SET_D);
}

// An earlier chip reaches half of its address modifiers only between these two. This one has no need of them.
ALWI void set_addr_mod_base() {}
ALWI void clear_addr_mod_base() {}

}  // namespace math
}  // namespace ckernel
