#include "emulator/workers.h"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

namespace tilefuse::emulator {

struct Workers::Arena : tbb::task_arena {
    using task_arena::task_arena;
};

Workers::Workers(std::uint32_t threads) {
    const auto available = static_cast<std::uint32_t>(tbb::info::default_concurrency());
    if (const std::uint32_t count = threads == 0 ? available : std::min(threads, available); count > 1) {
        arena_ = std::make_unique<Arena>(static_cast<int>(count));
    }
}

Workers::~Workers() = default;

std::uint32_t Workers::count() const { return arena_ ? static_cast<std::uint32_t>(arena_->max_concurrency()) : 1; }

void Workers::for_each(std::size_t count, const std::function<void(std::size_t)>& task) {
    if (!arena_ || count < 2) {
        for (std::size_t i = 0; i < count; ++i) {
            task(i);
        }
        return;
    }
    // Tasks are few and of very uneven size, so each may be stolen on its own.
    arena_->execute([&] { tbb::parallel_for(std::size_t{0}, count, task, tbb::simple_partitioner()); });
}

}  // namespace tilefuse::emulator
