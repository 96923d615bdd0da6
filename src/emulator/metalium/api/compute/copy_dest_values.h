#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void copy_dest_values_init() { emu::Op(emu::Copy).init(); }

template <DataFormat DATA_FORMAT>
ALWI void copy_dest_values(uint32_t idst_in, uint32_t idst_out) {
    emu::Op(emu::Copy).unary_into(idst_in, idst_out);
}

ALWI void copy_dest_values(uint32_t idst_in, uint32_t idst_out) {
#ifdef TILEFUSE_EARLIER_API
    emu::unsupported("copy_dest_values from compute_kernel_api/, where its direction depends on the release,");
#endif
    emu::Op(emu::Copy).unary_into(idst_in, idst_out);
}

}  // namespace ckernel
