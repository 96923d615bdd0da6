// Turns each of this core's strips into its terms.
#include "ops/split_operand/kernels/build_strip.h"

using namespace tilefuse::kernel;

constexpr auto kConstants = constants<split::Constants>();

void kernel_main() {
    const auto args = common_args<split::Args>();
    start_compute(split::kOperand, split::kOperand);
    split::for_each_strip(args, core_index(args.grid_width), [&](uint32_t /*row*/, Span k) {
        build_strip<split::Args, kConstants.parts, kConstants.terms>(split::kOperand, 1, k,
                                                                     args.strip_k * kConstants.terms);
    });
}
