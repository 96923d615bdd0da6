// Puts the blocks of this processor's units together, and writes their results. See contract.h.
#include "ops/device/write_block.h"
#include "ops/scatter/kernels/lists.h"

using namespace tilefuse::kernel;
using namespace tilefuse::contract::scatter;

namespace {

constexpr auto kConstants = constants<Constants>();
constexpr bool kReplaces = kConstants.fold == tilefuse::contract::Function::Copy;
constexpr Buffer own(Buffer buffer) { return buffer_of(buffer, kConstants.processor); }
constexpr uint32_t kTileBytes = get_tile_size(own(kBlocks));
using Lists = UpdateLists<kReplaces>;

uint32_t fill_address() { return get_write_ptr(own(kSpare)); }

/// Where each row of a unit is in its list.
class Cursors {
public:
    Cursors(const Lists& lists, uint32_t tile_row) : lists_(lists) {
        for (uint32_t row = 0; row < kTileSide; ++row) {
            nodes_[row] = lists.first_of(tile_row * kTileSide + row);
            any_ |= nodes_[row];
        }
    }

    bool has_more() const { return any_ != 0; }

    /// Each row's next update goes over its row of the block, into which reads may still be in flight.
    [[gnu::noinline]] void overlay_next(const Args& args, Span columns, uint32_t block) {
        const uint32_t faces = least(2 * columns.count, args.faces - 2 * columns.first);
        start_reading_rows<kTileBytes>(
            tensor<kUpdateSlot>(), faces, fill_address() + kTileBytes, [&](const auto& visit) {
                for (uint32_t row = 0; row < kTileSide; ++row) {
                    if (nodes_[row] != 0) {
                        const uint32_t update = lists_.update_of(nodes_[row]);
                        visit(update / kTileSide * args.row_tiles() + columns.first,
                              offset_of_row<kTileBytes>(update % kTileSide), block + offset_of_row<kTileBytes>(row));
                    }
                }
            });
        any_ = 0;
        for (uint32_t& node : nodes_) {
            node = node != 0 ? lists_.next_of(node) : 0;
            any_ |= node;
        }
    }

private:
    const Lists& lists_;
    uint32_t any_ = 0;
    uint32_t nodes_[kTileSide];
};

uint32_t reserve_block() {
    cb_reserve_back(own(kBlocks), kGroupTiles);
    return get_write_ptr(own(kBlocks));
}

void push_block() {
    noc_async_read_barrier();
    cb_push_back(own(kBlocks), kGroupTiles);
}

void say_whether_more(bool has_more) {
    cb_reserve_back(own(kWords), 1);
    fill_words(get_write_ptr(own(kWords)), sizeof(uint32_t), has_more ? 1 : 0);
    cb_push_back(own(kWords), 1);
}

void send_updates(const Args& args, Lists& lists, uint32_t tile_row, Span columns) {
    do {
        for (Cursors cursors(lists, tile_row); cursors.has_more();) {
            say_whether_more(true);
            const uint32_t block = reserve_block();
            for (uint32_t tile = 0; tile < columns.count; ++tile) {
                noc_async_read(get_noc_addr(fill_address()), block + tile * kTileBytes, kTileBytes);
            }
            cursors.overlay_next(args, columns, block);
            push_block();
        }
    } while (lists.list_more());
    say_whether_more(false);
}

}  // namespace

void kernel_main() {
    const auto args = common_args<Args>();
    const auto matrix = tensor<kMatrixSlot>();
    const auto output = tensor<kOutputSlot>();
    Lists lists(args, get_write_ptr(own(kIndices)), get_write_ptr(own(kLists)));
    if constexpr (!kReplaces) {
        fill_words(fill_address(), kTileBytes, args.fill_word);
    }

    Span unwritten{0, 0};
    const auto write_last_unit = [&] {
        if (unwritten.count > 0) {
            write_block<own(kReplaces ? kBlocks : kResults), kGroupTiles>(output, unwritten);
        }
    };
    const Span units = args.units_of(core_index(args.grid_width), kConstants.processor);
    for (uint32_t unit = units.first; unit < units.end(); ++unit) {
        const uint32_t tile_row = unit / args.groups();
        const Span columns = args.columns_of(unit);
        const Span pages{tile_row * args.row_tiles() + columns.first, columns.count};
        lists.open(tile_row, divide_up(units.end(), args.groups()));
        const uint32_t block = reserve_block();
        for (uint32_t tile = 0; tile < pages.count; ++tile) {
            noc_async_read(matrix.get_noc_addr(pages.first + tile), block + tile * kTileBytes, kTileBytes);
        }
        if constexpr (kReplaces) {
            Cursors(lists, tile_row).overlay_next(args, columns, block);
            push_block();
        } else {
            push_block();
            send_updates(args, lists, tile_row, columns);
        }
        write_last_unit();
        unwritten = pages;
    }
    write_last_unit();
    noc_async_write_barrier();
}
