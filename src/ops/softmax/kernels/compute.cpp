// Softmax's compute kernel. All of it runs in fp32 on the SFPU, so large scores lose no bits on the way; with every
// core at work, memory is about as slow.
#include <cstdint>

#include "ops/device/section.h"
#include "ops/softmax/contract.h"

using namespace tilefuse::kernel;
using namespace tilefuse::contract::softmax;

namespace {

constexpr auto kConstants = constants<Constants>();

// Slots of DEST.
constexpr uint32_t kValue = 0;
constexpr uint32_t kOperand = 1;
constexpr uint32_t kRunning = 2;

/// One sweep over the row at the front of the input.
class Sweep {
public:
    explicit Sweep(const Args& args) : args_(args) {}

    /// Puts the next tile of x * scale + mask in kValue.
    void load_score(const Section& dest) {
        const uint32_t index = args_.keeps_row ? tile_ : tile_ % kBlockTiles;
        const bool is_last = tile_ + 1 == args_.row_tiles;
        const uint32_t pages = (index / kBlockTiles + 1) * kBlockTiles;
        cb_wait_front(kInput, pages);
        dest[kValue].load({kInput, index});
        if (args_.scale_bits != kOneBits) {
            dest[kValue] *= Scalar{args_.scale_bits};
        }
        if (kConstants.has_mask || (is_last && args_.tail_columns != 0)) {
            cb_wait_front(kMask, kConstants.has_mask ? pages : 1);
            dest[kOperand].load({kMask, kConstants.has_mask ? index : 0});
            dest[kValue] += dest[kOperand];
        }
        ++tile_;
        if (!args_.keeps_row && (is_last || tile_ % kBlockTiles == 0)) {
            pop_inputs(kBlockTiles);
        }
    }

    /// The same, less the row's maximum.
    void load_difference(const Section& dest) {
        load_score(dest);
        dest[kOperand].load({kMaximum});
        dest[kValue] -= dest[kOperand];
    }

    /// The exponential of that. For bf16, our short routine is accurate enough.
    void load_weight(const Section& dest) {
        load_difference(dest);
        dest[kValue].apply<kConstants.is_fp32 != 0 ? Function::Exp : Function::ExpShort>();
    }

    /// After the last sweep that reads a kept row.
    void release_row() const {
        if (args_.keeps_row) {
            pop_inputs(args_.row_pages());
        }
    }

private:
    static void pop_inputs(uint32_t pages) {
        cb_pop_front(kInput, pages);
        if constexpr (kConstants.has_mask) {
            cb_pop_front(kMask, pages);
        }
    }

    const Args& args_;
    uint32_t tile_ = 0;
};

void find_maximum(const Args& args) {
    Sweep sweep(args);
    const Section dest;
    dest[kRunning].fill(scalar_of(tilefuse::contract::kLowestScore));
    for (uint32_t tile = 0; tile < args.row_tiles; ++tile) {
        sweep.load_score(dest);
        dest[kRunning].set<Function::Maximum>(dest[kRunning], dest[kValue]);
    }
    dest.reduce_and_spread_rows<PoolType::MAX>({kRunning, 1});
    if constexpr (kConstants.only_levels) {
        // A row that is masked whole has to stay so, and gets 0.
        dest[kOperand].fill(scalar_of(tilefuse::contract::kLowestScore));
        dest[kOperand].set<Function::Less>(dest[kOperand], dest[kValue]);
        dest[kValue] *= dest[kOperand];
    }
    dest.finish({kValue, 1}, kMaximum, 1);
}

/// The packer adds the tiles up in L1.
void sum_weights(const Args& args) {
    Sweep sweep(args);
    cb_reserve_back(kSum, 1);
    for (uint32_t tile = 0; tile < args.row_tiles; ++tile) {
        const Section dest;
        sweep.load_weight(dest);
        dest.hand_over();
        if (args.keeps_row) {
            dest.push({kValue, 1}, kWeights, 1);
        }
        dest.pack_at({kValue, 1}, {kSum}, {/*adds=*/tile > 0});
    }
    cb_push_back(kSum, 1);
    sweep.release_row();
}

void find_reciprocal() {
    cb_wait_front(kSum, 1);
    const Section dest;
    dest[kRunning].load({kSum});
    cb_pop_front(kSum, 1);
    dest.reduce_and_spread_rows<PoolType::SUM>({kRunning, 1});
    dest[kValue] += Scalar{tilefuse::contract::kLeastSumBits};
    dest[kValue].apply<Function::Reciprocal>();
    dest.finish({kValue, 1}, kReciprocal, 1);
}

/// `load(dest)` puts each tile of the row in kValue.
template <class Load>
void push_row(const Args& args, const Load& load) {
    for_each_chunk({0, args.row_tiles}, kBlockTiles, [&](Span tiles) {
        cb_reserve_back(kOutput, kBlockTiles);
        for (uint32_t tile = 0; tile < tiles.count; ++tile) {
            const Section dest;
            load(dest);
            dest.finish_unpushed(1, kOutput);
        }
        cb_push_back(kOutput, kBlockTiles);
    });
}

void divide_weights(const Args& args) {
    Sweep sweep(args);
    cb_wait_front(kReciprocal, 1);
    push_row(args, [&](const Section& dest) {
        if (args.keeps_row) {
            cb_wait_front(kWeights, 1);
            dest[kValue].load({kWeights});
            cb_pop_front(kWeights, 1);
        } else {
            sweep.load_weight(dest);
        }
        dest[kOperand].load({kReciprocal});
        dest[kValue] *= dest[kOperand];
    });
    cb_pop_front(kReciprocal, 1);
}

void subtract_maximum(const Args& args) {
    Sweep sweep(args);
    push_row(args, [&](const Section& dest) { sweep.load_difference(dest); });
    sweep.release_row();
}

}  // namespace

void kernel_main() {
    const auto args = common_args<Args>();
    start_compute(kInput, kMaximum);
    const uint32_t rows = share_of(args.tile_rows, args.cores, core_index(args.grid_width)).count;
    for (uint32_t row = 0; row < rows; ++row) {
        find_maximum(args);
        cb_wait_front(kMaximum, 1);
        if (kConstants.only_levels) {
            subtract_maximum(args);
        } else {
            sum_weights(args);
            find_reciprocal();
            divide_weights(args);
        }
        cb_pop_front(kMaximum, 1);
    }
}
