// The value of each level of each channel, as bf16 (`uint16_t`) or fp32 (`uint32_t`) bits.
#pragma once

#include "ops/device/dataflow.h"
#include "ops/ingest/contract.h"

namespace tilefuse::kernel {

namespace ingest = contract::ingest;

/// `value * 2^exponent`, rounded to the nearest with ties to even. The planner keeps it within the normal range.
template <class Element>
inline Element to_float_bits(int64_t value, int32_t exponent) {
    constexpr uint32_t kBits = 8 * sizeof(Element);
    constexpr uint32_t kMantissaBits = kBits - 9;
    constexpr uint32_t kDroppedBits = 31 - kMantissaBits;
    constexpr int32_t kExponentBias = 127;
    if (value == 0) {
        return 0;
    }
    uint64_t magnitude = value < 0 ? -value : value;
    const int32_t zeros = __builtin_clzll(magnitude);
    magnitude <<= zeros;
    const uint32_t top = static_cast<uint32_t>(magnitude >> 32) | (static_cast<uint32_t>(magnitude) != 0 ? 1 : 0);
    const uint32_t kept = top >> kDroppedBits;
    const uint32_t dropped = top & ((1U << kDroppedBits) - 1);
    const uint32_t rounded = kept + (dropped + (kept & 1) > 1U << (kDroppedBits - 1) ? 1 : 0);
    // The hidden bit adds 1 to the exponent field, and so does a carry out of the mantissa.
    const uint32_t field = static_cast<uint32_t>(exponent + 63 - zeros + kExponentBias - 1);
    return static_cast<Element>((value < 0 ? 1U << (kBits - 1) : 0) | ((field << kMantissaBits) + rounded));
}

/// Make it static: it is too large for the stack that a kernel can count on, and local RAM is faster than L1.
template <class Element>
struct Levels {
    Element values[ingest::kRgb][ingest::kLevels];
    const Element* of[ingest::kRgb];

    void build(const ingest::Ramps& ramps) {
        of[0] = fill(values[0], ramps.red);
        of[1] = ramps.are_equal ? of[0] : fill(values[1], ramps.green);
        of[2] = ramps.are_equal ? of[0] : fill(values[2], ramps.blue);
    }

private:
    __attribute__((noinline)) static const Element* fill(Element* table, ingest::Ramp ramp) {
        const auto join = [](uint32_t high, uint32_t low) { return static_cast<int64_t>(uint64_t{high} << 32 | low); };
        const int64_t step = join(ramp.step_high, ramp.step_low);
        int64_t value = join(ramp.start_high, ramp.start_low);
        for (uint32_t level = 0; level < ingest::kLevels; ++level, value += step) {
            table[level] = to_float_bits<Element>(value, ramp.exponent);
        }
        return table;
    }
};

/// Starts reading bytes of an image row to a slot at an aligned address. Returns where the first will be.
template <class Accessor>
inline uint32_t start_reading_bytes(const Accessor& image, uint32_t row, Span bytes, uint32_t slot_address) {
    const uint32_t address = slot_address + bytes.first % ingest::kReadAlignment;
    noc_async_read(image.get_noc_addr(row, bytes.first), address, bytes.count);
    return address;
}

}  // namespace tilefuse::kernel
