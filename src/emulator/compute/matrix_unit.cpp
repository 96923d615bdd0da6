#include "emulator/compute/matrix_unit.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "emulator/compute/short_tile.h"

namespace tilefuse::emulator::compute {
namespace {

using abi::MatrixOperation;
using abi::Transposition;
using arithmetic::MatmulOperand;

Reach reach_of(Transposition transposition) {
    constexpr std::array kReaches{Reach::Same, Reach::FacesTransposed, Reach::FacesSwapped, Reach::Transposed};
    return kReaches[static_cast<std::size_t>(checked(transposition, Transposition::Whole))];
}

struct ElementwiseKind {
    TileAction action;
    arithmetic::Elementwise operation;
    std::string_view call;
};

ElementwiseKind kind_of(MatrixOperation operation) {
    switch (operation) {
        case MatrixOperation::Add:
            return {TileAction::Add, arithmetic::Elementwise::Add, "add_tiles"};
        case MatrixOperation::Subtract:
            return {TileAction::Subtract, arithmetic::Elementwise::Subtract, "sub_tiles"};
        case MatrixOperation::Multiply:
            return {TileAction::Multiply, arithmetic::Elementwise::Multiply, "mul_tiles"};
        default:
            refuse("an element-wise operation of the matrix unit other than add, subtract and multiply");
    }
}

arithmetic::ReduceAxis reduce_axis_of(abi::Axis kept) {
    if (kept == abi::Axis::Scalar) {
        return arithmetic::ReduceAxis::Scalar;
    }
    return kept == abi::Axis::Column ? arithmetic::ReduceAxis::Rows : arithmetic::ReduceAxis::Columns;
}

/// Whether the unpacker, after one init, brings operands as a call needs them.
bool unpacks_alike(abi::MatrixMode init, MatrixInit needed) {
    const auto way_of = [](MatrixOperation operation) {
        const bool is_elementwise = operation == MatrixOperation::Subtract || operation == MatrixOperation::Multiply;
        return is_elementwise ? MatrixOperation::Add : operation;
    };
    return init.operation == MatrixOperation::AsOtherThread || (way_of(init.operation) == way_of(needed.operation) &&
                                                                init.axis == needed.axis && init.reuse == needed.reuse);
}

/// The height of a result, which is that of the first operand that comes from L1.
std::uint32_t rows_of(std::initializer_list<TileInput> inputs) {
    const auto* first = std::ranges::find_if(inputs, [](const TileInput& one) { return one.route != Route::FromDest; });
    return first == inputs.end() ? kTileSide : first->l1.rows;
}

void require_whole_tiles(std::string_view use, const TileInput& input) {
    if (input.l1.rows != kTileSide) [[unlikely]] {
        refuse(fmt::format("{} the {}x32 tiles of circular buffer {}", use, input.l1.rows, input.l1.buffer));
    }
}

/// Fills a tile with copies of its first `rows` rows.
void repeat_rows(Tile& tile, std::uint32_t rows) {
    for (std::uint32_t row = rows; row < kTileSide; row += rows) {
        std::copy_n(tile.bits.begin(), rows * kTileSide, &tile.at(row, 0));
    }
}

}  // namespace

void MatrixUnit::init(const Setting& setting, std::uint8_t units) {
    of_unpacker_ = (units & tile_unit::kUnpacker) != 0 ? setting : of_unpacker_;
    of_matrix_ = (units & tile_unit::kMatrix) != 0 ? setting : of_matrix_;
    live_ = of_matrix_.mode.operation == MatrixOperation::AsOtherThread ? of_unpacker_ : of_matrix_;
}

void MatrixUnit::copy(abi::MatrixMode mode, TileName source, std::uint32_t index) {
    const bool transposes = mode.operation == MatrixOperation::Transpose;
    const bool broadcasts = mode.axis != abi::Axis::None;
    const std::string_view plain_call = broadcasts ? "unary_bcast" : "copy_tile";
    const std::string_view call = transposes ? "transpose_tile" : plain_call;
    const Transposition transposition = transposes ? Transposition::Whole : live_transposition(MatrixOperation::Copy);
    const Route through = broadcasts ? Route::SrcB : Route::SrcA;

    const std::uint8_t slot = machine_.dest().slot(Thread::Math, call, index);
    const TileInput input =
        unpacker_.locate(unpacker_.goes_to_dest(source.buffer) ? Route::UnpackedToDest : through, source,
                         broadcasts ? reach_of_broadcast(mode.axis) : reach_of(transposition));
    unpacker_.check_bounds(input);
    if (transposition == Transposition::Faces || transposition == Transposition::Whole) {
        require_whole_tiles("transposing", input);
    }
    if (mode.axis == abi::Axis::Row && input.route == Route::SrcB && machine_.dest().is_fp32() &&
        unpacker_.precision_of(Route::SrcB) == arithmetic::Precision::Bf16) {
        refuse("unary_bcast of a 16-bit row into an fp32 DEST, which upstream fills as if it were a 16-bit one,");
    }
    if (machine_.observed()) {
        report({.action = TileAction::Copy, .name = call, .slot = slot}, {mode.operation, mode.axis}, {input});
    }
    if (machine_.computes()) {
        const KeptBottomFaces kept(machine_.dest(), input.l1.rows, slot);
        Tile& result = copy_in(input, slot);
        if (broadcasts) {
            machine_.arithmetic().broadcast(result, broadcast_along(mode.axis), result);
        } else {
            transpose(result, transposition);
        }
    }
}

void MatrixUnit::tilize(TileName source, std::uint32_t index, bool fast) {
    const std::string_view call = fast ? "fast_tilize_block" : "tilize_block";
    const std::uint8_t slot = machine_.dest().slot(Thread::Math, call, index);
    TileInput input =
        unpacker_.locate(unpacker_.goes_to_dest(source.buffer) ? Route::UnpackedToDest : Route::SrcA, {source.buffer});
    Machine::lay_out_in_rows(input.l1, live_.mode.operation == MatrixOperation::Tilize ? live_.extent : 1, source.tile);
    unpacker_.check_bounds(input);
    if (machine_.observed()) {
        report({.action = TileAction::Tilize, .name = call, .slot = slot}, {MatrixOperation::Tilize}, {input});
    }
    if (machine_.computes()) {
        const KeptBottomFaces kept(machine_.dest(), input.l1.rows, slot);
        Tile& result = copy_in(input, slot);
        if (fast && input.l1.configured.data == DataFormat::Float32) {
            machine_.arithmetic().move(result, arithmetic::Precision::Bf16, result);
        }
    }
}

void MatrixUnit::matmul(TileName left, TileName right, std::uint32_t index, MatmulShape shape) {
    const std::uint64_t products = std::uint64_t{shape.rows} * shape.columns;
    if (products == 0) {
        return;
    }
    const std::string_view call = products == 1 ? "matmul_tiles" : "matmul_block";
    const std::uint8_t slot = machine_.dest().slot(Thread::Math, call, index, products);
    const bool transposes = live_transposition(MatrixOperation::Matmul) != Transposition::None;

    TileInput rows = unpacker_.locate(Route::SrcB, left, Reach::WholeRow);
    rows.tiles = static_cast<std::uint8_t>(shape.rows);
    rows.l1.tile_stride = static_cast<std::uint32_t>(
        std::min<std::uint64_t>(std::uint64_t{rows.l1.tile_stride} * shape.left_row_tiles, chip::kL1Bytes));
    TileInput columns = unpacker_.locate(Route::SrcA, right, transposes ? Reach::WholeRowOfColumn : Reach::WholeColumn);
    columns.tiles = static_cast<std::uint8_t>(shape.columns);
    check_operand(call, rows);
    check_operand(call, columns);
    require_whole_tiles("a matmul whose right side is", columns);

    if (machine_.observed()) {
        const auto extent = static_cast<std::uint8_t>(shape.rows > shape.columns ? shape.left_row_tiles : 0);
        report({.action = TileAction::Matmul,
                .name = call,
                .slot = slot,
                .rows = rows.tiles,
                .columns = columns.tiles,
                .accumulates = true,
                .phases = phases()},
               {.operation = MatrixOperation::Matmul, .extent = extent}, {rows, columns});
    }
    if (machine_.computes()) {
        const KeptBottomFaces kept(machine_.dest(), rows.l1.rows, slot, rows.tiles * columns.tiles);
        multiply_block(rows, columns, slot);
    }
}

void MatrixUnit::elementwise(abi::MatrixMode mode, TileName a, TileName b, std::uint32_t index,
                             std::uint32_t broadcast_row) {
    Dest& dest = machine_.dest();
    const ElementwiseKind kind = kind_of(mode.operation);
    const std::uint8_t slot = dest.slot(Thread::Math, kind.call, index);
    const std::uint32_t row = mode.axis == abi::Axis::Row ? broadcast_row : 0;
    if (row >= kTileSide) {
        refuse(fmt::format("broadcasting row {} of a tile", row));
    }
    const bool reuses_scalar = mode.reuse == abi::Reuse::SrcB && mode.axis == abi::Axis::Scalar;
    const TileInput reused = reuses_scalar ? TileInput{.reach = Reach::FirstElement,
                                                       .slot = dest.slot(Thread::Math, kind.call, broadcast_row)}
                                           : TileInput{.slot = slot};
    const TileInput src_a = mode.reuse == abi::Reuse::SrcA ? reused : unpacker_.locate(Route::SrcA, a);
    const TileInput src_b =
        mode.reuse == abi::Reuse::SrcB ? reused : unpacker_.locate(Route::SrcB, b, reach_of_broadcast(mode.axis));
    check_operand(kind.call, src_a);
    check_operand(kind.call, src_b);

    // The chip can only add a product to DEST. Reuse clears the slot once it has moved it.
    const bool multiplies = kind.action == TileAction::Multiply;
    const bool accumulates = mode.reuse == abi::Reuse::None && (multiplies || live_.accumulates);
    if (machine_.observed()) {
        report({.action = kind.action,
                .name = kind.call,
                .slot = slot,
                .accumulates = accumulates,
                .phases = multiplies ? phases() : std::uint8_t{1},
                .broadcast_row = static_cast<std::uint8_t>(row)},
               {mode.operation, mode.axis, mode.reuse}, {src_a, src_b});
    }
    if (machine_.computes()) {
        const KeptBottomFaces kept(dest, rows_of({src_a, src_b}), slot);
        Tile first;
        Tile second;
        load_operand(src_a, Route::SrcA, first);
        load_operand(src_b, Route::SrcB, second);
        if (row != 0) {
            std::copy_n(&second.at(row, 0), kTileSide, second.bits.begin());
        }
        const arithmetic::ElementwiseOptions options{.operation = kind.operation,
                                                     .matrix = matrix_options(),
                                                     .broadcast = broadcast_along(mode.axis),
                                                     .accumulate = accumulates && !dest.is_clear(slot)};
        machine_.arithmetic().elementwise(first, second, options, dest.overwrite(slot));
    }
}

void MatrixUnit::reduce(abi::MatrixMode mode, TileName data, TileName scaler, std::uint32_t index) {
    constexpr std::string_view kCall = "reduce_tile";
    Dest& dest = machine_.dest();
    const std::uint8_t slot = dest.slot(Thread::Math, kCall, index);
    const bool sums = mode.operation == MatrixOperation::Sum;
    const bool sums_rows = sums && mode.axis == abi::Axis::Column;
    const bool pools_rows = sums_rows && live_.mode.operation == MatrixOperation::PooledSum;
    const bool by_product = sums_rows && !pools_rows;
    const bool has_one_scaler = mode.operation == MatrixOperation::BlockMax;
    const TileInput values =
        unpacker_.locate(by_product ? Route::SrcB : Route::SrcA, data, reach_of_reduction(mode.axis));
    const TileInput weights = unpacker_.locate(by_product ? Route::SrcA : Route::SrcB, scaler,
                                               has_one_scaler ? Reach::FirstElement : Reach::FaceTops);
    check_operand(kCall, values);
    check_operand(kCall, weights);

    if (machine_.observed()) {
        report({.action = TileAction::Reduce,
                .name = kCall,
                .slot = slot,
                .accumulates = true,
                .region = region_of(mode.axis),
                .phases = sums ? phases() : std::uint8_t{1},
                .pools_rows = pools_rows},
               {mode.operation, mode.axis}, {values, weights});
    }
    if (!machine_.computes()) {
        return;
    }
    const KeptBottomFaces kept(dest, values.l1.rows, slot);
    if (by_product) {
        sum_rows_by_product(values, weights, slot);
        return;
    }
    Tile first;
    Tile second;
    unpacker_.read(values, 0, first);
    unpacker_.read(weights, 0, second);
    if (has_one_scaler) {
        std::copy_n(second.bits.begin(), kFaceSide, &second.at(0, kFaceSide));
    }
    if (has_one_scaler || values.l1.rows != kTileSide) {
        repeat_rows(second, kFaceSide);
    }
    if (!sums) {
        repeat_rows(first, values.l1.rows);  // zeros would count in a maximum
    }
    const arithmetic::ReduceOptions options{
        .pool = sums ? arithmetic::Pool::Sum : arithmetic::Pool::Max,
        .axis = reduce_axis_of(mode.axis),
        .matrix = matrix_options(),
        .source = pools_rows && live_.accumulates ? arithmetic::Precision::Fp32 : unpacker_.precision_of(Route::SrcB),
        .dest_is_clear = dest.is_clear(slot)};
    machine_.arithmetic().reduce(first, second, options, dest.update(slot));
}

void MatrixUnit::transpose_dest(abi::MatrixMode mode, std::uint32_t index) {
    constexpr std::string_view kCall = "transpose_dest";
    const std::uint8_t slot = machine_.dest().slot(Thread::Math, kCall, index);
    const TileInput input{.reach = reach_of(mode.transposition), .slot = slot};
    if (machine_.observed()) {
        report({.action = TileAction::TransposeDest, .name = kCall, .slot = slot}, {mode.operation}, {input});
    }
    if (machine_.computes()) {
        transpose(machine_.dest().update(slot), mode.transposition);
    }
}

void MatrixUnit::sum_dest(std::uint32_t count, std::uint32_t rows, std::uint32_t scaler) {
    constexpr std::string_view kCall = "mul_reduce_scalar_tile";
    Dest& dest = machine_.dest();
    const std::uint8_t slot = dest.slot(Thread::Math, kCall, 0, std::max(count, 1U));
    if (machine_.observed()) {
        report({.action = TileAction::Reduce,
                .name = kCall,
                .slot = slot,
                .region = Region::FirstElement,
                .phases = phases()},
               {MatrixOperation::Sum, abi::Axis::Scalar, abi::Reuse::SrcA},
               {{.reach = Reach::WholeTile, .tiles = static_cast<std::uint8_t>(count), .slot = slot}});
    }
    if (!machine_.computes()) {
        return;
    }
    // Every face is pooled into one row, and then that row. A sum of columns does both, on a tile of one face.
    const arithmetic::Target& target = machine_.arithmetic();
    const arithmetic::Precision precision = unpacker_.precision_of(Route::SrcA);
    const arithmetic::ReduceOptions options{.axis = arithmetic::ReduceAxis::Columns, .matrix = matrix_options()};
    Tile weights{};
    std::fill_n(weights.bits.begin(), kFaceSide, scaler);
    target.move(weights, precision, weights);
    const auto pool = [&](Tile face, Tile& sums) {
        target.move(face, precision, face);
        target.reduce(face, weights, options, sums);
    };
    Tile columns{};
    for (std::uint32_t index = 0; index < count; ++index) {
        for (std::uint32_t number = 0; number < (rows < kTileSide ? 2 : 4); ++number) {
            Tile face{};
            for (std::size_t row = 0; row < kFaceSide; ++row) {
                const std::size_t start = (number / 2 * kFaceSide + row) * kTileSide + number % 2 * kFaceSide;
                std::copy_n(&dest.read(slot + index).bits[start], kFaceSide, &face.at(row, 0));
            }
            pool(face, columns);
        }
    }
    transpose(columns, Transposition::Whole);
    Tile total{};
    pool(columns, total);
    dest.update(slot).at(0, 0) = total.at(0, 0);
}

void MatrixUnit::check_operand(std::string_view call, const TileInput& input) const {
    if (input.route == Route::FromDest) {
        return;
    }
    if (!is_float_format(input.l1.format.data)) [[unlikely]] {
        refuse(fmt::format("{} on the {} data of circular buffer {}", call, name_of(input.l1.format.data),
                           input.l1.buffer));
    }
    unpacker_.check_bounds(input);
}

void MatrixUnit::report(TileEvent event, MatrixInit needed, std::initializer_list<TileInput> inputs) {
    const bool unpacker_differs =
        needed.operation != MatrixOperation::TransposeDest && !unpacks_alike(of_unpacker_.mode, needed);
    const Setting& blamed = unpacker_differs ? of_unpacker_ : live_;
    const abi::MatrixMode mode = blamed.mode;
    const MatrixInit live{mode.operation == MatrixOperation::PooledSum ? MatrixOperation::Sum : mode.operation,
                          mode.axis, mode.reuse,
                          static_cast<std::uint8_t>(mode.operation == MatrixOperation::Matmul ? blamed.extent : 0)};
    event.units = tile_unit::kMatrix;
    event.faces = rows_of(inputs) == kTileSide ? arithmetic::kAllFaces : arithmetic::kTopFaces;
    event.init.needed = std::bit_cast<std::uint32_t>(needed);
    event.init.live = std::bit_cast<std::uint32_t>(live);
    event.init.match = event.init.needed == event.init.live ? InitCheck::Match::Same : InitCheck::Match::Wrong;
    event.input_count = static_cast<std::uint8_t>(inputs.size());
    std::ranges::copy(inputs, event.input_storage.begin());
    const bool calculates = event.action >= TileAction::Matmul && machine_.looks_for_nan();
    for (TileInput& input : std::span(event.input_storage).first(calculates ? inputs.size() : 0)) {
        input.holds_nan = input.route != Route::FromDest && unpacker_.holds_nan(input);
    }
    machine_.report(event);
}

Tile& MatrixUnit::copy_in(const TileInput& input, std::uint32_t slot) {
    Tile& result = machine_.dest().overwrite(slot);
    unpacker_.read(input, 0, result);
    if (input.route != Route::UnpackedToDest && is_float_format(input.l1.configured.data)) {
        const bool is_bf16 = machine_.dest_width() == arithmetic::DestWidth::k16Bit;
        machine_.arithmetic().move(result, is_bf16 ? arithmetic::Precision::Bf16 : arithmetic::Precision::Tf32, result);
    }
    return result;
}

void MatrixUnit::transpose(Tile& tile, Transposition transposition) const {
    if (transposition == Transposition::None) {
        return;
    }
    const auto part =
        transposition == Transposition::Faces ? arithmetic::Transpose::Faces : arithmetic::Transpose::WithinFaces;
    machine_.arithmetic().transpose(tile, transposition == Transposition::Whole ? arithmetic::Transpose::Whole : part,
                                    tile);
}

// Every operand is prepared once: those of the block's shorter side are held while the others stream past them.
void MatrixUnit::multiply_block(const TileInput& left, const TileInput& right, std::uint32_t slot) {
    constexpr std::size_t kMostHeld = 4;
    static_assert((kMostHeld + 1) * (kMostHeld + 1) > kDestSlots);
    const arithmetic::Target& target = machine_.arithmetic();
    struct Operand {
        MatmulOperand prepared;
        Tile spare;
    };
    const auto prepare = [&](const TileInput& side, std::uint32_t tile, Operand& operand) {
        arithmetic::PackedTile& source = operand.prepared.source;
        source = unpacker_.find(side, tile, operand.spare);
        // Kernels mostly go through a buffer in order, so the next call's tiles follow this one's.
        operand.prepared.next =
            std::bit_cast<std::uintptr_t>(source.bytes) + std::uintptr_t{side.tiles} * side.l1.tile_stride;
        if (side.reach == Reach::WholeRowOfColumn) {
            Tile values;
            target.unpack(source.bytes, source.options, values);
            target.transpose(values, arithmetic::Transpose::Whole, operand.spare);
            source = as_packed(operand.spare);
        }
        (side.route == Route::SrcB ? target.prepare_left : target.prepare_right)(operand.prepared, live_.fidelity);
    };

    const bool holds_left = left.tiles <= right.tiles;
    const TileInput& held_side = holds_left ? left : right;
    const TileInput& streamed_side = holds_left ? right : left;
    std::array<Operand, kMostHeld> held;
    Operand streamed;
    for (std::uint32_t i = 0; i < held_side.tiles; ++i) {
        prepare(held_side, i, held[i]);
    }
    for (std::uint32_t j = 0; j < streamed_side.tiles; ++j) {
        prepare(streamed_side, j, streamed);
        for (std::uint32_t i = 0; i < held_side.tiles; ++i) {
            if (holds_left) {
                add_product(held[i].prepared, streamed.prepared, slot + i * right.tiles + j);
            } else {
                add_product(streamed.prepared, held[i].prepared, slot + j * right.tiles + i);
            }
            // Each has fetched its next tile now.
            held[i].prepared.next = 0;
            streamed.prepared.next = 0;
        }
    }
}

void MatrixUnit::add_product(const MatmulOperand& left, const MatmulOperand& right, std::uint32_t slot) {
    const Tile& held = machine_.dest().read(slot);
    machine_.arithmetic().matmul(left, right, matrix_options(), held, machine_.dest().overwrite(slot));
}

void MatrixUnit::load_operand(const TileInput& input, Route source, Tile& out) const {
    if (input.route == Route::FromDest) {
        machine_.arithmetic().move(machine_.dest().read(input.slot), unpacker_.precision_of(source), out);
    } else {
        unpacker_.read(input, 0, out);
    }
}

// Upstream sums rows as a matrix product whose right side is the scaler's two top faces, transposed. The running sum
// then never leaves DEST, and keeps its precision.
void MatrixUnit::sum_rows_by_product(const TileInput& data, const TileInput& scaler, std::uint32_t slot) {
    const arithmetic::Target& target = machine_.arithmetic();
    Tile weights;
    unpacker_.read(scaler, 0, weights);
    std::fill(&weights.at(kFaceSide, 0), weights.bits.data() + kTileElements, 0);
    transpose(weights, Transposition::Whole);
    MatmulOperand left;
    MatmulOperand right;
    Tile spare;
    left.source = unpacker_.find(data, 0, spare);
    right.source = as_packed(weights);
    target.prepare_left(left, live_.fidelity);
    target.prepare_right(right, live_.fidelity);
    add_product(left, right, slot);
}

}  // namespace tilefuse::emulator::compute
