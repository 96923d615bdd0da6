#include <algorithm>
#include <bit>

#include "emulator/arithmetic/arithmetic.h"
#include "emulator/vector/lanes.h"

namespace tilefuse::emulator::vector {
namespace {

/// One lane's worth, in arithmetic that a compiler turns into SIMD: a truth value is 0 or -1.
namespace fused {

using Word = std::int32_t;

constexpr Word kInfinity = 0x7F800000;
constexpr Word kNan = 0x7FC00000;
constexpr Word kMagnitude = 0x7FFFFFFF;
constexpr Word kFraction = 0x7FFFFF;
constexpr Word kGuardBits = 3;

[[gnu::always_inline]] inline Word all_if(bool condition) { return -static_cast<Word>(condition); }
[[gnu::always_inline]] inline Word pick(Word truth, Word yes, Word no) { return (yes & truth) | (no & ~truth); }
[[gnu::always_inline]] inline Word significand(Word magnitude) {
    return ((magnitude & kFraction) | (kFraction + 1)) & all_if(magnitude > kFraction);
}

/// Lost bits set the last one, unless no bit is left at all.
[[gnu::always_inline]] inline Word aligned(Word bits, Word distance) {
    const Word count = std::min(distance, 31);
    const Word kept = bits >> count;
    return kept | (1 & all_if(kept << count != bits) & all_if(kept != 0));
}

/// The product and the addend, aligned and added.
struct Sum {
    Word product;  ///< its top 28 bits
    Word product_exponent;
    Word common_exponent;
    Word value;  ///< negative if the addend is the larger and has another sign
};

[[gnu::always_inline]] inline Sum sum_of(Word a, Word b, Word c) {
    const Word size_c = c & kMagnitude;
    // From halves of 12 bits.
    const Word x = significand(a & kMagnitude);
    const Word y = significand(b & kMagnitude);
    const Word low = (x & 0xFFF) * (y & 0xFFF);
    const Word middle = (x >> 12) * (y & 0xFFF) + (x & 0xFFF) * (y >> 12) + (low >> 12);
    const Word product =
        (((x >> 12) * (y >> 12) << 4) + (middle >> 8)) | (1 & all_if(((middle & 0xFF) | (low & 0xFFF)) != 0));
    const Word product_exponent = (((a & kMagnitude) >> 23) + ((b & kMagnitude) >> 23) - 127) & all_if(product != 0);

    const Word common = std::max(product_exponent, size_c >> 23);
    const Word first = aligned(product, common - product_exponent);
    const Word second = aligned(significand(size_c) << kGuardBits, common - (size_c >> 23));
    return {product, product_exponent, common, first + pick((a ^ b ^ c) >> 31, -second, second)};
}

[[gnu::always_inline]] inline Word lane(Word a, Word b, Word c) {
    const Word size_a = a & kMagnitude;
    const Word size_b = b & kMagnitude;
    const Word size_c = c & kMagnitude;
    const Word product_sign = (a ^ b) & ~kMagnitude;
    const Word addend_sign = c & ~kMagnitude;
    const auto [product, product_exponent, common, signed_sum] = sum_of(a, b, c);
    const Word sum = pick(signed_sum >> 31, -signed_sum, signed_sum);
    const Word sign = pick(signed_sum >> 31, addend_sign, product_sign);

    // A conversion finds the leading bit. With the bit below it cleared, it cannot round up to the next.
    const Word excess =
        (std::bit_cast<Word>(static_cast<float>((sum & ~(sum >> 1)) | 1)) >> 23) - 127 - 23 - kGuardBits;
    const Word exponent = common + excess;
    const Word is_tiny = all_if(exponent <= 0);
    const Word shift = excess - is_tiny;
    const Word right = shift & all_if(shift > 0);
    const Word normal = sum << (right - shift) >> right | (1 & all_if((sum & (right | 1)) != 0) & all_if(shift > 0));
    const Word cut = ((exponent & 0xFF & ~is_tiny) << 23) | (normal >> kGuardBits & kFraction);
    const auto rounded =
        static_cast<Word>(static_cast<std::uint32_t>(cut) + (1 & all_if((normal & 7) + (cut & 1) > 4)));

    const Word zero = product_sign & addend_sign;
    Word result = sign | pick(all_if(exponent >= 255), kInfinity, rounded & all_if(rounded > kFraction));
    result = pick(all_if(sum == 0), zero, result);
    result = pick(all_if(product == 0) | product_exponent >> 31, pick(all_if(size_c > kFraction), c, zero), result);

    const Word infinite_factor = all_if(size_a == kInfinity) | all_if(size_b == kInfinity);
    const Word infinite_addend = all_if(size_c == kInfinity);
    result = pick(infinite_factor | all_if(product_exponent >= 255), product_sign | kInfinity, result);
    result = pick(infinite_addend, c, result);
    const Word is_nan = all_if(size_a > kInfinity) | all_if(size_b > kInfinity) | all_if(size_c > kInfinity) |
                        (infinite_factor & (all_if(product == 0) | (infinite_addend & (a ^ b ^ c) >> 31)));
    return pick(is_nan, kNan, result);
}

}  // namespace fused

TILEFUSE_WIDE_CLONES void multiply_add_lanes(const std::uint32_t* a, const std::uint32_t* b, const std::uint32_t* c,
                                             std::uint32_t* __restrict result) {
    using fused::Word;
    for (std::uint32_t i = 0; i < kLanes; ++i) {
        result[i] = fused::lane(static_cast<Word>(a[i]), static_cast<Word>(b[i]), static_cast<Word>(c[i]));
    }
}

}  // namespace

Lanes multiply_add(const Lanes& a, const Lanes& b, const Lanes& c) {
    Lanes result;
    static const auto in_floats = arithmetic::find_target().try_sfpu_mad;
    if (!in_floats(a.data(), b.data(), c.data(), result)) {
        multiply_add_lanes(a.data(), b.data(), c.data(), result.data());
    }
    return result;
}

}  // namespace tilefuse::emulator::vector
