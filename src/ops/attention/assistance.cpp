#include "ops/attention/assistance.h"

#include "ops/attention/estimate.h"

namespace tilefuse::ops {
namespace {

using namespace contract::attention;

/// Returns the partner's seat.
std::uint32_t add_partner(Partners& partners, CoreCoord core) {
    partners.x[partners.count] = core.x;
    partners.y[partners.count] = core.y;
    return partners.count++;
}

}  // namespace

Assistance assistance_for(const AttentionSizes& sizes, const AttentionTiling& tiling, const Board& board,
                          const AttentionEstimator& estimator) {
    const std::uint32_t longer_groups = sizes.matrices() * tiling.head_rounds % tiling.groups;
    const std::uint32_t clients = (longer_groups == 0 ? tiling.groups : longer_groups) * tiling.members();
    const std::uint32_t spare_cores = board.core_count() - clients;
    // A client keeps at least one key of the shortest chunk.
    const std::uint32_t most_delegated = (sizes.key_tiles() - 1) % tiling.chunk_tiles;
    if (most_delegated == 0 || spare_cores * kMostPartners < clients) {
        return {};
    }
    const std::uint32_t assistants_each = std::min({spare_cores / clients, kMostPartners, most_delegated});
    Assistance trial{.clients = clients,
                     .assistants = assistants_each == 0 ? spare_cores : assistants_each * clients,
                     .rounds = longer_groups == 0 ? tiling.most_rounds : 1};
    Assistance best;
    double best_cycles = estimator.round_cycles(tiling, best);
    while (++trial.share_tiles * trial.assistants_of_a_client() <= most_delegated) {
        const double cycles = estimator.round_cycles(tiling, trial);
        if (cycles >= best_cycles) {
            break;
        }
        best = trial;
        best_cycles = cycles;
    }
    return best;
}

void pair_up(const AttentionTiling& tiling, const Board& board, std::vector<Work>& work) {
    const Assistance& assistance = tiling.assistance;
    std::vector<std::uint32_t> clients;
    std::vector<std::uint32_t> others;
    for (std::uint32_t index = 0; index < work.size(); ++index) {
        (work[index].rounds.count + work[index].later_rounds.count == tiling.most_rounds ? clients : others)
            .push_back(index);
    }
    const auto for_each_pair = [&](const auto& visit) {
        for (std::uint32_t pair = 0; pair < std::max(assistance.clients, assistance.assistants); ++pair) {
            visit(clients.at(pair % assistance.clients), others.at(pair % assistance.assistants));
        }
    };
    for_each_pair([&](std::uint32_t client, std::uint32_t assistant) {
        work[client].partners.seat = add_partner(work[assistant].partners, board.core_at(client));
        work[assistant].partners.seat = add_partner(work[client].partners, board.core_at(assistant));
        work[client].delegated_tiles += assistance.share_tiles;
    });
    for_each_pair([&](std::uint32_t client, std::uint32_t assistant) {
        work[client].partners.seats = work[assistant].partners.count;
        work[assistant].partners.seats = work[client].partners.count;
    });
}

}  // namespace tilefuse::ops
