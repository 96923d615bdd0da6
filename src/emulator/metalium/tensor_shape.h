// A tile's shape, as some low-level calls take it. The emulator takes it from the circular buffer instead.
#pragma once

#include <cstdint>

namespace ckernel {

inline constexpr std::uint8_t MAX_FACE_R_DIM = 16;
inline constexpr std::uint8_t MAX_FACE_C_DIM = 16;
inline constexpr std::uint8_t MAX_NUM_FACES = 4;

struct TensorShape {
    std::uint8_t face_r_dim;
    std::uint8_t face_c_dim;
    std::uint8_t num_faces_r_dim;
    std::uint8_t num_faces_c_dim;

    constexpr std::uint16_t total_row_dim() const { return num_faces_r_dim * face_r_dim; }
    constexpr std::uint16_t total_col_dim() const { return num_faces_c_dim * face_c_dim; }
    constexpr std::uint16_t total_tensor_size() const { return total_col_dim() * total_row_dim(); }
    constexpr std::uint8_t total_num_faces() const { return num_faces_c_dim * num_faces_r_dim; }
};

constexpr TensorShape tensor_shape_from_num_faces(std::uint32_t face_r_dim = 16, std::uint32_t num_faces = 4) {
    return {std::uint8_t(face_r_dim), MAX_FACE_C_DIM, std::uint8_t(num_faces > 2 ? 2 : 1),
            std::uint8_t(num_faces > 1 ? 2 : 1)};
}

inline constexpr TensorShape DEFAULT_TENSOR_SHAPE = tensor_shape_from_num_faces();

}  // namespace ckernel
