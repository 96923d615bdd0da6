// output = GELU(gate) * value, a tile at a time. The GELU never leaves DEST.
#include "api/compute/common.h"
#include "api/compute/compute_kernel_hw_startup.h"
#include "api/compute/eltwise_binary_sfpu.h"
#include "api/compute/eltwise_unary/gelu.h"
#include "api/compute/tile_move_copy.h"

void kernel_main() {
    constexpr uint32_t kGate = get_named_compile_time_arg_val("gate");
    constexpr uint32_t kValue = get_named_compile_time_arg_val("value");
    constexpr uint32_t kOutput = get_named_compile_time_arg_val("output");
    constexpr uint32_t kGateSlot = 0;
    constexpr uint32_t kValueSlot = 1;
    constexpr bool kApproximate = false;
    const uint32_t tiles = get_arg_val<uint32_t>(1) - get_arg_val<uint32_t>(0);

    compute_kernel_hw_startup(kGate, kOutput);
    copy_init(kGate);
    for (uint32_t done = 0; done < tiles; ++done) {
        cb_wait_front(kGate, 1);
        cb_wait_front(kValue, 1);
        tile_regs_acquire();
        copy_tile(kGate, 0, kGateSlot);
        copy_tile(kValue, 0, kValueSlot);
        gelu_tile_init<kApproximate>();
        gelu_tile<kApproximate>(kGateSlot);
        mul_binary_tile_init();
        mul_binary_tile(kGateSlot, kValueSlot, kGateSlot);
        tile_regs_commit();
        cb_pop_front(kGate, 1);
        cb_pop_front(kValue, 1);

        cb_reserve_back(kOutput, 1);
        tile_regs_wait();
        pack_tile(kGateSlot, kOutput);
        tile_regs_release();
        cb_push_back(kOutput, 1);
    }
}
