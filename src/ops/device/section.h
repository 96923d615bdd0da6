// What compute kernels are written in: sections of an fp32 DEST in half sync, and the tiles in them.
//
//     Section dest;                       // waits for a free half of DEST
//     dest[0].load({kInput, tile});
//     dest[0] *= Scalar{args.scale_bits};
//     dest[0].apply<Function::Exp>();
//     dest.finish({0, 1}, kOutput, 1);    // hands DEST to the packer, and reserves, packs and pushes
//
// Inits and reconfigurations follow from the buffers and the operations (units.h). Waits and pops are the kernel's.
#pragma once

#include <cstdint>

#include "api/compute/reduce.h"
#include "api/compute/transpose.h"
#include "ops/device/sfpu.h"

namespace tilefuse::kernel {

/// Tiles that a section holds.
constexpr uint32_t kDestTiles = 4;

/// The bits of an fp32 number.
struct Scalar {
    uint32_t bits;
};
constexpr Scalar scalar_of(float value) { return {__builtin_bit_cast(uint32_t, value)}; }

namespace units {

/// The matrix unit's operations, as `changes_matrix` takes them. Their variants are added from kVariant on.
enum Operation : uint32_t { kCopy = 1, kTranspose, kAdd, kAddToDest, kBinary, kReduce, kProduct, kVariant = 16 };

template <class... Parts>
constexpr uint32_t variant_of(Operation operation, Parts... parts) {
    uint32_t variant = 0;
    ((variant = variant * 8 + static_cast<uint32_t>(parts)), ...);
    return operation + kVariant * variant;
}

}  // namespace units

/// One slot of a section. It starts at zero.
class DestTile {
public:
    // From L1, through the matrix unit. That cuts fp32 to TF32, except in a load from a buffer of exact tiles.

    [[gnu::always_inline]] void load(Tile tile) const {
        if (units::changes_matrix(units::kCopy, tile.buffer, tile.buffer, /*uses_b=*/false)) {
            copy_init(tile.buffer.id());
        }
        copy_tile(tile.buffer.id(), tile.index, slot_);
    }

    void load_transposed(Tile tile) const {
        if (units::changes_matrix(units::kTranspose, tile.buffer, tile.buffer)) {
            transpose_init(tile.buffer.id());
        }
        transpose_tile(tile.buffer.id(), tile.index, slot_);
    }

    /// The first row, column or element of an exact tile, all over the slot.
    template <BroadcastType From>
    void load_spread(Tile tile) const {
        load(tile);
        if constexpr (From != BroadcastType::ROW) {
            apply<Function::SpreadColumn>();
        }
        if constexpr (From != BroadcastType::COL) {
            apply<Function::SpreadRow>();
        }
    }

    [[gnu::always_inline]] void set_sum(Tile a, Tile b) const { sum(a, b, /*accumulates=*/false); }
    [[gnu::always_inline]] void add_sum(Tile a, Tile b) const { sum(a, b, /*accumulates=*/true); }

    [[gnu::always_inline]] void add_product(Tile a, Tile b) const {
        if (units::changes_matrix(units::kBinary, a.buffer, b.buffer)) {
            mul_init(a.buffer.id(), b.buffer.id());
        }
        mul_tiles(a.buffer.id(), b.buffer.id(), a.index, b.index, slot_);
    }

    // In these three, the first column or element of `b`, or its row `row`, stands for all of it.

    template <BroadcastType From>
    [[gnu::always_inline]] void set_sum(Tile a, Tile b, uint32_t row = 0) const {
        with_broadcast<EltwiseBinaryType::ELWADD, From>(a, b, row);
    }
    template <BroadcastType From>
    [[gnu::always_inline]] void set_difference(Tile a, Tile b) const {
        with_broadcast<EltwiseBinaryType::ELWSUB, From>(a, b, 0);
    }
    template <BroadcastType From>
    [[gnu::always_inline]] void add_product(Tile a, Tile b, uint32_t row = 0) const {
        with_broadcast<EltwiseBinaryType::ELWMUL, From>(a, b, row);
    }

    // On the SFPU, in fp32.

    template <Function F, bool Fp32 = true>
    void apply(Scalar parameter = {0}) const {
        sfpu::run<F, Fp32>(slot_, slot_, slot_, slot_, parameter.bits);
    }
    template <Function F>
    void set(DestTile x, DestTile y) const {
        set<F>(x, y, y);
    }
    template <Function F, bool Fp32 = true>
    void set(DestTile x, DestTile y, DestTile z, Scalar parameter = {0}) const {
        sfpu::run<F, Fp32>(slot_, x.slot_, y.slot_, z.slot_, parameter.bits);
    }

