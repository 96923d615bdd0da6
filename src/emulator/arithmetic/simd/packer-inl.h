// The packer: edge mask, early conversion, ReLU, then the late conversion or accumulation into L1.
#if defined(TILEFUSE_SIMD_PACKER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEFUSE_SIMD_PACKER_INL_H
#undef TILEFUSE_SIMD_PACKER_INL_H
#else
#define TILEFUSE_SIMD_PACKER_INL_H
#endif

#include "emulator/arithmetic/float_environment.h"
#include "emulator/arithmetic/simd/unpacker-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilefuse::arithmetic::simd::HWY_NAMESPACE {

/// Stores the low bits of each lane at any address.
template <class Element>
HWY_INLINE void store_elements(Ints lanes, std::byte* first) {
    constexpr hn::Rebind<Element, decltype(kInts)> kElements;
    constexpr hn::Repartition<uint8_t, decltype(kElements)> kBytes;
    auto* bytes = reinterpret_cast<uint8_t*>(first);
    if constexpr (sizeof(Element) == sizeof(uint32_t)) {
        hn::StoreU(hn::BitCast(kBytes, lanes), kBytes, bytes);
    } else {
        hn::StoreU(hn::BitCast(kBytes, hn::TruncateTo(kElements, hn::BitCast(kUnsigned, lanes))), kBytes, bytes);
    }
}

HWY_INLINE Ints nan_to_infinity(Ints bits) { return sign_of(bits) | hn::Min(magnitude_of(bits), ints(kInfinity)); }

/// The tile on its way through the packer. Each stage that applies rewrites it; DEST itself is left alone.
class PackerStages {
public:
    PackerStages(const Tile& dest, const PackOptions& options) : current_(&dest) {
        if (options.edge_mask != EdgeMask::None) {
            mask_edge(options.edge_mask);
        }
        if (is_float_format(options.format)) {
            convert_early(options);
        }
        if (options.relu != Relu::None) {
            apply_relu(options.relu, options.relu_threshold);
        }
    }

    const Tile& result() const { return *current_; }

private:
    template <class Stage>
    HWY_INLINE void run(const Stage& stage) {
        const Tile& in = *current_;
        for (size_t index = 0; index < kTileElements; index += kLanes) {
            store(stage(load(&in.bits[index])), &staged_.bits[index]);
        }
        current_ = &staged_;
    }

    void mask_edge(EdgeMask mask) {
        staged_ = {};
        for (uint32_t index = 0; index < kTileSide; ++index) {
            staged_.at(0, index) = keeps(mask, 0, index) ? current_->at(0, index) : 0;
            staged_.at(index, 0) = keeps(mask, index, 0) ? current_->at(index, 0) : 0;
        }
        current_ = &staged_;
    }

    void round(uint32_t read_mask, int mantissa_bits) {
        run([=](Ints bits) HWY_ATTR {
            return flush_to_positive_zero(round_float_away(nan_to_infinity(bits & ints(read_mask)), mantissa_bits));
        });
    }

    void convert_early(const PackOptions& options) {
        if (options.dest == DestWidth::k16Bit) {
            round(leading_mask(kBf16MantissaBits), kBf16MantissaBits);
        } else if (options.format == DataFormat::Float16_b) {
            round(~0U, kBf16MantissaBits);
        }
        if (is_block_format(options.format) && !options.bfp8_pack_precise) {
            round(~0U, kBlockFractionBits);
        }
    }

    void apply_relu(Relu mode, uint32_t threshold) {
        const Ints floor = ints(mode == Relu::MinThreshold ? threshold : 0);
        const Ints ceiling = ints(mode == Relu::MaxThreshold ? threshold : kMagnitudeMask);
        run([&](Ints bits) HWY_ATTR {
            const IntMask is_above = (bits & ints(precision_mask(Precision::Tf32))) > ceiling;
            return hn::IfThenElseZero(bits > floor, hn::IfThenElse(is_above, ceiling, bits));
        });
    }

    const Tile* current_;
    Tile staged_;
};

HWY_INLINE Ints add_in_l1(Ints held, Ints bits) {
    const Floats sum = as_floats(flush_keeping_sign(held)) + as_floats(flush_keeping_sign(bits));
    return flush_keeping_sign(with_canonical_nan(sum));
}

HWY_INLINE Ints add_bf16_in_l1(Ints held, Ints bits) {
    // A NaN in L1 counts as a huge number, so only an infinity outweighs it.
    const Ints over_nan = hn::IfThenElse(magnitude_of(bits) == ints(kInfinity), bits, nan_to_infinity(held));
    return hn::IfThenElse(is_nan(held), over_nan, round_to_even_bf16(add_in_l1(held, bits)));
}

