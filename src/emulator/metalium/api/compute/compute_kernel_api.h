// The SFPU functions that have no header of their own.
#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

template <bool fast_and_approx = false>
ALWI void sigmoid_tile_init() {
    emu::Op(emu::Sigmoid).approximate(fast_and_approx).init();
}

template <VectorModeArgument vec_mode = VectorMode::RC, bool fast_and_approx = false,
          bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void sigmoid_tile(uint32_t idst) {
    emu::Op(emu::Sigmoid, is_fp32_dest_acc_en).approximate(fast_and_approx).faces(vec_mode).unary(idst);
}

template <bool fast_and_approx = false>
ALWI void sigmoid_tile_init_pack() {
    emu::Op(emu::Sigmoid).approximate(fast_and_approx).on_pack_thread().init();
}

template <VectorModeArgument vec_mode = VectorMode::RC, bool fast_and_approx = false,
          bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void sigmoid_tile_pack(uint32_t idst) {
    emu::Op(emu::Sigmoid, is_fp32_dest_acc_en)
        .approximate(fast_and_approx)
        .faces(vec_mode)
        .on_pack_thread()
        .unary(idst);
}

template <bool fast_and_approx = false, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void tanh_tile_init() {
    emu::Op(emu::Tanh).approximate(fast_and_approx).init();
}

template <bool fast_and_approx = false, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void tanh_tile(uint32_t idst) {
    emu::Op(emu::Tanh, is_fp32_dest_acc_en).approximate(fast_and_approx).unary(idst);
}

template <bool fast_and_approx = false, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void tanh_tile_init_pack() {
    emu::Op(emu::Tanh).approximate(fast_and_approx).on_pack_thread().init();
}

template <bool fast_and_approx = false, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void tanh_tile_pack(uint32_t idst) {
    emu::Op(emu::Tanh, is_fp32_dest_acc_en).approximate(fast_and_approx).on_pack_thread().unary(idst);
}

template <bool fast_and_approx = false, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void log_tile_init() {
    emu::Op(emu::Log).approximate(fast_and_approx).init();
}

template <bool fast_and_approx = false, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void log_tile(uint32_t idst) {
    emu::Op(emu::Log, is_fp32_dest_acc_en).approximate(fast_and_approx).unary(idst);
}

template <bool fast_and_approx = false, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void log_with_base_tile_init() {
    emu::Op(emu::ScaledLog).init();
}

template <bool fast_and_approx = false, bool base_is_two = false, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void log_with_base_tile(uint32_t idst, uint32_t base_scale) {
    emu::Op(emu::ScaledLog, is_fp32_dest_acc_en).unary(idst, base_scale);
}

ALWI void silu_tile_init() { emu::Op(emu::Silu).init(); }

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void silu_tile(uint32_t idst) {
    emu::Op(emu::Silu, is_fp32_dest_acc_en).unary(idst);
}

