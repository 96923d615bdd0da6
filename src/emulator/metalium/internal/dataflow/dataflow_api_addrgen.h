// NoC addresses of cores, of banks and of the pages of an interleaved buffer.
#pragma once

#include <cstdint>
#include <type_traits>

#include "abi/trap_call.h"
#include "api/alignment.h"
#include "internal/dataflow/dataflow_api_common.h"
#include "internal/dataflow/noc_reads.h"
#include "internal/dataflow/noc_writes.h"
#include "risc_common.h"
#include "tensix_types.h"

TILEFUSE_API uint64_t get_noc_addr_helper(uint32_t noc_xy, uint32_t addr) {
    return uint64_t{noc_xy << (NOC_ADDR_COORD_SHIFT - 32)} << 32 | addr;
}

TILEFUSE_API uint64_t get_noc_addr(uint32_t noc_x, uint32_t noc_y, uint32_t addr, uint8_t /*noc*/ = noc_index) {
    return NOC_XY_ADDR(noc_x, noc_y, addr);
}

TILEFUSE_API uint64_t get_noc_addr(uint32_t addr, uint8_t noc = noc_index) {
    return NOC_XY_ADDR(my_x[noc], my_y[noc], addr);
}

TILEFUSE_API uint64_t get_noc_multicast_addr(uint32_t noc_x_start, uint32_t noc_y_start, uint32_t noc_x_end,
                                             uint32_t noc_y_end, uint32_t addr, uint8_t /*noc*/ = noc_index) {
    return NOC_MULTICAST_ADDR(noc_x_start, noc_y_start, noc_x_end, noc_y_end, addr);
}

namespace interleaved_addr_gen {

template <bool DRAM>
inline constexpr uint32_t kBanks = DRAM ? NUM_DRAM_BANKS : NUM_L1_BANKS;

template <bool DRAM>
constexpr uint32_t get_allocator_alignment() {
    return DRAM ? DRAM_ALIGNMENT : L1_ALIGNMENT;
}

/// How many pages lie before this one in its bank.
template <bool DRAM>
TILEFUSE_API uint32_t get_bank_offset_index(uint32_t id) {
    return id / kBanks<DRAM>;
}

template <bool DRAM>
TILEFUSE_API uint32_t get_bank_index(uint32_t id, uint32_t bank_offset_index) {
    return id - bank_offset_index * kBanks<DRAM>;
}

/// Reads like the firmware's table, by NoC and then by bank.
template <bool DRAM>
struct BankPositions {
    TILEFUSE_API const uint16_t* operator[](uint32_t noc) const {
        const auto& firmware = tilefuse::abi::firmware();
        return DRAM ? firmware.dram_bank_xy[noc] : firmware.l1_bank_xy;
    }
};

/// Every bank of a Blackhole starts at 0.
struct BankOffsets {
    constexpr int32_t operator[](uint32_t /*bank*/) const { return 0; }
};

template <bool DRAM>
TILEFUSE_API uint32_t get_noc_xy(uint32_t bank_index, uint8_t noc = noc_index) {
    return BankPositions<DRAM>()[noc][bank_index];
}

}  // namespace interleaved_addr_gen

inline constexpr interleaved_addr_gen::BankPositions<true> dram_bank_to_noc_xy;
inline constexpr interleaved_addr_gen::BankPositions<false> l1_bank_to_noc_xy;
inline constexpr interleaved_addr_gen::BankOffsets bank_to_dram_offset;
inline constexpr interleaved_addr_gen::BankOffsets bank_to_l1_offset;

template <bool DRAM>
TILEFUSE_API uint64_t get_noc_addr_from_bank_id(uint32_t bank_id, uint32_t bank_address_offset,
                                                uint8_t noc = noc_index) {
    return get_noc_addr_helper(interleaved_addr_gen::get_noc_xy<DRAM>(bank_id, noc), bank_address_offset);
}

namespace tilefuse::noc {

/// Pages go to the banks in turn, `stride` bytes apart within a bank.
template <bool DRAM>
TILEFUSE_API uint64_t interleaved_address(uint32_t page, uint32_t stride, uint32_t base, uint8_t noc) {
    constexpr uint32_t kBanks = interleaved_addr_gen::kBanks<DRAM>;
    return get_noc_addr_from_bank_id<DRAM>(page % kBanks, base + page / kBanks * stride, noc);
}

template <bool DRAM>
constexpr uint32_t aligned(uint32_t page_bytes) {
    return align_power_of_2(page_bytes, interleaved_addr_gen::get_allocator_alignment<DRAM>());
}

constexpr uint32_t tile_bytes(DataFormat format, uint32_t elements) {
    // Block formats share an exponent among 16 elements, and pad the exponents to an L1 word.
    const uint32_t exponents = aligned<false>(elements / 16);
    switch (format) {
        case DataFormat::Float32:
        case DataFormat::Int32:
        case DataFormat::UInt32:
            return 4 * elements;
        case DataFormat::Float16:
        case DataFormat::Float16_b:
        case DataFormat::UInt16:
            return 2 * elements;
        case DataFormat::UInt8:
            return elements;
        case DataFormat::Bfp4:
        case DataFormat::Bfp4_b:
            return elements / 2 + exponents;
        case DataFormat::Bfp2:
        case DataFormat::Bfp2_b:
            return elements / 4 + exponents;
        default:
            return elements + exponents;
    }
}

TILEFUSE_API bool is_own_core(uint32_t noc_x, uint32_t noc_y) { return noc_x == my_x[0] && noc_y == my_y[0]; }
TILEFUSE_API bool is_own_address(uint64_t address) {
    return is_own_core(NOC_UNICAST_ADDR_X(address), NOC_UNICAST_ADDR_Y(address));
}

}  // namespace tilefuse::noc

