#include "ops/attention/estimate.h"

#include <algorithm>

#include "ops/common/cost.h"
#include "tilefuse/core/board_timing.h"

namespace tilefuse::ops {
namespace {

using namespace contract::attention;

// Cycles.
constexpr double kStepOverhead = 450;
constexpr double kShortExponential = 270;
constexpr double kDivision = 900;
constexpr double kSliceCorrection = 1100;  ///< in fp32
/// From a client's first exponent to its assistant's first exponential, and back from the last.
constexpr double kShareLatency = 1500;
/// Multicasts that start together hold each other up while they reserve their paths: by this much for each.
constexpr double kMulticastContention = 40;
/// Once for a launch, if any core assists.
constexpr double kAssistanceStart = 1200;

// In precise attention, whose math thread does one thing after another. For each tile:
constexpr double kPreciseLeft = 1300;   ///< to split and comb
constexpr double kPreciseRight = 1100;  ///< to split and multiply
constexpr double kPreciseWeight = 1800;

double exponential_cycles(chip::SfpuMode mode) { return chip::sfpu_tile_cycles("exp", mode); }

double scaling_cycles(Scaling scaling) {
    if (scaling == Scaling::None) {
        return 0;
    }
    return scaling == Scaling::Any ? 250 : 80;
}

}  // namespace

AttentionEstimator::AttentionEstimator(const AttentionProblem& problem, const AttentionSizes& sizes, const Board& board)
    : problem_(problem), sizes_(sizes), board_(board) {
    const bool is_fp32 = problem.query.format == DataFormat::Float32;
    const double product = cost::tile_product(sizes.fidelity);
    accurate_exponential_ = is_fp32 ? exponential_cycles(chip::SfpuMode::Fp32) : kShortExponential;
    weight_ = (problem.approximate ? exponential_cycles(chip::SfpuMode::Approximate) : accurate_exponential_) +
              cost::tile_move(is_fp32 ? DataFormat::Float32 : DataFormat::Float16_b);
    score_ = std::max(sizes.head_tiles() * product + (problem.mask ? 50 : 10), cost::tile_move(DataFormat::Float32));
    weighted_values_ = sizes.head_tiles() * product + sizes.slices() * (product + chip::kMatmulBlockCallCycles);
}

// The pack thread's work, and what it waits for. A section of exponentials hides each slice of a weighted sum, and
// another the next maximum.
double AttentionEstimator::round_cycles(const AttentionTiling& tiling, const Assistance& assistance) const {
    const double chunks = ceil_div(sizes_.key_tiles(), tiling.chunk_tiles);
    const double keys = sizes_.key_tiles() / chunks;
    if (problem_.precise) {
        const double columns = sizes_.head_tiles();
        return chunks * (kPreciseWeight + columns * kPreciseLeft +
                         keys * (kPreciseWeight + kPreciseLeft + 2 * columns * kPreciseRight));
    }
    const double delegated = assistance.assistants_of_a_client() * assistance.share_tiles;
    const double weighing = (keys - delegated) * weight_;
    const double section = kSectionTiles * weight_;
    const double summing = keys * weighted_values_;
    const double hidden_summing = std::min({summing, sizes_.slices() * section, weighing});
    const double maximum = keys * chip::kRowReduceCycles;
    const double hidden_maximum = std::clamp(weighing - sizes_.slices() * section, 0.0, std::min(maximum, section));

    const double carrying = problem_.query.format == DataFormat::Float32
                                ? accurate_exponential_ + sizes_.slices() * kSliceCorrection
                                : accurate_exponential_;
    const double client = kStepOverhead + scaling_cycles(sizes_.scaling) * sizes_.head_tiles() + keys * score_ +
                          delegated * cost::tile_move(DataFormat::Float32) + weighing + summing - hidden_summing +
                          maximum - hidden_maximum + (chunks - 1) / chunks * carrying;
    const double assistant = kShareLatency + delegated * cost::link(tile_bytes(DataFormat::Float32)) +
                             assistance.clients_of_an_assistant() * assistance.share_tiles * weight_;
    if (delegated == 0) {
        return chunks * client + sizes_.slices() * kDivision;
    }
    // In the very last step a client has only its own weights to wait behind.
    const double last_weighing = ((sizes_.key_tiles() - 1) % tiling.chunk_tiles + 1 - delegated) * weight_;
    const double last_wait = std::max(0.0, assistant - last_weighing);
    const double earlier_steps = assistance.rounds * chunks - 1;
    return (earlier_steps * std::max(client, assistant) + client + last_wait) / assistance.rounds +
           sizes_.slices() * kDivision;
}

// Compute starts once the first chunk of K is there. From then on the slowest of compute, memory and a sender's link
// sets the pace.
double AttentionEstimator::cycles(const AttentionTiling& tiling) const {
    const double rounds = tiling.most_rounds;
    const double members = tiling.members();
    const double row_bytes = sizes_.head_tiles() * tile_bytes(problem_.query.format);
    const double mask_sharers = tiling.shares_mask ? tiling.groups : 1;
    const double mask_bytes = problem_.mask ? tile_bytes(problem_.mask->format) / mask_sharers : 0;
    const auto fetch_cycles = [&](double shared_bytes, double own_bytes) {
        const double link = cost::link(shared_bytes * (members > 1 ? 2 : 1) + own_bytes);
        return std::max(link,
                        cost::read(problem_.key.memory, tiling.groups * (shared_bytes + members * own_bytes), board_));
    };

    const double passes = std::max(rounds / tiling.pass_rounds, 1 + (rounds - 1) / tiling.head_rounds);
    const double chunks = ceil_div(sizes_.key_tiles(), tiling.chunk_tiles);
    // The second section of exponentials waits for the scores of two steps.
    const double first_tiles =
        tiling.pass_rounds == 1 ? std::min(2 * tiling.chunk_tiles, sizes_.key_tiles()) : tiling.chunk_tiles;
    // Reads between cores that all start at once, on one NoC, reach only half of the usual rate.
    const double crowding = problem_.key.memory.buffer_type == BufferType::L1 ? 2 : 1;
    const double first_fetch = crowding * fetch_cycles(first_tiles * row_bytes, row_bytes + first_tiles * mask_bytes);
    const double all_fetches = fetch_cycles(passes * 2 * sizes_.key_tiles() * row_bytes,
                                            rounds * ((chunks + 1) * row_bytes + sizes_.key_tiles() * mask_bytes));
    const Assistance& assistance = tiling.assistance;
    const double compute =
        (rounds - assistance.rounds) * round_cycles(tiling, {}) + assistance.rounds * round_cycles(tiling, assistance);
    const double contention = members > 1 ? kMulticastContention * tiling.groups : 0;
    const double start = assistance.clients > 0 ? kAssistanceStart : 0;
    return contention + std::max(first_fetch + start + compute, all_fetches + compute / (rounds * chunks));
}

}  // namespace tilefuse::ops
