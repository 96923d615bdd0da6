#include "emulator/compute/sfpu.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <functional>

#include "emulator/compute/sfpu_lanes.h"

namespace tilefuse::emulator::compute {
namespace {

using Selection = std::array<std::uint32_t, kTileSide>;

Thread thread_of(abi::SfpuMode mode) { return mode.on_pack_thread ? Thread::Pack : Thread::Math; }

/// The init that a call needs, or that an init call makes live.
SfpuInit init_of(abi::SfpuMode mode, bool folds, bool is_init = false) {
    const SfpuFunction& function = sfpu_function(mode.function);
    // Sums and products share one init if an operand is a scalar, and have one each for two tiles.
    const bool has_own =
        function.shares_init == abi::Sfpu::Add && (is_init || mode.tiles > 1) && mode.axis == abi::Axis::None;
    const bool shares = function.shares_init != abi::Sfpu::None && !has_own;
    // These two load other constants for their 16-bit routines than for their fp32 ones.
    const bool narrow = mode.narrow && (function.id == abi::Sfpu::Exp || function.id == abi::Sfpu::Reciprocal);
    const auto precise = narrow ? SfpuInit::Routine::Narrow : SfpuInit::Routine::Usual;
    return {shares ? function.shares_init : function.id, mode.approximate ? SfpuInit::Routine::Approximate : precise,
            folds, folds ? abi::Axis::None : mode.axis};
}

bool loads_constants(SfpuInit init) {
    return init.folds || init.axis != abi::Axis::None || sfpu_function(init.function).loads_constants;
}

Selection nonzero_elements(const Tile& tile) {
    Selection selection{};
    for (std::uint32_t i = 0; i < kTileElements; ++i) {
        selection[i / kTileSide] |= (tile.bits[i] != 0 ? 1U : 0U) << (i % kTileSide);
    }
    return selection;
}

void copy_faces(const Tile& from, std::uint32_t faces, Tile& to) {
    if (faces == arithmetic::kAllFaces) {
        to = from;
        return;
    }
    for (std::uint32_t start = 0; start < kTileElements; start += kFaceSide) {
        const std::uint32_t face = tile_element_index(start / kTileSide, start % kTileSide) / kFaceElements;
        if ((faces >> face & 1U) != 0) {
            std::copy_n(&from.bits[start], kFaceSide, &to.bits[start]);
        }
    }
}

/// Folds the columns of a tile pairwise, which leaves the results in its first row.
template <class Value>
void fold_columns(Tile& tile, abi::Number number, auto combine) {
    for (std::uint32_t half = kTileElements / 2; half >= kTileSide; half /= 2) {
        for (std::uint32_t i = 0; i < half; ++i) {
            const Value folded =
                combine(lanes::load<Value>(tile.bits[i], number), lanes::load<Value>(tile.bits[i + half], number));
            tile.bits[i] = lanes::store(folded, number);
        }
    }
}

template <class Value>
void fold_columns(Tile& tile, abi::SfpuMode mode) {
    if (mode.function == abi::Sfpu::Max) {
        fold_columns<Value>(tile, mode.number, [](Value a, Value b) { return std::max(a, b); });
    } else if (mode.function == abi::Sfpu::Min) {
        fold_columns<Value>(tile, mode.number, [](Value a, Value b) { return std::min(a, b); });
    } else {
        fold_columns<Value>(tile, mode.number, std::plus<Value>());
    }
    if (mode.function == abi::Sfpu::Average) {
        for (std::uint32_t& word : std::span(tile.bits).first(kTileSide)) {
            word = lanes::store(lanes::load<Value>(word, mode.number) / Value{kTileSide}, mode.number);
        }
    }
}

}  // namespace

void Sfpu::init(abi::SfpuMode mode, bool folds) {
    const SfpuInit init = last_inits_[static_cast<std::size_t>(thread_of(mode))] =
        init_of(mode, folds, /*is_init=*/true);
    if (loads_constants(init)) {
        loaded_ = init;
    }
    if (machine_.observed()) {
        machine_.report({.action = TileAction::Init,
                         .name = sfpu_function(mode.function).name,
                         .units = tile_unit::kSfpu,
                         .approximate = mode.approximate,
                         .on_pack_thread = mode.on_pack_thread});
    }
}

void Sfpu::apply(abi::SfpuMode mode, std::uint32_t result_index, std::span<const std::uint32_t> operands) {
    const SfpuFunction& function = sfpu_function(mode.function);
    const SfpuRoutine& routine = mode.number == abi::Number::Float ? function.of_floats : function.of_integers;
    if (routine.operand_count == 0 ||
        mode.tiles > std::min<std::size_t>(routine.operand_count, TileEvent{}.input_storage.size())) {
        refuse(fmt::format("the SFPU's {} of these operands", function.name));
    }
    const Dest& dest = machine_.dest();
    Call call{mode, function, routine, dest.slot(thread_of(mode), function.name, result_index), {}};
    for (std::uint32_t i = 0; i < kMaxSfpuOperands; ++i) {
        call.operands[i] = i < mode.tiles ? dest.slot(thread_of(mode), function.name, operands[i]) : operands[i];
    }
    if (machine_.observed()) {
        report(call);
    }
    if (machine_.computes()) {
        compute(call);
    }
}

void Sfpu::fold(abi::SfpuMode mode, std::uint32_t index, std::uint32_t tiles) {
    Dest& dest = machine_.dest();
    const std::uint8_t slot = dest.slot(thread_of(mode), "sfpu_reduce", index, std::max(tiles, 1U));
    if (machine_.observed()) {
        TileEvent event = event_of(mode, true, slot);
        event.name = "reduce";
        event.input_count = 1;
        event.input_storage[0] = {
            .reach = reach_of_reduction(mode.axis), .tiles = static_cast<std::uint8_t>(tiles), .slot = slot};
        event.region = region_of(mode.axis);
        machine_.report(event);
    }
    if (!machine_.computes()) {
        return;
    }

    const arithmetic::Target& target = machine_.arithmetic();
    const SfpuFunction& function = sfpu_function(mode.function);
    const bool of_floats = mode.number == abi::Number::Float;
    const bool along_rows = mode.axis == abi::Axis::Column;
    Tile folded = dest.read(slot);
    for (std::uint32_t i = 1; i < tiles && function.binary; ++i) {
        if (of_floats) {
            target.sfpu_binary(*function.binary, folded, dest.read(slot + i), {}, folded);
        } else {
            const Tile so_far = folded;
            function.of_integers.run({{&so_far, &dest.read(slot + i)}, mode.number}, folded);
        }
    }
    if (along_rows) {
        target.transpose(folded, arithmetic::Transpose::Whole, folded);
    }
    if (of_floats) {
        fold_columns<float>(folded, mode);
        target.sfpu_store(folded, options_of(mode), folded);
    } else {
        fold_columns<Integer>(folded, mode);
    }
    Tile& result = dest.update(slot);
    for (std::size_t i = 0; i < kTileSide; ++i) {
        (along_rows ? result.at(i, 0) : result.at(0, i)) = folded.bits[i];
    }
}

TileEvent Sfpu::event_of(abi::SfpuMode mode, bool folds, std::uint8_t result) const {
    const SfpuInit needed = init_of(mode, folds);
    const bool needs_constants = loads_constants(needed);
    const SfpuInit last = last_inits_[static_cast<std::size_t>(thread_of(mode))];
    const bool has_constants = !needs_constants || loaded_ == needed;
    const bool is_served = has_constants && last.function != abi::Sfpu::None;
    const InitCheck::Match other = is_served ? InitCheck::Match::Harmless : InitCheck::Match::Wrong;
    const SfpuInit live = !has_constants && loaded_.function != abi::Sfpu::None ? loaded_ : last;
    return {.action = TileAction::Sfpu,
            .name = sfpu_function(mode.function).name,
            .units = tile_unit::kSfpu,
            .init = {has_constants && last == needed ? InitCheck::Match::Same : other,
                     std::bit_cast<std::uint32_t>(needed), std::bit_cast<std::uint32_t>(live)},
            .slot = result,
            .faces = mode.faces,
            .approximate = mode.approximate,
            .narrow = mode.narrow,
            .on_pack_thread = mode.on_pack_thread};
}

void Sfpu::report(const Call& call) {
    TileEvent event = event_of(call.mode, false, call.result);
    event.input_count = call.mode.tiles;
    auto& inputs = event.input_storage;
    for (std::uint32_t i = 0; i < call.mode.tiles; ++i) {
        inputs[i] = {.reach = i == 0 ? Reach::Same : reach_of_broadcast(call.mode.axis),
                     .slot = static_cast<std::uint8_t>(call.operands[i])};
    }
    Selection selection;
    const bool is_where = call.function.id == abi::Sfpu::Where;
    if (is_where || call.function.id == abi::Sfpu::Mask) {
        selection = nonzero_elements(machine_.dest().read(inputs[is_where ? 0 : 1].slot));
        event.selection = &selection;
        inputs[is_where ? 1 : 0].reach = Reach::IfSelected;
        inputs[2].reach = Reach::IfUnselected;
    }
    machine_.report(event);
}

void Sfpu::compute(const Call& call) {
    const arithmetic::Target& target = machine_.arithmetic();
    Dest& dest = machine_.dest();
    const abi::SfpuMode mode = call.mode;
    const bool of_floats = mode.number == abi::Number::Float;
    const bool takes_scalar_directly = of_floats && call.function.binary && mode.tiles == 1;

    std::array<Tile, kMaxSfpuOperands> expanded;
    SfpuOperands operands{.number = mode.number};
    for (std::uint32_t i = 0; i < call.routine.operand_count; ++i) {
        operands.tiles[i] = &expanded[i];
        if (i >= mode.tiles) {
            if (!takes_scalar_directly) {
                expanded[i].bits.fill(call.operands[i]);
            }
        } else if (i > 0 && mode.axis != abi::Axis::None) {
            target.broadcast(dest.read(call.operands[i]), broadcast_along(mode.axis), expanded[i]);
        } else {
            operands.tiles[i] = &dest.read(call.operands[i]);
        }
    }

    if (mode.scaled) {
        target.sfpu_scalar(arithmetic::SfpuBinary::Multiply, *operands.tiles[0], std::bit_cast<float>(call.operands[1]),
                           {}, expanded[0]);
        operands.tiles[0] = expanded.data();
    }

    const arithmetic::SfpuOptions options = options_of(mode);
    Tile& result = mode.faces == arithmetic::kAllFaces ? dest.overwrite(call.result) : dest.update(call.result);
    if (of_floats && call.function.unary) {
        target.sfpu_unary(*call.function.unary, *operands.tiles[0], options, result);
    } else if (takes_scalar_directly) {
        target.sfpu_scalar(*call.function.binary, *operands.tiles[0], std::bit_cast<float>(call.operands[1]), options,
                           result);
    } else if (of_floats && call.function.binary) {
        target.sfpu_binary(*call.function.binary, *operands.tiles[0], *operands.tiles[1], options, result);
    } else {
        Tile computed;
        call.routine.run(operands, computed);
        if (call.routine.gives_floats) {
            target.sfpu_store(computed, options, result);
        } else {
            copy_faces(computed, mode.faces, result);
        }
    }
}

arithmetic::SfpuOptions Sfpu::options_of(abi::SfpuMode mode) const {
    using enum arithmetic::SfpuStore;
    const bool rounds = mode.narrow && (mode.rounds || sfpu_function(mode.function).rounds);
    const auto bare_store = machine_.dest().is_fp32() ? Fp32 : TruncateToBf16;
    return {.store = rounds ? RoundToBf16 : bare_store, .faces = mode.faces, .approximate = mode.approximate};
}

}  // namespace tilefuse::emulator::compute