ALWI void silu_tile_init_pack() { emu::Op(emu::Silu).on_pack_thread().init(); }

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void silu_tile_pack(uint32_t idst) {
    emu::Op(emu::Silu, is_fp32_dest_acc_en).on_pack_thread().unary(idst);
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void exp2_tile_init() {
    emu::Op(emu::Exp2).init();
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void exp2_tile(uint32_t idst) {
    emu::Op(emu::Exp2, is_fp32_dest_acc_en).unary(idst);
}

template <bool approx = false, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void expm1_tile_init() {
    emu::Op(emu::Expm1).init();
}

template <bool approx = false, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void expm1_tile(uint32_t idst) {
    emu::Op(emu::Expm1, is_fp32_dest_acc_en).unary(idst);
}

ALWI void square_tile_init() { emu::Op(emu::Square).init(); }

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void square_tile(uint32_t idst) {
    emu::Op(emu::Square, is_fp32_dest_acc_en).unary(idst);
}

ALWI void power_tile_init() { emu::Op(emu::Power).init(); }

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void power_tile(uint32_t idst, uint32_t param0) {
    emu::Op(emu::Power, is_fp32_dest_acc_en).unary(idst, param0);
}

ALWI void power_iterative_tile_init() { emu::Op(emu::IntegerPower).init(); }
ALWI void power_iterative_tile(uint32_t idst, uint32_t param0) { emu::Op(emu::IntegerPower).unary(idst, param0); }

ALWI void heaviside_tile_init() { emu::Op(emu::Heaviside).init(); }
ALWI void heaviside_tile(uint32_t idst, uint32_t param0) { emu::Op(emu::Heaviside).unary(idst, param0); }

ALWI void sign_tile_init() { emu::Op(emu::Sign).init(); }
ALWI void sign_tile(uint32_t idst) { emu::Op(emu::Sign).unary(idst); }

ALWI void abs_tile_init() { emu::Op(emu::Abs).init(); }
ALWI void abs_tile(uint32_t idst) { emu::Op(emu::Abs).unary(idst); }

ALWI void abs_tile_int32(uint32_t idst) { emu::Op(emu::Abs).of(DataFormat::Int32).unary(idst); }

ALWI void signbit_tile_init() { emu::Op(emu::SignBit).init(); }
ALWI void signbit_tile(uint32_t idst) { emu::Op(emu::SignBit).unary(idst); }

ALWI void signbit_tile_int32_init() { emu::Op(emu::SignBit).init(); }
ALWI void signbit_tile_int32(uint32_t idst) { emu::Op(emu::SignBit).of(DataFormat::Int32).unary(idst); }

ALWI void unary_max_tile_init() { emu::Op(emu::Max).init(); }
ALWI void unary_max_tile(uint32_t idst, uint32_t param0) { emu::Op(emu::Max).unary(idst, param0); }

ALWI void unary_max_int32_tile_init() { emu::Op(emu::Max).init(); }

ALWI void unary_max_int32_tile(uint32_t idst, uint32_t param0) {
    emu::Op(emu::Max).of(DataFormat::Int32).unary(idst, param0);
}

ALWI void unary_max_uint32_tile_init() { emu::Op(emu::Max).init(); }

ALWI void unary_max_uint32_tile(uint32_t idst, uint32_t param0) {
    emu::Op(emu::Max).of(DataFormat::UInt32).unary(idst, param0);
}

ALWI void unary_min_tile_init() { emu::Op(emu::Min).init(); }
ALWI void unary_min_tile(uint32_t idst, uint32_t param0) { emu::Op(emu::Min).unary(idst, param0); }

ALWI void unary_min_int32_tile_init() { emu::Op(emu::Min).init(); }

ALWI void unary_min_int32_tile(uint32_t idst, uint32_t param0) {
    emu::Op(emu::Min).of(DataFormat::Int32).unary(idst, param0);
}

ALWI void unary_min_uint32_tile_init() { emu::Op(emu::Min).init(); }

ALWI void unary_min_uint32_tile(uint32_t idst, uint32_t param0) {
    emu::Op(emu::Min).of(DataFormat::UInt32).unary(idst, param0);
}

namespace emu {

ALWI Op fold_by(PoolType pool) {
    constexpr Sfpu kFunctions[] = {Add, Average, Max, Min};
    return Op(kFunctions[to_underlying(pool)]);
}

}  // namespace emu

template <PoolType pool_type, DataFormat format, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void sfpu_reduce_init() {
    emu::fold_by(pool_type).init_fold();
}

/// Leaves each row's result in the first column of its first tile, or each column's in the first row.
template <PoolType pool_type, DataFormat format, ReduceDim reduce_dim = ReduceDim::REDUCE_COL,
          bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void sfpu_reduce(uint32_t idst, uint32_t ct_dim = 1, uint32_t rt_dim = 1) {
    static_assert(reduce_dim == REDUCE_COL || (reduce_dim == REDUCE_ROW && pool_type != PoolType::AVG),
                  "sfpu_reduce reduces columns, or rows by SUM, MAX or MIN");
    for (uint32_t row = 0; row < rt_dim; ++row) {
        emu::fold_by(pool_type).of(format).along(emu::axis_of(reduce_dim)).fold(idst + row * ct_dim, ct_dim);
    }
}

// Not emulated.

ALWI void tiled_prod_tile(uint32_t /*idst*/) { emu::unsupported("tiled_prod_tile"); }
ALWI void tiled_prod_tile_init() { emu::unsupported("tiled_prod_tile_init"); }

template <int num_rows = 9, DataLayout layout = DataLayout::TILE, bool accumulate = false, int ITERATIONS = 8,
          bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void max_reduce_with_indices(uint32_t /*idst*/, uint32_t /*idst_idx*/, uint32_t /*chunk*/ = 0) {
    emu::unsupported("max_reduce_with_indices");
}

template <DataLayout layout = DataLayout::TILE>
ALWI void max_reduce_with_indices_init() {
    emu::unsupported("max_reduce_with_indices_init");
}

template <DataFormat format>
ALWI void sfpu_add_top_row(uint32_t /*dst_tile_0*/, uint32_t /*dst_tile_1*/, uint32_t /*dst_tile_out*/) {
    emu::unsupported("sfpu_add_top_row");
}

ALWI void sfpu_add_top_row_init() { emu::unsupported("sfpu_add_top_row_init"); }
// These stop the threads while DEST is printed. The emulator prints it at once.
ALWI void dbg_halt() {}
ALWI void dbg_unhalt() {}
ALWI void dbg_read_dest_acc_row(int /*row_addr*/, uint32_t* /*rd_data*/) { emu::unsupported("dbg_read_dest_acc_row"); }
ALWI void alt_complex_rotate90_tile(uint32_t /*idst*/) { emu::unsupported("alt_complex_rotate90_tile"); }
ALWI void alt_complex_rotate90_tile_init() { emu::unsupported("alt_complex_rotate90_tile_init"); }
ALWI uint32_t get_compute_special_value_flags() { emu::unsupported("get_compute_special_value_flags"); }
ALWI uint32_t get_compute_special_value_flags_fpu(uint32_t /*special_value_flags_reg*/) {
    emu::unsupported("get_compute_special_value_flags_fpu");
}
ALWI uint32_t get_compute_special_value_flags_sfpu(uint32_t /*special_value_flags_reg*/) {
    emu::unsupported("get_compute_special_value_flags_sfpu");
}
ALWI void clear_compute_special_value_flags() { emu::unsupported("clear_compute_special_value_flags"); }

// Earlier names. The second operand is the slot after the first, whichever slot is named.

ALWI void max_tile_init() { emu::Op(emu::Max).init(); }

ALWI void max_tile(uint32_t idst0, uint32_t /*idst1*/, int vector_mode = int(VectorMode::RC)) {
    emu::Op(emu::Max).faces(VectorMode(vector_mode)).binary(idst0, idst0 + 1, idst0);
}

}  // namespace ckernel
