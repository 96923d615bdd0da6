// Moves the left operand: its strips, or else the runs from which compute builds them. See contract.h.
#include <cstddef>

#include "ops/matmul/kernels/pane_results.h"
#include "ops/matmul/kernels/window_strips.h"
#include "ops/panes/kernels/stager.h"
#include "ops/split_operand/kernels/read_parts.h"
#include "ops/windows/kernels/windows.h"

using namespace tilefuse::kernel;

constexpr auto kConstants = constants<matmul::LeftConstants>();
constexpr uint32_t kParts = kConstants.parts.parts;
constexpr uint32_t kTerms = kConstants.parts.terms;

struct Mover {
    static constexpr auto kDuties = kConstants.duties;
};

/// Calls `visit(index, part, k, landing)` for each part, with what the strip at `address` has of it.
template <class Visit>
inline void for_each_stretch(uint32_t address, uint32_t rows, Span strip_k, const Visit& visit) {
    const uint32_t tile_bytes = get_tile_size(matmul::kLeft);
    const uint32_t k_stride_bytes = kTerms * rows * tile_bytes;
    for_each_part<matmul::Args, kParts>([&](auto index, const split::Part& part) {
        const Span k = overlap(part.k, strip_k);
        visit(index, part, k,
              Landing{address + (k.first - strip_k.first) * k_stride_bytes, tile_bytes, k_stride_bytes});
    });
}

inline void start_parts(uint32_t address, Span rows, Span strip_k) {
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
}

inline void start_bias(uint32_t address, Span rows, uint32_t column) {
    start_reading(tensor<split::slot_of_part(0)>(), common_item<matmul::Args, split::Part>(0).x, rows, {column, 1},
                  {address, get_tile_size(matmul::kLeft), 0});
}

inline void clear_parts_padding(uint32_t address, Span rows, Span strip_k) {
    for_each_stretch(address, rows.count, strip_k,
                     [&](auto /*index*/, const split::Part& part, Span k, Landing landing) {
                         clear_padding(part, kTerms * rows.count, k, landing);
                     });
}

/// The operand's rows are those of its parts, side by side.
struct PartsSource {
    static void begin(uint32_t /*k*/, Span /*own_rows*/) {}
    static void start(uint32_t address, Span rows, Span k) { start_parts(address, rows, k); }
    static void tidy(uint32_t address, Span rows, Span k) { clear_parts_padding(address, rows, k); }
    static void send_runs(Span rows, Span k) { read_runs<matmul::Args, kParts>(rows, k); }
};

/// They are the windows of its one part. A template, so that only a kernel that has windows needs their buffers.
template <uint32_t Slot = split::slot_of_part(0)>
class WindowsSource {
public:
    /// In a stack, each product has its own range of the windows' K. This core alone builds `own_rows`, in order.
    void begin(uint32_t k, Span own_rows) {
        first_k_ = k;
        own_rows_ = own_rows;
    }

    void start(uint32_t address, Span rows, Span k) {
        for_each_run(order_, address, rows, own_rows_, [&](Span run, Landing landing, Span next) {
            if constexpr (kConstants.splits_windows) {
                windows_.push_staged(run, {first_k_ + k.first, k.count}, next);
            } else {
                windows_.start(run, {first_k_ + k.first, k.count}, landing, next);
            }
        });
    }
    void tidy(uint32_t /*address*/, Span /*rows*/, Span /*k*/) { windows_.settle(); }

    void send_runs(Span rows, Span strip_k) {
        const auto part = common_item<matmul::Args, split::Part>(0);
        split::for_each_run(part, rows.count, strip_k, [&](Span k) {
            windows_.start(rows, {first_k_ + k.first, k.count}, reserve_run(part.x, rows.count));
            windows_.settle();
            cb_push_back(part.x.buffer, split::kRunTiles);
        });
    }

private:
    uint32_t first_k_ = 0;
    Span own_rows_{};
    const matmul::RowOrder order_ = common_args_at<matmul::RowOrder>(offsetof(matmul::Args, order));
    windows::Windows<Slot, matmul::kWindowCache, matmul::kWindowStaging> windows_{
        common_args_at<windows::Geometry>(sizeof(matmul::Args) + sizeof(split::Part))};
};

/// An image whose channels are those of the parts.
struct JoinedImage {
    static void start_reading(const panes::Stopover& stopover, Span tiles) {
        for_each_part<matmul::Args, kParts>([&](auto index, const split::Part& part) {
            const Span own = kParts > 1 ? overlap({part.k.first, part.x.tiles_per_row}, tiles) : tiles;
            if (own.count > 0) {
                stopover.from_tile(own.first - tiles.first)
                    .start_reading(tensor<split::slot_of_part(decltype(index)::value)>(),
                                   {part.x.tiles_per_row, {own.first - part.k.first, own.count}});
            }
        });
    }
};