/// Writes `convert(the tile's lanes, the elements that L1 held)`.
template <class Element, class Convert>
void write_plain(const Tile& tile, size_t row_stride_bytes, std::byte* l1, const Convert& convert) {
    for_each_vector_in_l1(sizeof(Element), row_stride_bytes, [&](size_t index, size_t offset) HWY_ATTR {
        store_elements<Element>(convert(load(&tile.bits[index]), load_elements<Element>(l1 + offset)), l1 + offset);
    });
}

inline void write_bfp8(const Tile& tile, std::byte* l1) {
    for (uint32_t row = 0; row < kTileSide; ++row) {
        for (uint32_t left = 0; left < kTileSide; left += kFaceSide) {
            const uint32_t* block = &tile.bits[row * kTileSide + left];
            Ints shared = hn::Zero(kInts);
            for (uint32_t index = 0; index < kFaceSide; index += kLanes) {
                shared = hn::Max(shared, exponents_of(load(block + index)));
            }
            shared = hn::MaxOfLanes(kInts, shared);
            l1[shared_exponent_offset(row, left)] = static_cast<std::byte>(hn::GetLane(shared));
            for (uint32_t index = 0; index < kFaceSide; index += kLanes) {
                const Ints bits = load(block + index);
                const Ints significands = (bits & ints(kMantissaMask)) | ints(kHiddenBit);
                const Ints shift = hn::Min(shared - exponents_of(bits) + ints(kBf16Shift), ints(kMantissaBits + 1));
                const Ints rounded = hn::ShiftRight<1>((significands >> shift) + ints(1));
                const Ints magnitudes =
                    hn::IfThenZeroElse(is_zero(exponent_field(bits)), hn::Min(rounded, ints(kBlockMagnitudeMask)));
                // A signed zero would unpack as minus infinity.
                const Ints signs = hn::IfThenZeroElse(is_zero(magnitudes), hn::ShiftRight<24>(sign_of(bits)));
                store_elements<uint8_t>(signs | magnitudes,
                                        l1 + kTileExponentBytes + tile_element_index(row, left + index));
            }
        }
    }
}

/// Bfp4_b is Bfp8_b cut short.
inline void write_bfp4(const Tile& tile, std::byte* l1) {
    Bfp8Tile wide;
    write_bfp8(tile, wide.data());
    std::copy_n(wide.begin(), kTileExponentBytes, l1);
    const auto narrow = [&](size_t index) {
        const std::byte element = wide[kTileExponentBytes + index] >> 4;
        return element == std::byte{kBlockSignBit >> 4} ? std::byte{0} : element;
    };
    for (size_t pair = 0; pair < kTileElements / 2; ++pair) {
        l1[kTileExponentBytes + pair] = narrow(2 * pair) | narrow(2 * pair + 1) << 4;
    }
}

inline void accumulate_in_l1(const Tile& tile, DataFormat format, size_t stride, std::byte* l1) {
    const DefaultFloatEnvironment environment;
    if (format == DataFormat::Float32) {
        write_plain<uint32_t>(tile, stride, l1, [](Ints bits, Ints held) HWY_ATTR { return add_in_l1(held, bits); });
    } else if (format == DataFormat::Float16_b) {
        write_plain<uint16_t>(tile, stride, l1, [](Ints bits, Ints held) HWY_ATTR {
            return hn::ShiftRight<kBf16Shift>(add_bf16_in_l1(hn::ShiftLeft<kBf16Shift>(held), bits));
        });
    } else {
        write_plain<uint32_t>(tile, stride, l1, [](Ints bits, Ints held) HWY_ATTR { return held + bits; });
    }
}

inline void pack(const Tile& dest, const PackOptions& options, std::byte* l1) {
    const PackerStages stages(dest, options);
    const Tile& tile = stages.result();
    const size_t stride = options.row_stride_bytes;
    if (options.accumulate) {
        return accumulate_in_l1(tile, options.format, stride, l1);
    }
    const auto copy = [](Ints bits, Ints /*held*/) HWY_ATTR { return bits; };
    switch (options.format) {
        case DataFormat::Float16_b:
            return write_plain<uint16_t>(
                tile, stride, l1, [](Ints bits, Ints /*held*/) HWY_ATTR { return hn::ShiftRight<kBf16Shift>(bits); });
        case DataFormat::Bfp8_b:
            return write_bfp8(tile, l1);
        case DataFormat::Bfp4_b:
            return write_bfp4(tile, l1);
        case DataFormat::Float32:
        case DataFormat::Int32:
        case DataFormat::UInt32:
            return write_plain<uint32_t>(tile, stride, l1, copy);
        case DataFormat::UInt16:
            return write_plain<uint16_t>(tile, stride, l1, copy);
        case DataFormat::UInt8:
            return write_plain<uint8_t>(tile, stride, l1, [](Ints bits, Ints /*held*/) HWY_ATTR {
                return hn::Clamp(bits, hn::Zero(kInts), ints(UINT8_MAX));
            });
    }
}

}  // namespace tilefuse::arithmetic::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
