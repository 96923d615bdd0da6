// The matrix unit: everything that goes from L1 through SrcA and SrcB into DEST.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "emulator/compute/machine.h"
#include "emulator/compute/unpacker.h"

namespace tilefuse::emulator::compute {

/// The matrix unit's part of an InitCheck.
struct MatrixInit {
    abi::MatrixOperation operation = abi::MatrixOperation::None;
    abi::Axis axis = abi::Axis::None;
    abi::Reuse reuse = abi::Reuse::None;
    std::uint8_t extent = 0;  // of a matmul; its low byte tells inits apart well enough
};

/// The block of `matmul_block`, in tiles.
struct MatmulShape {
    std::uint32_t columns = 1;
    std::uint32_t rows = 1;
    std::uint32_t left_row_tiles = 1;
};

/// A call does its own operation whatever init is live: observers judge that. What only an init says (transposition,
/// accumulation, fidelity, the width of row-major data) comes from the live one.
class MatrixUnit {
public:
    MatrixUnit(Machine& machine, const Unpacker& unpacker) : machine_(machine), unpacker_(unpacker) {}

    struct Setting {
        abi::MatrixMode mode;
        std::uint32_t extent = 0;
        bool accumulates = false;
        MathFidelity fidelity = MathFidelity::HiFi4;
    };

    /// An init programs both the unpacker and the matrix unit, unless only one thread makes it.
    void init(const Setting& setting, std::uint8_t units);

    void copy(abi::MatrixMode mode, TileName source, std::uint32_t index);
    void tilize(TileName source, std::uint32_t index, bool fast);
    void matmul(TileName left, TileName right, std::uint32_t index, MatmulShape shape);
    void elementwise(abi::MatrixMode mode, TileName a, TileName b, std::uint32_t index, std::uint32_t broadcast_row);
    void reduce(abi::MatrixMode mode, TileName data, TileName scaler, std::uint32_t index);
    void transpose_dest(abi::MatrixMode mode, std::uint32_t index);
    /// Adds up the first `rows` rows of the first `count` slots. The scaler counts twice, as for any sum of a tile.
    void sum_dest(std::uint32_t count, std::uint32_t rows, std::uint32_t scaler);

private:
    abi::Transposition live_transposition(abi::MatrixOperation operation) const {
        return live_.mode.operation == operation ? live_.mode.transposition : abi::Transposition::None;
    }
    arithmetic::MatrixOptions matrix_options() const { return {live_.fidelity, machine_.dest_width()}; }
    std::uint8_t phases() const { return static_cast<std::uint8_t>(phase_count(live_.fidelity)); }

    void check_operand(std::string_view call, const TileInput& input) const;
    void report(TileEvent event, MatrixInit needed, std::initializer_list<TileInput> inputs);

    Tile& copy_in(const TileInput& input, std::uint32_t slot);
    void transpose(Tile& tile, abi::Transposition transposition) const;
    void multiply_block(const TileInput& left, const TileInput& right, std::uint32_t slot);
    void add_product(const arithmetic::MatmulOperand& left, const arithmetic::MatmulOperand& right, std::uint32_t slot);
    void load_operand(const TileInput& input, Route source, Tile& out) const;
    void sum_rows_by_product(const TileInput& data, const TileInput& scaler, std::uint32_t slot);

    Machine& machine_;
    const Unpacker& unpacker_;
    Setting of_unpacker_;
    Setting of_matrix_{.fidelity = machine_.config().math_fidelity};
    Setting live_ = of_matrix_;
};

}  // namespace tilefuse::emulator::compute