    void fill(Scalar value) const { apply<Function::Fill>(value); }
    void operator+=(DestTile other) const { set<Function::Add>(*this, other); }
    void operator-=(DestTile other) const { set<Function::Subtract>(*this, other); }
    void operator*=(DestTile other) const { set<Function::Multiply>(*this, other); }
    void operator+=(Scalar value) const { apply<Function::AddScalar>(value); }
    void operator*=(Scalar value) const { apply<Function::MultiplyScalar>(value); }

    /// `this * factor + addend`, where the first rows of those two stand for all.
    void scale_and_shift_by_rows(DestTile factor, DestTile addend) const {
        sfpu::forget_inits();
        sfpu_bcast_row_init();
        sfpu_mul_bcast_row(slot_, factor.slot_);
        sfpu_add_bcast_row(slot_, addend.slot_);
    }

    /// After `hand_over`.
    template <Function F, bool Fp32>
    void apply_on_pack_thread(VectorMode faces = VectorMode::RC) const {
        sfpu::run_on_pack_thread<F, Fp32>(slot_, faces);
    }

private:
    friend class Section;
    explicit constexpr DestTile(uint32_t slot) : slot_(slot) {}

    [[gnu::always_inline]] void sum(Tile a, Tile b, bool accumulates) const {
        if (units::changes_matrix(accumulates ? units::kAddToDest : units::kAdd, a.buffer, b.buffer)) {
            add_init(a.buffer.id(), b.buffer.id(), accumulates);
        }
        add_tiles(a.buffer.id(), b.buffer.id(), a.index, b.index, slot_);
    }

    template <EltwiseBinaryType Kind, BroadcastType From>
    [[gnu::always_inline]] void with_broadcast(Tile a, Tile b, uint32_t row) const {
        if (units::changes_matrix(units::variant_of(units::kBinary, 1, Kind, From), a.buffer, b.buffer)) {
            bcast_init<Kind, From>(a.buffer.id(), b.buffer.id());
        }
        any_tiles_bcast<Kind, From>(a.buffer.id(), b.buffer.id(), a.index, b.index, slot_, row);
    }

    uint32_t slot_;
};

/// The matrix unit, set up to add `rows` tiles of a left buffer times `columns` tiles of a right one to the first
/// slots, row by row. It holds until the section does anything else on the matrix unit.
class Products {
public:
    /// `left` may be any buffer of the kind that this was made for.
    [[gnu::always_inline]] void add(Tile left, uint32_t right_tile) const { add(left, {right_, right_tile}); }
    /// And so may `right`.
    [[gnu::always_inline]] void add(Tile left, Tile right) const {
        matmul_block(left.buffer.id(), right.buffer.id(), left.index, right.index, /*idst=*/0, transposes_, columns_,
                     rows_, /*kt_dim=*/row_pages_);
    }

private:
    friend class Section;
    Products(Tiles right, uint32_t rows, uint32_t columns, bool transposes, uint32_t row_pages)
        : right_(right), rows_(rows), columns_(columns), row_pages_(row_pages), transposes_(transposes) {}

    Tiles right_;
    uint32_t rows_;
    uint32_t columns_;
    uint32_t row_pages_;
    bool transposes_;
};

/// Half of DEST, from its acquire to its release. The math thread fills it, then `hand_over` gives it to the packer.
class Section {
public:
    Section() { tile_regs_acquire(); }
    Section(const Section&) = delete;
    Section& operator=(const Section&) = delete;
    ~Section() { tile_regs_release(); }

    constexpr DestTile operator[](uint32_t slot) const { return DestTile(slot); }

    /// Consecutive tiles of a buffer, to consecutive slots.
    [[gnu::noinline]] void load(Tiles buffer, Span tiles, uint32_t first_slot = 0) const {
        for (uint32_t index = 0; index < tiles.count; ++index) {
            (*this)[first_slot + index].load({buffer, tiles.first + index});
        }
    }

    /// With `transposes`, each right tile is transposed first. The left tiles are `row_pages` apart, which must
    /// be the same in all of a kernel's products.
    [[gnu::always_inline]] Products products(Tiles left, Tiles right, uint32_t rows, uint32_t columns,
                                             bool transposes = false, uint32_t row_pages = 1) const {
        if (units::changes_matrix(units::variant_of(units::kProduct, transposes, rows, columns), right, left)) {
            matmul_block_init(left.id(), right.id(), transposes, columns, rows, /*kt_dim=*/row_pages);
        }
        return {right, rows, columns, transposes, row_pages};
    }

