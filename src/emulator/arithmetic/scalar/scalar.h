// The scalar twin: the chip's rules written out one element at a time. `Target` documents each function.
#pragma once

#include "emulator/arithmetic/reduction.h"
#include "emulator/arithmetic/tile.h"

namespace tilefuse::arithmetic::scalar {

void unpack(const std::byte* l1, const UnpackOptions& options, Tile& out);
void pack(const Tile& dest, const PackOptions& options, std::byte* l1);
void transpose(const Tile& in, Transpose kind, Tile& out);
void broadcast(const Tile& in, Broadcast kind, Tile& out);
void move(const Tile& in, Precision precision, Tile& out);

void matmul(const MatmulOperand& left, const MatmulOperand& right, MatrixOptions options, const Tile& held, Tile& dest);
void elementwise(const Tile& src_a, const Tile& src_b, const ElementwiseOptions& options, Tile& dest);
void pool_face(const uint32_t* face, const uint32_t* scaler_row, const ReduceOptions& options, FaceRow& running);

}  // namespace tilefuse::arithmetic::scalar
