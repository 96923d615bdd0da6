// Writes what the small functions of the API answer, a word each, to the output's only page.
// Buffer 1 has three Bfp8_b tiles. Runs on logical core (2, 1) of a block from (0, 0).
#include "api/core_local_mem.h"
#include "api/dataflow/circular_buffer.h"
#include "api/dataflow/dataflow_api.h"
#include "api/dataflow/dataflow_buffer.h"
#include "api/numeric/bfloat16.h"
#include "api/numeric/float32.h"
#include "api/numeric/int32.h"
#include "api/tensor/local_tensor_accessor.h"
#include "ckernel.h"
#include "internal/scoped_lock_cache_ops.h"

void kernel_main() {
    if (get_absolute_logical_x() != 2 || get_absolute_logical_y() != 1) {
        return;
    }
    CoreLocalMem<volatile uint32_t> next(get_write_ptr(0));
    const auto put = [&next](auto... values) { ((*next++ = static_cast<uint32_t>(values)), ...); };

    put(get_relative_logical_x(), get_relative_logical_y(), my_x[noc_index], my_y[noc_index]);

    put(get_named_compile_time_arg_val("width"), get_arg_val<uint32_t>(0), get_arg_val<float>(1) * 2,
        *reinterpret_cast<uint32_t*>(get_arg_addr(2)), *reinterpret_cast<uint32_t*>(get_common_arg_addr(2)));

    put(get_tile_size(1), get_tile_hw(1), get_tile_num_faces(1), get_dataformat(1));

    DataflowBuffer tiles(1);
    CircularBuffer same(tt::CBIndex::c_1);
    const uint32_t start = tiles.get_write_ptr();
    put(tiles.get_entry_size(), tiles.get_total_num_entries(), tiles.get_total_size_bytes(), tiles.get_face_r_dim());

    tiles.reserve_back(2);
    same.push_back(2);
    put(same.pages_reservable_at_back(1), tiles.pages_reservable_at_back(2), cb_pages_available_at_front(1, 2),
        same.pages_available_at_front(3));

    cb_wait_front(1, 1);
    tiles.pop_front(1);
    put(get_write_ptr(1) - start, same.get_read_ptr() - start, tiles.scoped_read_lock().get_ptr().get_address() - start,
        tiles.scoped_write_lock().get_ptr().get_address() - start);

    tiles.evil_set_read_ptr(start);
    put(get_read_ptr(1) - start, cb_access_within_bounds(1, 1, 2), cb_access_within_bounds(1, 2, 2));

    tiles.evil_set_write_ptr(start + 16);
    tiles.finish();
    put(same.get_write_ptr() - start, same.get_cb_id(), tiles.get_stride_size(), tiles.get_local_num_entries(),
        tiles.get_local_size_bytes(), tiles.get_ring_span_num_entries(), tiles.get_ring_span_bytes());

    sync_threads();
    put(tiles.get_producer_share(), tiles.get_consumer_share(), tiles.get_producer_stride_tiles(),
        tiles.get_consumer_stride_tiles(), get_num_threads(), get_my_thread_id());

    put(tiles.get_tile_r_dim(), tiles.get_tile_c_dim(), tiles.get_num_faces_r_dim(), tiles.get_num_faces_c_dim(),
        tiles.get_partial_face(), tiles.get_narrow_tile());

    put(is_bfp8_b_format(tiles.get_dataformat()), is_bfp4_b_format(tiles.get_dataformat()),
        is_uint32_format(get_dataformat(0)));

    const uint64_t address = UnicastEndpoint().get_noc_unicast_addr(5, 6, 7, noc_index);
    put(address >> 32, noc_address_backend::extract_local_address(address),
        TensorAccessorArgs<0>::num_compile_time_args(), TensorAccessorArgs<0>().num_common_runtime_args());

    auto* word = reinterpret_cast<volatile uint32_t*>(start);
    scoped_lock_acquire_cache_ops(start, sizeof *word);
    ckernel::store_blocking(word, 21);
    scoped_lock_release_cache_ops(start, sizeof *word);
    clobber_all_memory();
    put(ckernel::load_blocking(word), mulsi3(6, 7), umodsi3_const_divisor<7>(100));

    const CoreLocalMem<uint16_t> halves(start);
    put((halves + 3).get_address() - start, (halves + 5) - (halves + 1), halves < halves + 1,
        LocalTensorAccessor<uint32_t>(get_write_ptr(0))[2]);

    put(align(100, 48), align_power_of_2(65, 64), is_power_of_2(96), udivsi3_const_divisor<7>(100));

    put(fp32_to_bf16(1.00390625f), fp32_to_bf16(1.01171875f), fp32_to_bf16_truncate(1.01171875f), bf16_to_fp32(0x4040));

    put(bfloat16_greater(0xBF80, 0xC000), bfloat16_greater(0xBF80, 0x0000), float32_greater(0x0, 0x80000000),
        float32_greater(0xBF800000, NEG_INF_FLOAT32), float32_greater(NAN_FLOAT32, 0), int32_greater(-1, -2));

    const uint32_t before = get_timestamp_32b();
    riscv_wait(1000);
    put(get_timestamp() - before >= 1000);
    const uint32_t alarm = reg_read(RISCV_DEBUG_REG_WALL_CLOCK_L) + 1000;
    while (reg_read(RISCV_DEBUG_REG_WALL_CLOCK_L) < alarm) {
    }
    put(get_timestamp() - before >= 1400, reg_read(RISCV_DEBUG_REG_WALL_CLOCK_H));

    noc_async_write_page(0, TensorAccessor(TensorAccessorArgs<2>(), get_common_arg_val<uint32_t>(1)), get_write_ptr(0));
    noc_async_write_barrier();
}
