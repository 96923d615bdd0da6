// Whatever holds tensors and runs programs: the emulator, or a card behind ttnn.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>

#include "tilefuse/core/board.h"
#include "tilefuse/core/program.h"
#include "tilefuse/core/tensor.h"

namespace tilefuse {

class Backend {
public:
    Backend() = default;
    Backend(const Backend&) = delete;
    Backend& operator=(const Backend&) = delete;
    virtual ~Backend() = default;

    virtual const Board& board() const = 0;

    /// A tensor with unspecified contents. Throws InvalidInput if the spec is wrong or memory is short.
    virtual Tensor allocate(const TensorSpec& spec) = 0;

    /// `pages` holds the tensor's pages in order, back to back: `packed_bytes()` of its spec.
    virtual void write(const Tensor& tensor, std::span<const std::byte> pages) = 0;
    virtual void read(const Tensor& tensor, std::span<std::byte> pages) = 0;

    /// Runs the program, as `ttnn.generic_op` does. `tensors` are all that it reads or writes, an output last.
    virtual void launch(const Program& program, std::span<const Tensor> tensors) = 0;

    /// The lowest L1 address that a tensor takes, or the end of L1. Circular buffers must end at or below it.
    virtual std::uint32_t l1_limit() const = 0;

    /// Whether `launch` takes this tensor.
    virtual bool can_launch_with(const Tensor& tensor) const { return &tensor.backend() == this; }

    /// A place for a caller's own object that lasts as long as the backend. `create` runs on first use. tilefuse itself
    /// keeps nothing here.
    void* plan_cache(std::shared_ptr<void> (*create)()) {
        std::call_once(plan_cache_created_, [&] { plan_cache_ = create(); });
        return plan_cache_.get();
    }

    /// Stands for this backend and no later one at its address, and expires with it.
    std::weak_ptr<const void> identity() const { return identity_; }

private:
    std::shared_ptr<const void> identity_ = std::make_shared<char>();
    std::once_flag plan_cache_created_;
    std::shared_ptr<void> plan_cache_;
};

}  // namespace tilefuse