namespace noc_address_backend {

constexpr uint32_t extract_local_address(uint64_t address) { return static_cast<uint32_t>(address); }

}  // namespace noc_address_backend

template <typename AddrGen>
inline constexpr bool has_get_aligned_page_size_v = requires(AddrGen addrgen) {
    addrgen.get_aligned_page_size();
};

template <bool DRAM>
struct InterleavedAddrGen {
    static constexpr bool is_dram = DRAM;
    uint32_t bank_base_address;
    const uint32_t page_size;
    const uint32_t aligned_page_size = tilefuse::noc::aligned<DRAM>(page_size);

    TILEFUSE_API uint64_t get_noc_addr(uint32_t id, uint32_t offset = 0, uint8_t noc = noc_index) const {
        return tilefuse::noc::interleaved_address<DRAM>(id, aligned_page_size, bank_base_address + offset, noc);
    }

    TILEFUSE_API void noc_async_read_page(uint32_t id, uint32_t dest_addr, uint32_t offset = 0,
                                          uint8_t noc = noc_index) const {
        noc_async_read(get_noc_addr(id, offset, noc), dest_addr, page_size, noc);
    }
};

/// `Fast` only makes a second type, as kernels overload on both.
template <bool DRAM, bool Fast = false>
struct InterleavedPow2AddrGen {
    static constexpr bool is_dram = DRAM;
    uint32_t bank_base_address;
    const uint32_t log_base_2_of_page_size;

    TILEFUSE_API uint64_t get_noc_addr(uint32_t id, uint32_t offset = 0, uint8_t noc = noc_index) const {
        const uint32_t stride = tilefuse::noc::aligned<DRAM>(uint32_t{1} << log_base_2_of_page_size);
        return tilefuse::noc::interleaved_address<DRAM>(id, stride, bank_base_address + offset, noc);
    }
};

template <bool DRAM>
using InterleavedPow2AddrGenFast = InterleavedPow2AddrGen<DRAM, true>;

/// The distance between pages comes from `data_format`; `page_size` is only the length of a transfer.
template <bool DRAM, uint32_t tile_hw = 1024>
struct InterleavedAddrGenFast {
    static constexpr bool is_dram = DRAM;
    uint32_t bank_base_address;
    uint32_t page_size;
    DataFormat data_format;

    TILEFUSE_API uint64_t get_noc_addr(uint32_t id, uint32_t offset = 0, uint8_t noc = noc_index) const {
        const uint32_t stride = tilefuse::noc::tile_bytes(data_format, tile_hw);
        return tilefuse::noc::interleaved_address<DRAM>(id, stride, bank_base_address + offset, noc);
    }

    TILEFUSE_API void noc_async_read_tile(uint32_t id, uint32_t dest_addr, uint32_t offset = 0,
                                          uint8_t noc = noc_index) const {
        noc_async_read(get_noc_addr(id, offset, noc), dest_addr, page_size, noc);
    }

    TILEFUSE_API void noc_async_write_tile(uint32_t id, uint32_t src_addr, uint8_t noc = noc_index) const {
        noc_async_write(src_addr, get_noc_addr(id, 0, noc), page_size, noc);
    }
};

template <typename AddrGen, typename = std::enable_if_t<std::is_class_v<AddrGen>>>
TILEFUSE_API auto get_noc_addr(uint32_t id, const AddrGen& addrgen, uint32_t offset = 0, uint8_t noc = noc_index)
    -> decltype(addrgen.get_noc_addr(id, offset, noc)) {
    return addrgen.get_noc_addr(id, offset, noc);
}

TILEFUSE_API uint64_t get_dram_noc_addr(uint32_t id, uint32_t page_size, uint32_t bank_base_address,
                                        uint32_t offset = 0, uint8_t noc = noc_index) {
    return InterleavedAddrGen<true>{bank_base_address, page_size}.get_noc_addr(id, offset, noc);
}

TILEFUSE_API uint64_t get_l1_noc_addr(uint32_t id, uint32_t page_size, uint32_t bank_base_address, uint32_t offset = 0,
                                      uint8_t noc = noc_index) {
    return InterleavedAddrGen<false>{bank_base_address, page_size}.get_noc_addr(id, offset, noc);
}

template <bool DRAM, bool is_size_pow2>
TILEFUSE_API auto get_interleaved_addr_gen(uint32_t base_addr, uint32_t page_size, uint32_t log2_page_size) {
    if constexpr (is_size_pow2) {
        return InterleavedPow2AddrGen<DRAM>{base_addr, log2_page_size};
    } else {
        return InterleavedAddrGen<DRAM>{base_addr, page_size};
    }
}

/// `size` is the logarithm if `is_size_pow2`.
template <bool DRAM, bool is_size_pow2>
TILEFUSE_API auto get_interleaved_addr_gen(uint32_t base_addr, uint32_t size) {
    return get_interleaved_addr_gen<DRAM, is_size_pow2>(base_addr, size, size);
}

template <bool DRAM, uint32_t page_size>
TILEFUSE_API auto get_interleaved_addr_gen(uint32_t base_addr) {
    return get_interleaved_addr_gen<DRAM, is_power_of_2(page_size)>(base_addr, page_size, __builtin_ctz(page_size));
}
