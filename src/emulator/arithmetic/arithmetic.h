// The chip's tile arithmetic as plain functions: unpacker, matrix unit and packer bit for bit, and our SFPU routines.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "emulator/arithmetic/tile.h"

namespace tilefuse::arithmetic {

/// The arithmetic as built for one instruction set. Every target gives the same bits, whatever the calling thread's
/// floating-point modes. The functions keep no state, and an output tile may be one of the inputs. A 16-bit DEST that
/// the matrix unit adds to must hold bf16 values.
struct Target {
    std::string_view name;

    /// Reads a tile from L1. The caller has checked `can_unpack` and the bounds; `l1` needs no alignment.
    void (*unpack)(const std::byte* l1, const UnpackOptions& options, Tile& out);
    /// Writes a DEST tile to L1. The caller has checked `can_pack` and the bounds.
    void (*pack)(const Tile& dest, const PackOptions& options, std::byte* l1);
    void (*transpose)(const Tile& in, Transpose kind, Tile& out);
    void (*broadcast)(const Tile& in, Broadcast kind, Tile& out);
    /// Moves floats between Src and DEST, either way: cuts them to `precision`, and a zero exponent gives +0.
    void (*move)(const Tile& in, Precision precision, Tile& out);

    /// Prepares in0 (SrcB) and in1 (SrcA, already transposed if need be) for products at one fidelity.
    void (*prepare_left)(MatmulOperand& left, MathFidelity fidelity);
    void (*prepare_right)(MatmulOperand& right, MathFidelity fidelity);
    /// dest = held + left @ right, as `matmul_tiles` adds to what DEST holds.
    void (*matmul)(const MatmulOperand& left, const MatmulOperand& right, MatrixOptions options, const Tile& held,
                   Tile& dest);
    void (*elementwise)(const Tile& src_a, const Tile& src_b, const ElementwiseOptions& options, Tile& dest);
    /// Folds one tile into the running result in `dest`, as `reduce_tile` does it.
    void (*reduce)(const Tile& data, const Tile& scaler, const ReduceOptions& options, Tile& dest);

    void (*sfpu_unary)(SfpuFunction function, const Tile& in, const SfpuOptions& options, Tile& out);
    void (*sfpu_binary)(SfpuBinary operation, const Tile& left, const Tile& right, const SfpuOptions& options,
                        Tile& out);
    /// As `sfpu_binary`, with the same right operand everywhere.
    void (*sfpu_scalar)(SfpuBinary operation, const Tile& left, float right, const SfpuOptions& options, Tile& out);
    /// left * right + addend.
    void (*sfpu_multiply_add)(const Tile& left, const Tile& right, const Tile& addend, const SfpuOptions& options,
                              Tile& out);
    /// Writes fp32 results that were computed elsewhere, as the SFPU would.
    void (*sfpu_store)(const Tile& results, const SfpuOptions& options, Tile& out);
    /// The instruction SFPMAD with the chip's bits, on a multiple of 16 lanes, in the default floating-point modes.
    /// Returns false, with `result` spoilt, if this target cannot take some of the values.
    bool (*try_sfpu_mad)(const uint32_t* left, const uint32_t* right, const uint32_t* addend,
                         std::span<uint32_t> result);
};

/// Float32, Float16_b, Bfp8_b, Bfp4_b and the integers; block formats have no row-major form.
bool can_unpack(const UnpackOptions& options);
/// The same formats; L1 accumulation is for Float32, Float16_b and the 32-bit integers.
bool can_pack(const PackOptions& options);

/// The targets that this host can run, fastest first: some of "avx512" and "avx2", then "portable", then "scalar",
/// the plain twin that the others are held to.
std::vector<const Target*> host_targets();

/// The target of that name, or the fastest for an empty name. Throws, listing the choices, if the host lacks it.
const Target& find_target(std::string_view name = {});

}  // namespace tilefuse::arithmetic
