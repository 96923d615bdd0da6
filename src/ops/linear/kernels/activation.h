// The activations that need the SFPU. Issued from the packer's thread, they run on one half of DEST while the matrix
// unit fills the other.
#pragma once

#include "api/compute/compute_kernel_api.h"
#include "api/compute/eltwise_unary/gelu.h"
#include "ops/linear/contract.h"

namespace tilefuse::kernel {

/// Without `Fp32` the routines are good to bf16, and cheaper.
template <contract::linear::Activation Kind, bool Fp32>
struct SfpuActivation {
    using Activation = contract::linear::Activation;
    static constexpr bool kIsUsed = Kind != Activation::None && Kind != Activation::Relu;
    static constexpr bool kApproximate = Kind == Activation::GeluApproximate;

    static void init_on_packer() {
        if constexpr (Kind == Activation::Silu) {
            silu_tile_init_pack();
        } else if constexpr (Kind == Activation::GeluTanh) {
            gelu_tanh_tile_init_pack<!Fp32>();
        } else {
            gelu_tile_init_pack<kApproximate, Fp32>();
        }
    }

    /// Between `tile_regs_wait` and the packs.
    static void apply_on_packer(uint32_t tiles) {
        for (uint32_t slot = 0; slot < tiles; ++slot) {
            if constexpr (Kind == Activation::Silu) {
                silu_tile_pack(slot);
            } else if constexpr (Kind == Activation::GeluTanh) {
                gelu_tanh_tile_pack<DST_ACCUM_MODE, !Fp32>(slot);
            } else {
                gelu_tile_pack<kApproximate, Fp32>(slot);
            }
        }
        // The API has no call for this: the packer must not read DEST before the SFPU has written it.
        PACK(TTI_STALLWAIT(p_stall::STALL_PACK, p_stall::WAIT_SFPU));
    }

    /// For a kernel whose math thread uses the SFPU too: the two threads would share its registers.
    static void apply_on_math(uint32_t tiles) {
        if constexpr (Kind == Activation::Silu) {
            silu_tile_init();
        } else if constexpr (Kind == Activation::GeluTanh) {
            gelu_tanh_tile_init<!Fp32>();
        } else {
            gelu_tile_init<kApproximate, Fp32>();
        }
        for (uint32_t slot = 0; slot < tiles; ++slot) {
            if constexpr (Kind == Activation::Silu) {
                silu_tile(slot);
            } else if constexpr (Kind == Activation::GeluTanh) {
                gelu_tanh_tile<DST_ACCUM_MODE, !Fp32>(slot);
            } else {
                gelu_tile<kApproximate, Fp32>(slot);
            }
        }
    }
};

}  // namespace tilefuse::kernel
