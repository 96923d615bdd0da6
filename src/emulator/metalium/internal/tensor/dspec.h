// How a tensor's pages are distributed over banks.
#pragma once

#include <array>
#include <cstdint>

#include "api/tensor/tensor_accessor_args.h"

namespace tensor_accessor {

template <bool IsDram>
struct InterleavedSpec {
    static constexpr bool is_interleaved = true;
    static constexpr bool is_dram = IsDram;
    static constexpr bool tensor_shape_static = false;
};

template <bool IsDram>
constexpr InterleavedSpec<IsDram> make_interleaved_dspec() {
    return {};
}

/// Shapes and strides in pages, outermost axis first. The shard grid counts shards.
template <std::size_t Capacity>
struct ShardGeometry {
    using Shape = std::array<uint32_t, Capacity>;

    template <typename Args>
    constexpr explicit ShardGeometry(const Args& args)
        : rank(args.get_rank()), banks(args.get_num_banks()), contiguous(args.resolve_shard_contiguous()) {
        for (uint32_t axis = rank; axis-- > 0;) {
            tensor_shape[axis] = Args::tensor_shape_is_crta
                                     ? get_common_arg_val<uint32_t>(args.tensor_shape_crta_offset() + axis)
                                     : kernel_compile_time_args[Args::TensorShapeCTAOffset + axis];
            shard_shape[axis] = Args::shard_shape_is_crta
                                    ? get_common_arg_val<uint32_t>(args.shard_shape_crta_offset() + axis)
                                    : kernel_compile_time_args[Args::ShardShapeCTAOffset + axis];
            shard_grid[axis] = (tensor_shape[axis] + shard_shape[axis] - 1) / shard_shape[axis];
            tensor_strides[axis] = tensor_volume;
            shard_strides[axis] = shard_volume;
            shard_grid_strides[axis] = shards;
            tensor_volume *= tensor_shape[axis];
            shard_volume *= shard_shape[axis];
            shards *= shard_grid[axis];
        }
    }

    uint32_t rank;
    uint32_t banks;
    bool contiguous;
    uint32_t tensor_volume = 1;
    uint32_t shard_volume = 1;
    uint32_t shards = 1;
    Shape tensor_shape{}, tensor_strides{}, shard_shape{}, shard_strides{}, shard_grid{}, shard_grid_strides{};
};

/// Whatever the compile-time arguments fix is a constant here, so that divisions become shifts or multiplications.
template <typename Args>
class ShardedSpec {
public:
    static constexpr bool is_interleaved = false;
    static constexpr bool is_dram = Args::is_dram;
    static constexpr bool has_static_rank = !Args::rank_is_crta;
    static constexpr bool tensor_shape_static = !Args::tensor_shape_is_crta;
    static constexpr bool is_static =
        !(Args::rank_is_crta || Args::num_banks_is_crta || Args::tensor_shape_is_crta || Args::shard_shape_is_crta);
    static constexpr uint32_t rank_ct = Args::RankCT;

    using Geometry = ShardGeometry<has_static_rank ? rank_ct : MAX_RANK>;
    using Shape = typename Geometry::Shape;

    explicit ShardedSpec(const Args& args) : runtime_geometry_(args) {
        if constexpr (Args::bank_coords_is_crta) {
            runtime_coordinates_ = get_common_arg_addr(args.bank_coords_crta_offset());
        }
    }

    constexpr uint32_t rank() const { return has_static_rank ? rank_ct : geometry().rank; }
    constexpr uint32_t num_banks() const { return geometry().banks; }
    constexpr bool resolve_shard_contiguous() const { return geometry().contiguous; }
    constexpr size_t tensor_volume() const { return geometry().tensor_volume; }
    constexpr size_t shard_volume() const { return geometry().shard_volume; }
    constexpr size_t num_shards() const { return geometry().shards; }
    constexpr const Shape& tensor_shape() const { return geometry().tensor_shape; }
    constexpr const Shape& tensor_strides() const { return geometry().tensor_strides; }
    constexpr const Shape& shard_shape() const { return geometry().shard_shape; }
    constexpr const Shape& shard_strides() const { return geometry().shard_strides; }
    constexpr const Shape& shard_grid() const { return geometry().shard_grid; }
    constexpr const Shape& shard_grid_strides() const { return geometry().shard_grid_strides; }

    /// x << 8 | y for each bank. For DRAM, x is the bank.
    const uint16_t* packed_xy_coords() const {
        if constexpr (Args::bank_coords_is_crta) {
            return reinterpret_cast<const uint16_t*>(runtime_coordinates_);
        } else {
            return kCoordinates.data();
        }
    }

private:
    struct NoGeometry {
        constexpr explicit NoGeometry(const Args&) {}
    };

    static constexpr std::conditional_t<is_static, Geometry, NoGeometry> kGeometry{Args{}};
    static constexpr auto kCoordinates = [] {
        std::array<uint16_t, Args::bank_coords_is_crta ? 0 : Args::NumBanksCT> coordinates{};
        for (uint32_t bank = 0; bank != coordinates.size(); ++bank) {
            coordinates[bank] = kernel_compile_time_args[Args::BankCoordsCTAOffset + bank / 2] >> (bank % 2 * 16);
        }
        return coordinates;
    }();

    constexpr const Geometry& geometry() const {
        if constexpr (is_static) {
            return kGeometry;
        } else {
            return runtime_geometry_;
        }
    }

    std::conditional_t<is_static, NoGeometry, Geometry> runtime_geometry_;
    uintptr_t runtime_coordinates_ = 0;
};

template <typename Args>
using SpecFor = std::conditional_t<Args::is_sharded, ShardedSpec<Args>, InterleavedSpec<Args::is_dram>>;

}  // namespace tensor_accessor
