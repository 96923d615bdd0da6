// output = GELU(gate) * value in one pass of the SFPU, with a polynomial for the normal distribution.
#include "api/compute/common.h"
#include "api/compute/compute_kernel_hw_startup.h"
#include "api/compute/eltwise_binary_sfpu.h"
#include "api/compute/tile_move_copy.h"

#ifdef TRISC_MATH
void geglu_face(uint32_t gate, uint32_t value, uint32_t result) {
    using namespace sfpi;
    for (int vector = 0; vector < 8; ++vector) {
        vFloat x = dst_reg[32 * gate];
        vFloat share = 0.5f + x * polynomial(x * x, 0.394516f, -0.0596687f, 0.00661105f, -0.000399306f, 9.82714e-06f);
        v_if(x > 3.5f) { share = 1.0f; }
        v_elseif(x < -3.5f) { share = 0.0f; }
        v_endif;
        dst_reg[32 * result] = x * share * vFloat(dst_reg[32 * value]);
        dst_reg++;
    }
}
#endif

void kernel_main() {
    constexpr uint32_t kGate = get_named_compile_time_arg_val("gate");
    constexpr uint32_t kValue = get_named_compile_time_arg_val("value");
    constexpr uint32_t kOutput = get_named_compile_time_arg_val("output");
    constexpr uint32_t kGateSlot = 0;
    constexpr uint32_t kValueSlot = 1;
    const uint32_t tiles = get_arg_val<uint32_t>(1) - get_arg_val<uint32_t>(0);

    compute_kernel_hw_startup(kGate, kOutput);
    copy_init(kGate);
    MATH(SFPU_BINARY_INIT(unused));
    for (uint32_t done = 0; done < tiles; ++done) {
        cb_wait_front(kGate, 1);
        cb_wait_front(kValue, 1);
        tile_regs_acquire();
        copy_tile(kGate, 0, kGateSlot);
        copy_tile(kValue, 0, kValueSlot);
        MATH(_llk_math_eltwise_binary_sfpu_params_(geglu_face, kGateSlot, kValueSlot, kGateSlot));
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
