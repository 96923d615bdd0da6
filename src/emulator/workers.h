// The host's threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

namespace tilefuse::emulator {

class Workers {
public:
    /// 0 takes all of the host's threads, which is also the most.
    explicit Workers(std::uint32_t threads);
    Workers(const Workers&) = delete;
    Workers& operator=(const Workers&) = delete;
    ~Workers();

    std::uint32_t count() const;

    /// Calls `task(i)` for each i below `count`, on the calling thread and others. Passes on an exception.
    void for_each(std::size_t count, const std::function<void(std::size_t)>& task);

private:
    struct Arena;
    std::unique_ptr<Arena> arena_;  // none for one thread
};

}  // namespace tilefuse::emulator
