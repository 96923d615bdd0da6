#include "emulator/core.h"

#include <algorithm>
#include <cstring>

#include "emulator/fault.h"

namespace tilefuse::emulator {

void Activity::add(const Activity& more) {
    progress += more.progress;
    work += more.work;
    busy_kernels += more.busy_kernels;
    first_busy = first_busy != nullptr ? first_busy : more.first_busy;
    if (more.hardest != nullptr && (hardest == nullptr || more.hardest_work > hardest_work)) {
        hardest = more.hardest;
        hardest_work = more.hardest_work;
    }
}

void Core::reset(const LaunchSetup& launch) {
    launch_ = &launch;
    inbox_.clear();
    kernels_.clear();
    fault_.reset();
    activity_ = {};
    is_loaded_ = false;
    const auto has_kernel = [](std::uint32_t kernel) { return kernel != LaunchInfo::kNoKernel; };
    const auto is_here = [&](const SemaphoreDescriptor& semaphore) {
        return contains(semaphore.core_ranges, launch.info.board.core_at(index_));
    };
    is_ready_ = std::ranges::any_of(launch.info.kernel_on[index_], has_kernel) ||
                std::ranges::any_of(launch.info.program.semaphores, is_here);
}

void Core::load() {
    const LaunchInfo& info = launch_->info;
    const CoreCoord logical = info.board.core_at(index_);
    for (std::optional<KernelRunner>& runner : runners_) {
        runner.reset();
    }
    resources_.emplace(index_, *launch_, hardware_.memory, hardware_.firmware, decoder_);
    resources_->printers = hardware_.print_selection.on(logical);

    L1& l1 = resources_->l1;
    std::memset(l1.overwrite(abi::kZerosAddress, abi::kZerosBytes), 0, abi::kZerosBytes);
    for (const SemaphoreDescriptor& semaphore : info.program.semaphores) {
        if (contains(semaphore.core_ranges, logical)) {
            std::memcpy(l1.word_at(LaunchInfo::semaphore_address(semaphore.id)), &semaphore.initial_value,
                        sizeof semaphore.initial_value);
        }
    }
    for (std::size_t i = 0; i < info.program.cbs.size(); ++i) {
        const CbDescriptor& buffer = info.program.cbs[i];
        if (!contains(buffer.core_ranges, logical)) {
            continue;
        }
        for (const CbFormatDescriptor& format : buffer.format_descriptors) {
            resources_->buffers[format.buffer_index] = {true,
                                                        format.data_format,
                                                        format.tile.value_or(TileDescriptor{}),
                                                        info.cb_addresses[i],
                                                        buffer.total_size,
                                                        format.page_size};
        }
    }

    // In the order in which data usually flows.
    for (const Processor processor : {Processor::Ncrisc, Processor::Compute, Processor::Brisc}) {
        const std::uint32_t kernel = info.kernel_on[index_][static_cast<std::size_t>(processor)];
        if (kernel != LaunchInfo::kNoKernel && processor == Processor::Compute) {
            load_compute(kernel);
        } else if (kernel != LaunchInfo::kNoKernel) {
            load_runner(processor);
        }
    }
    is_loaded_ = true;
}

KernelRunner& Core::load_runner(Processor processor, ComputeThread thread) {
    return *kernels_.emplace_back(&runners_[KernelRunner::hart_of(processor, thread)].emplace(
        *resources_, processor, thread, queues_[static_cast<std::size_t>(processor)]));
}

void Core::load_compute(std::uint32_t kernel) {
    if (!engine_) {
        engine_ = ComputeEngine::create(hardware_.options);
    }
    resources_->engine = engine_.get();
    const auto& config = std::get<ComputeConfig>(launch_->info.program.kernels[kernel].config);
    const bool has_threads = launch_->images[kernel]->has_threads();
    BufferPort& fronts =
        load_runner(Processor::Compute, has_threads ? ComputeThread::Unpack : ComputeThread::All).buffers();
    if (has_threads) {
        resources_->threads.emplace(*engine_, config.dst_full_sync_en);
        load_runner(Processor::Compute, ComputeThread::Math);
        load_runner(Processor::Compute, ComputeThread::Pack);
    }
    engine_->start({config, resources_->l1, fronts, kernels_.back()->buffers(), resources_->events,
                    launch_->interest.tagger != nullptr, launch_->images[kernel]->has_sfpu_code()});
}

void Core::run_round(std::uint64_t round, std::uint64_t quantum) {
    if (!is_loaded_) {
        load();
    }
    for (const Arrival& arrival : inbox_) {
        arrival.outbox->land_in_l1(*arrival.command, index_, resources_->l1, resources_->events);
    }
    inbox_.clear();

    noc::Outbox& outbox = outboxes_[round % outboxes_.size()];
    outbox.clear();
    for (KernelRunner* kernel : kernels_) {
        kernel->start_round(outbox, quantum);
    }
    take_turns();
    end_round();
}

void Core::end_round() {
    is_ready_ = false;
    has_remote_reads_ = false;
    activity_ = {};
    for (KernelRunner* kernel : kernels_) {
        const bool is_busy = kernel->state() == KernelRunner::State::Ready;
        is_ready_ |= !fault_ && (kernel->end_round() || is_busy);
        has_remote_reads_ |= kernel->noc().has_remote_reads();
        activity_.add({.progress = kernel->progress(),
                       .work = kernel->work(),
                       .busy_kernels = is_busy ? 1U : 0U,
                       .first_busy = is_busy ? kernel : nullptr,
                       .hardest = kernel->state() != KernelRunner::State::Ended ? kernel : nullptr,
                       .hardest_work = kernel->work()});
    }
}

void Core::sample_remote_reads() {
    for (KernelRunner* kernel : kernels_) {
        if (kernel->noc().has_remote_reads()) {
            kernel->noc().sample_remote_reads();
        }
    }
}

void Core::take_turns() {
    // Stops once every kernel has had a turn since the last change.
    std::size_t quiet_turns = 0;
    for (std::size_t turn = 0; quiet_turns < kernels_.size(); turn = turn + 1 < kernels_.size() ? turn + 1 : 0) {
        try {
            quiet_turns = kernels_[turn]->run() ? 1 : quiet_turns + 1;
        } catch (Fault& fault) {
            fault_ = {.kind = std::move(fault.kind),
                      .message = std::move(fault.message),
                      .locations = {kernels_[turn]->location()},
                      .fix = std::move(fault.fix)};
            return;
        }
    }
}

}  // namespace tilefuse::emulator