    /// Reduces the rows of each of `slots` into its first column, on the SFPU. The other columns hold partial results.
    template <PoolType Pool>
    void reduce_rows(Span slots) const {
        sfpu::forget_inits();
        sfpu_reduce_init<Pool, DataFormat::Float32>();
        sfpu_reduce<Pool, DataFormat::Float32, ReduceDim::REDUCE_ROW>(slots.first, /*ct_dim=*/1, slots.count);
    }

    /// The same, but leaves the results in every column of the slots from 0 on. The SFPU's column broadcast multiplies
    /// the other columns by 0, so it is only safe now, while they are finite.
    template <PoolType Pool>
    void reduce_and_spread_rows(Span slots) const {
        reduce_rows<Pool>(slots);
        for (uint32_t slot = 0; slot < slots.count; ++slot) {
            (*this)[slot].fill({0});
        }
        sfpu::forget_inits();
        sfpu_add_bcast_col_init();
        for (uint32_t slot = 0; slot < slots.count; ++slot) {
            sfpu_add_bcast_col(slot, slots.first + slot);
        }
    }

    /// Reduces the columns of a slot into its first row. The other rows hold partial results.
    template <PoolType Pool>
    void reduce_columns(uint32_t slot) const {
        sfpu::forget_inits();
        sfpu_reduce_init<Pool, DataFormat::Float32>();
        sfpu_reduce<Pool, DataFormat::Float32, ReduceDim::REDUCE_COL>(slot);
    }

    void hand_over() const {
        tile_regs_commit();
        tile_regs_wait();
    }

    /// To the next of the pages that are reserved.
    [[gnu::always_inline]] void pack(Span slots, Tiles buffer, Packing packing = {}) const {
        units::aim_packer(buffer, packing);
        for (uint32_t slot = slots.first; slot < slots.end(); ++slot) {
            pack_tile(slot, buffer.id());
        }
    }

    /// To those of them from `first` on.
    [[gnu::always_inline]] void pack_at(Span slots, Tile first, Packing packing = {}) const {
        units::aim_packer(first.buffer, packing);
        for (uint32_t index = 0; index < slots.count; ++index) {
            pack_tile</*out_of_order_output=*/true>(slots.first + index, first.buffer.id(), first.index + index);
        }
    }

    /// Reserves, packs and pushes. Pages beyond the tiles keep blocks of one size, so that none straddles the buffer's
    /// end.
    [[gnu::always_inline]] void push(Span slots, Tiles buffer, uint32_t pages, Packing packing = {}) const {
        cb_reserve_back(buffer.id(), pages);
        pack(slots, buffer, packing);
        cb_push_back(buffer.id(), pages);
    }

    /// Ends a section whose results all go to one buffer.
    [[gnu::always_inline]] void finish(Span slots, Tiles buffer, uint32_t pages, Packing packing = {}) const {
        units::aim_packer(buffer, packing);
        hand_over();
        push(slots, buffer, pages, packing);
    }

    /// The same from slot 0, into pages that are reserved already, and are pushed later.
    [[gnu::always_inline]] void finish_unpushed(uint32_t tiles, Tiles buffer) const {
        units::aim_packer(buffer);
        hand_over();
        pack({0, tiles}, buffer);
    }
};

/// Pushes one tile whose first column has the maximum along the rows of all tiles that `visit(include)` includes. They
/// are of the kind of `like`. `ones` holds a tile of ones, to whose format the result is cut.
template <class Visit>
inline void push_row_maximum(Tiles like, Tiles ones, Tiles result, const Visit& visit) {
    units::changes_matrix(units::kReduce, like, ones);
    units::aim_packer(result);
    reduce_init<PoolType::MAX, ReduceDim::REDUCE_ROW>(like.id(), ones.id(), result.id());
    {
        const Section dest;
        visit([&](Tile tile) {
            reduce_tile<PoolType::MAX, ReduceDim::REDUCE_ROW>(tile.buffer.id(), ones.id(), tile.index,
                                                              /*itile_scaler=*/0, /*idst=*/0);
        });
        dest.finish({0, 1}, result, 1);
    }
    reduce_uninit(like.id());
}

/// Leaves `tiles` tiles of one value at the front of a buffer, for good. Each takes `pages` of it.
[[gnu::noinline]] inline void make_constant(Tiles buffer, Scalar value, uint32_t tiles = 1, uint32_t pages = 1) {
    cb_reserve_back(buffer.id(), tiles * pages);
    {
        const Section dest;
        dest[0].fill(value);
        dest.hand_over();
        for (uint32_t tile = 0; tile < tiles; ++tile) {
            dest.pack_at({0, 1}, {buffer, tile * pages});
        }
    }
    cb_push_back(buffer.id(), tiles * pages);
    cb_wait_front(buffer.id(), tiles * pages);
}

}  // namespace tilefuse::kernel
