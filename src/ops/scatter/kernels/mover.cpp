// Puts the blocks of this processor's units together, and writes their results. See contract.h.
#include "ops/pack_rows/kernels/packed_rows.h"
#include "ops/scatter/kernels/lists.h"

using namespace tilefuse::kernel;
using namespace tilefuse::contract::scatter;

namespace {

constexpr auto kConstants = constants<Constants>();
constexpr bool kReplaces = kConstants.fold == tilefuse::contract::Function::Copy;
constexpr Buffer own(Buffer buffer) { return buffer_of(buffer, kConstants.processor); }
constexpr uint32_t kTileBytes = get_tile_size(own(kBlocks));
constexpr uint32_t kHalfBytes = kTileBytes / 2;
static_assert(kGroupTiles == tilefuse::contract::packing::kPackedTiles);
using Lists = UpdateLists<kReplaces>;

uint32_t fill_address() { return get_write_ptr(own(kSpare)); }
uint32_t uniform_address() { return fill_address() + kTileBytes; }

struct Unit {
    uint32_t first_row;
    Span columns;  ///< of tiles

    /// The half of one of its tiles in the matrix or the output.
    template <class Accessor>
    uint64_t address_in(const Accessor& tensor, const Args& args, uint32_t tile) const {
        return tensor.get_noc_addr(first_row / kTileSide * args.row_tiles() + columns.first + tile,
                                   first_row % kTileSide / kUnitRows * kHalfBytes);
    }
};

/// Where each row of a unit is in its list.
class Cursors {
public:
    Cursors(const Lists& lists, uint32_t first_row) : lists_(lists) {
        for (uint32_t row = 0; row < kUnitRows; ++row) {
            nodes_[row] = lists.first_of(first_row + row);
            any_ |= nodes_[row];
        }
    }

    bool has_more() const { return any_ != 0; }

    /// Each row's next update goes over its row of the block, into which reads may still be in flight.
    [[gnu::noinline]] void overlay_next(const Args& args, Span columns, uint32_t block) {
        constexpr bool kIsPacked = kConstants.is_packed != 0;
        const uint32_t row_pages = kIsPacked ? args.groups() * kGroupTiles : args.row_tiles();
        const auto for_each_row = [&](const auto& visit) {
            for (uint32_t row = 0; row < kUnitRows; ++row) {
                if (nodes_[row] == 0) {
                    continue;
                }
                const uint32_t update = lists_.update_of(nodes_[row]);
                for (uint32_t tile = 0; tile < (kIsPacked ? 1 : columns.count); ++tile) {
                    visit(update / kTileSide * row_pages + columns.first + tile,
                          offset_of_row<kTileBytes>(update % kTileSide),
                          block + tile * kHalfBytes + offset_of_row<kTileBytes>(row));
                }
            }
        };
        const uint32_t faces = least(2 * columns.count, args.faces - 2 * columns.first);
        const uint32_t spare = uniform_address() + kTileBytes;
        if constexpr (kIsPacked) {
            start_reading_packed_rows<kTileBytes, kHalfBytes>(tensor<kUpdateSlot>(), faces, spare, for_each_row);
        } else {
            start_reading_rows<kTileBytes>(tensor<kUpdateSlot>(), least(faces, 2), spare, for_each_row);
        }
        any_ = 0;
        for (uint32_t& node : nodes_) {
            node = node != 0 ? lists_.next_of(node) : 0;
            any_ |= node;
        }
    }

private:
    const Lists& lists_;
    uint32_t any_ = 0;
    uint32_t nodes_[kUnitRows];
};

uint32_t reserve_block() {
    cb_reserve_back(own(kBlocks), kBlockTiles);
    return get_write_ptr(own(kBlocks));
}

void start_filling(uint32_t block, const Unit& unit, uint32_t tile_address) {
    for (uint32_t tile = 0; tile < divide_up(unit.columns.count, 2); ++tile) {
        noc_async_read(get_noc_addr(tile_address), block + tile * kTileBytes, kTileBytes);
    }
}

void push_block() {
    noc_async_read_barrier();
    cb_push_back(own(kBlocks), kBlockTiles);
}

void say_whether_more(bool has_more) {
    cb_reserve_back(own(kWords), 1);
    fill_words(get_write_ptr(own(kWords)), sizeof(uint32_t), has_more ? 1 : 0);
    cb_push_back(own(kWords), 1);
}

void send_updates(const Args& args, Lists& lists, const Unit& unit) {
    do {
        for (Cursors cursors(lists, unit.first_row); cursors.has_more();) {
            say_whether_more(true);
            const uint32_t block = reserve_block();
            start_filling(block, unit, fill_address());
            cursors.overlay_next(args, unit.columns, block);
            push_block();
        }
    } while (lists.list_more());
    say_whether_more(false);
}

void write_result(const Args& args, const Unit& unit) {
    constexpr Buffer kFinished = own(kReplaces ? kBlocks : kResults);
    if (unit.columns.count > 0) {
        cb_wait_front(kFinished, kBlockTiles);
        for (uint32_t tile = 0; tile < unit.columns.count; ++tile) {
            noc_async_write(get_read_ptr(kFinished) + tile * kHalfBytes,
                            unit.address_in(tensor<kOutputSlot>(), args, tile), kHalfBytes);
        }
        noc_async_writes_flushed();
        cb_pop_front(kFinished, kBlockTiles);
    }
}

}  // namespace

void kernel_main() {
    const auto args = common_args<Args>();
    Lists lists(args, get_write_ptr(own(kIndices)), get_write_ptr(own(kLists)));
    if constexpr (!kReplaces) {
        fill_words(fill_address(), kTileBytes, args.fill_word);
    }
    if (args.has_matrix == 0) {
        fill_words(uniform_address(), kTileBytes, args.matrix_word);
    }

    Unit unwritten{0, {0, 0}};
    const Span units = args.units_of(core_index(args.grid_width), kConstants.processor);
    for (uint32_t index = units.first; index < units.end(); ++index) {
        const Unit unit{index / args.groups() * kUnitRows, args.columns_of(index)};
        lists.open(unit.first_row / kTileSide, divide_up(units.end(), 2 * args.groups()));
        const uint32_t block = reserve_block();
        if (args.has_matrix == 0) {
            start_filling(block, unit, uniform_address());
        } else if (!kReplaces && unit.columns.count % 2 != 0) {
            // Compute folds whole tiles.
            start_clearing(block + unit.columns.count * kHalfBytes, kHalfBytes);
        }
        for (uint32_t tile = 0; args.has_matrix != 0 && tile < unit.columns.count; ++tile) {
            noc_async_read(unit.address_in(tensor<kMatrixSlot>(), args, tile), block + tile * kHalfBytes, kHalfBytes);
        }
        if constexpr (kReplaces) {
            Cursors(lists, unit.first_row).overlay_next(args, unit.columns, block);
            push_block();
        } else {
            push_block();
            send_updates(args, lists, unit);
        }
        write_result(args, unwritten);
        unwritten = unit;
    }
    write_result(args, unwritten);
    noc_async_write_barrier();
}
