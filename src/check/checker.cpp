// The observer: hands each event to the checks, and gathers what they find.
#include "tilefuse/check/checker.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <utility>

#include "check/deadlock.h"
#include "check/never_written/tracker.h"
#include "check/protocol/compute_rules.h"
#include "check/protocol/launch_rules.h"
#include "check/protocol/store_rules.h"
#include "check/replay.h"
#include "tilefuse/core/host_tensor.h"

namespace tilefuse::check {

class Checker::Findings {
public:
    void add(std::vector<Finding> found) {
        const std::scoped_lock lock(mutex_);
        for (Finding& finding : found) {
            if (std::ranges::none_of(list_, [&finding](const Finding& other) { return same_cause(finding, other); })) {
                list_.push_back(std::move(finding));
            }
        }
    }

    std::vector<Finding> take() {
        const std::scoped_lock lock(mutex_);
        return std::exchange(list_, {});
    }

private:
    std::mutex mutex_;
    std::vector<Finding> list_;
};

namespace {

/// Everything that lasts for one launch.
struct LaunchChecks {
    LaunchChecks(const LaunchInfo& launch, const LiveTensors& live, MemoryTags& tags)
        : regions(launch, live),
          log(launch),
          replay_log(launch),
          replay(launch, regions, replay_log),
          never_written(launch, regions, tags, log) {
        for (std::uint32_t core = 0; core < launch.board.core_count(); ++core) {
            compute.emplace_back(core, launch, log);
            stores.emplace_back(core, log);
        }
    }

    Regions regions;
    FindingLog log;
    FindingLog replay_log;  // written at the same time, a round behind
    Replay replay;
    NeverWrittenTracker never_written;
    std::vector<ComputeRules> compute;
    std::vector<StoreRules> stores;
};

/// A kernel that uses memory too early or in the wrong place finds it unwritten, which is only the consequence.
bool spoils_data(const Finding& finding) {
    constexpr std::array kSpoilers{&kind::kMissingReadBarrier, &kind::kMissingWriteBarrier, &kind::kDataRace,
                                   &kind::kOutsideBuffer,      &kind::kOutsideTensor,       &kind::kOutsidePage,
                                   &kind::kForeignTensor,      &kind::kTwoOwners,           &kind::kBeyondWait,
                                   &kind::kStraddle,           &kind::kMissingReconfig,     &kind::kMissingStartup};
    return std::ranges::any_of(kSpoilers, [&finding](const Kind* kind) { return kind->name == finding.kind; });
}

bool is_lost_nan(const Finding& finding) { return finding.kind == kind::kLostNan.name; }

/// Whether a NaN that a launch met may have lain in the padding of a tile, where nothing is lost with it.
bool has_nan_only_in_padding(std::span<const Tensor> tensors) {
    const auto holds_nan = [](const Tensor& tensor) {
        return is_float_format(tensor.spec().format) &&
               std::ranges::any_of(download<float>(tensor), [](float value) { return std::isnan(value); });
    };
    const auto is_padded = [](const Tensor& tensor) {
        const TensorSpec& spec = tensor.spec();
        return spec.layout == Layout::Tile &&
               spec.element_count() < std::uint64_t{spec.page_count()} * spec.tile_rows * kTileSide;
    };
    return std::ranges::any_of(tensors, is_padded) && std::ranges::none_of(tensors, holds_nan);
}

class CheckingObserver final : public emulator::Observer, emulator::Tagger {
public:
    explicit CheckingObserver(std::shared_ptr<Checker::Findings> findings) : findings_(std::move(findings)) {}

    Interest interest() override { return {.l1_accesses = true, .tagger = this}; }

    void tensor_allocated(const Tensor& tensor) override {
        live_[{tensor.spec().memory.buffer_type, tensor.address()}] = tensor.spec();
        tags_of(tensor.backend().board()).allocate(tensor);
    }
    void tensor_written(const Tensor& tensor) override { tags_of(tensor.backend().board()).write_pages(tensor); }
    void tensor_freed(BufferType memory, std::uint32_t address) override { live_.erase({memory, address}); }

    void launch_started(const LaunchInfo& launch) override {
        launch_ = std::make_unique<LaunchChecks>(launch, live_, tags_of(launch.board));
        launch_rules_.check(launch, launch_->log);
        queues_.resize(launch.board.core_count());
        backlog_.resize(queues_.size());
    }

    void observe(std::uint32_t core, const emulator::Event& event) override {
        queues_[core].add(event);
        launch_->never_written.observe(core, event);
        launch_->stores[core].observe(event);
        if (const auto* tile = std::get_if<emulator::TileEvent>(&event.body)) {
            launch_->compute[core].check(event.pc, *tile);
        } else if (event.processor == Processor::Compute && std::holds_alternative<emulator::KernelEnded>(event.body)) {
            launch_->compute[core].end_kernel();
        }
    }

    void round_ended() override {
        std::swap(queues_, backlog_);
        launch_->replay_log.take_round_of(launch_->log);
        launch_->never_written.end_round();
        launch_->log.end_round();
    }

    void catch_up() override {
        for (std::uint32_t core = 0; core < backlog_.size(); ++core) {
            launch_->replay.run(core, backlog_[core]);
            backlog_[core].clear();
        }
    }

    void launch_ended(const LaunchInfo& launch, emulator::LaunchOutcome& outcome) override {
        if (outcome.interrupted) {
            launch_.reset();
            queues_.clear();
            backlog_.clear();
            return;
        }
        catch_up();
        const std::unique_ptr<LaunchChecks> checks = std::move(launch_);
        checks->replay.finish();
        checks->never_written.finish();
        if (!outcome.stuck.empty()) {
            outcome.fault = explain_deadlock(launch, outcome.stuck, checks->regions, checks->replay.buffers(),
                                             checks->replay.semaphores());
        }
        checks->log.add(checks->replay_log);
        std::vector<Finding> found = checks->log.findings();
        if (std::ranges::any_of(found, spoils_data)) {
            std::erase_if(found, [](const Finding& finding) {
                return finding.kind == kind::kNeverWritten.name || is_lost_nan(finding);
            });
        }
        if (std::ranges::any_of(found, is_lost_nan) && has_nan_only_in_padding(launch.tensors)) {
            std::erase_if(found, is_lost_nan);
        }
        findings_->add(std::move(found));
    }

private:
    std::uint32_t load_tags(std::uint32_t core, std::uint32_t address, std::uint32_t bytes) override {
        return launch_->never_written.load(core, address, bytes);
    }
    void store_tags(std::uint32_t core, std::uint32_t address, std::uint32_t bytes, std::uint32_t mask) override {
        launch_->never_written.store(core, address, bytes, mask);
    }
    const emulator::ElementBits* dest_tags(std::uint32_t core, std::uint32_t slot) override {
        return launch_->never_written.load_dest(core, slot);
    }

    MemoryTags& tags_of(const Board& board) { return tags_ ? *tags_ : tags_.emplace(board); }

    LiveTensors live_;
    LaunchRules launch_rules_;
    std::optional<MemoryTags> tags_;
    std::vector<StepQueue> queues_;   // by core, of this round
    std::vector<StepQueue> backlog_;  // of the round before
    std::unique_ptr<LaunchChecks> launch_;
    std::shared_ptr<Checker::Findings> findings_;
};

}  // namespace

Checker::Checker() : findings_(std::make_shared<Findings>()) {}

std::shared_ptr<emulator::Observer> Checker::new_observer() const {
    return std::make_shared<CheckingObserver>(findings_);
}

std::vector<Finding> Checker::take_findings() { return findings_->take(); }

}  // namespace tilefuse::check
