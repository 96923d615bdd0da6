// Moves the input: its strips as they are stored, or else the runs from which compute builds them. See contract.h.
#include "ops/linear/kernels/feed.h"
#include "ops/split_operand/kernels/read_parts.h"

using namespace tilefuse::kernel;

constexpr auto kConstants = constants<linear::InputConstants>();
constexpr uint32_t kParts = kConstants.input.parts;
constexpr uint32_t kTerms = kConstants.input.terms;

/// Calls `visit(index, part, k, landing)` for each part, with what the strip at `address` has of it.
template <class Visit>
inline void for_each_stretch(uint32_t address, uint32_t rows, Span strip_k, const Visit& visit) {
    const uint32_t tile_bytes = get_tile_size(split::kOperand);
    const uint32_t k_stride_bytes = kTerms * rows * tile_bytes;
    for_each_part<linear::Args, kParts>([&](auto index, const split::Part& part) {
        const Span k = split::overlap(part.k, strip_k);
        visit(index, part, k,
              Landing{address + (k.first - strip_k.first) * k_stride_bytes, tile_bytes, k_stride_bytes});
    });
}

inline uint32_t start_strip(uint32_t address, Span rows, Span strip_k) {
    for_each_stretch(address, rows.count, strip_k, [&](auto index, const split::Part& part, Span k, Landing landing) {
        const auto x = tensor<split::slot_of_part(decltype(index)::value)>();
        const uint32_t column = k.first - part.k.first;
        start_reading(x, part.x, rows, {part.terms.high + column, k.count}, landing);
        if constexpr (kTerms > 1) {
            const uint32_t term_bytes = rows.count * landing.tile_bytes;
            landing.address += term_bytes;
            if (part.terms.low != split::TermColumns::kAbsent) {
                start_reading(x, part.x, rows, {part.terms.low + column, k.count}, landing);
                return;
            }
            for (uint32_t tile = 0; tile < k.count; ++tile) {
                start_clearing(landing.address + tile * landing.k_stride_bytes, term_bytes);
            }
        }
    });
    return strip_k.count * kTerms * rows.count * get_tile_size(split::kOperand);
}

inline void clear_strip_padding(uint32_t address, Span rows, Span strip_k) {
    for_each_stretch(address, rows.count, strip_k,
                     [&](auto /*index*/, const split::Part& part, Span k, Landing landing) {
                         clear_padding(part, kTerms * rows.count, k, landing);
                     });
}

void kernel_main() {
    const auto args = common_args<linear::Args>();
    if constexpr (kConstants.builds_terms) {
        linear::for_each_step(args, get_absolute_logical_x(), get_absolute_logical_y(), [&](const linear::Step& step) {
            for_each_chunk(step.rows, args.rows.strip,
                           [&](Span rows) { read_runs<linear::Args, kParts>(rows, step.k); });
        });
    } else {
        Feed feed(args, args.rows, args.holds_input, split::kOperand, linear::kInputRoom, linear::kInputArrived);
        move_operand(args, feed, [&](const linear::Step& step) {
            // Passed as functions, these would be called through pointers, and the stack's depth could not be checked.
            feed.deliver(
                step, step.rows, kTerms,
                [](uint32_t address, Span rows, Span k) { return start_strip(address, rows, k); },
                [](uint32_t address, Span rows, Span k) { clear_strip_padding(address, rows, k); });
        });
    }
}
