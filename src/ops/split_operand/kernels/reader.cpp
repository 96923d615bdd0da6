// Reads this core's strips of the input parts and their skips, a run at a time.
#include "ops/split_operand/kernels/read_parts.h"

using namespace tilefuse::kernel;

constexpr auto kConstants = constants<split::Constants>();

void kernel_main() {
    const auto args = common_args<split::Args>();
    split::for_each_strip(args, core_index(args.grid_width), [](uint32_t row, Span k) {
        read_runs<split::Args, kConstants.parts>({row, 1}, k);
    });
}