/// Or they are the panes of such an image.
template <class Image = JoinedImage>
void move_panes(const matmul::Args& args) {
    constexpr uint32_t kGridAt = sizeof(matmul::Args) + kParts * sizeof(split::Part);
    const auto grid = common_args_at<panes::Grid>(kGridAt);
    const auto source = common_args_at<panes::Source>(kGridAt + sizeof(grid));
    const uint32_t room = get_write_ptr(matmul::kImageRoom);
    panes::Stager<Image> stager(grid, source, room, room + args.k_block * source.room.bytes);
    Feed feed(args, args.rows, Mover::kDuties.is_held, matmul::kLeft, panes::kPageBytes, /*has_stages=*/false,
              matmul::kLeftRoom, matmul::kLeftArrived);
    const auto deliver = [&](const matmul::Step& step) {
        const Span tiles = args.window_k(step);
        if constexpr (kConstants.panes == matmul::Panes::Own) {
            feed.deliver_alone(step.rows, [&](uint32_t address, uint32_t pane) {
                stager.start(pane, tiles, address, /*has_last=*/true, args.reads_ahead && pane + 1 < step.rows.end());
            });
        } else {
            feed.deliver(
                step, step.rows, source.pages,
                [&](uint32_t address, Span rows, Span /*k*/) {
                    stager.start(rows.first, tiles, address, /*has_last=*/false, /*has_next=*/false);
                    return tiles.count * source.pages * panes::kPageBytes;
                },
                [](uint32_t /*address*/, Span /*rows*/, Span /*k*/) {});
        }
    };
    move_operand<Mover>(args, feed, deliver, [&](const matmul::Step& step) { write_panes<Mover>(args, grid, step); });
}

/// A sender has its own compute kernel normalise each strip first.
template <uint32_t Raw = matmul::kUnnormalised, uint32_t Normalised = matmul::kNormalised>
struct NormalisedSource {
    static void begin(uint32_t /*k*/, Span /*own_rows*/) {}

    void start(uint32_t address, Span rows, Span k) const {
        constexpr uint32_t kTileBytes = get_tile_size(Normalised);
        if (k.first == 0) {
            cb_reserve_back(Raw, tiles);
            start_parts(get_write_ptr(Raw), rows, {0, tiles});
            noc_async_read_barrier();
            cb_push_back(Raw, tiles);
            cb_wait_front(Normalised, tiles);
        }
        noc_async_read(get_noc_addr(get_read_ptr(Normalised) + k.first * kTileBytes), address, k.count * kTileBytes);
    }

    void tidy(uint32_t /*address*/, Span /*rows*/, Span k) const {
        if (k.end() == tiles) {
            cb_pop_front(Normalised, tiles);
        }
    }

    static void send_runs(Span /*rows*/, Span /*k*/) {}

    const uint32_t tiles = common_args<matmul::Args>().k_tiles;
};

void kernel_main() {
    const auto args = common_args<matmul::Args>();
    std::conditional_t<kConstants.has_windows != 0, WindowsSource<>,
                       std::conditional_t<kConstants.norm == matmul::Norm::Senders, NormalisedSource<>, PartsSource>>
        source;
    const auto rows_of = [&](const matmul::Step& step) {
        return Span{step.batch * args.rows.batch_step + step.rows.first, step.rows.count};
    };
    if constexpr (kConstants.panes != matmul::Panes::None) {
        move_panes(args);
    } else if constexpr (kConstants.builds_terms) {
        matmul::for_each_step(
            args, get_absolute_logical_x() - args.left, get_absolute_logical_y(), [&](const matmul::Step& step) {
                source.begin(step.batch * args.k_tiles, {});
                for_each_chunk(rows_of(step), args.rows.strip, [&](Span rows) { source.send_runs(rows, step.k); });
            });
    } else if constexpr (kConstants.splits_windows) {
        matmul::for_each_step(
            args, get_absolute_logical_x() - args.left, get_absolute_logical_y(), [&](const matmul::Step& step) {
                source.begin(step.batch * args.k_tiles, step.rows);
                for_each_chunk(step.rows, args.rows.strip, [&](Span rows) { source.start(0, rows, step.k); });
            });
    } else {
        constexpr uint32_t kFed = kConstants.norm == matmul::Norm::Own ? matmul::kUnnormalised : matmul::kLeft;
        Feed feed(args, args.rows, Mover::kDuties.is_held, kFed, get_tile_size(kFed),
                  /*has_stages=*/kConstants.has_windows == 0, matmul::kLeftRoom, matmul::kLeftArrived);
        move_operand<Mover>(
            args, feed,
            [&](const matmul::Step& step) {
                source.begin(step.batch * args.k_tiles, feed.is_shared() ? Span{} : rows_of(step));
                feed.deliver(
                    step, rows_of(step), kTerms,
                    [&](uint32_t address, Span rows, Span k) {
                        source.start(address, rows, k);
                        const uint32_t row_bytes = rows.count * get_tile_size(matmul::kLeft);
                        const uint32_t bytes = k.count * kTerms * row_bytes;
                        if (args.has_left_bias && step.is_first && k.end() == step.k.end()) {
                            start_bias(address + bytes, rows, args.k_tiles);
                            return bytes + row_bytes;
                        }
                        return bytes;
                    },
                    [&](uint32_t address, Span rows, Span k) { source.tidy(address, rows, k); });
            },
            [&](const matmul::Step& step) { write_results<Mover>(args, step); });
    }
}
