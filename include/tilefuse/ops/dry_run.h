// A backend that runs nothing and keeps the programs, so that their kernels can be compiled ahead of time.
#pragma once

#include <memory>
#include <vector>

#include "tilefuse/core/allocator.h"
#include "tilefuse/core/backend.h"

namespace tilefuse::ops {

/// Give an operation or a model an input allocated here; its weights may stay on the real backend. Make it with
/// `std::make_shared`, as its tensors keep it alive.
class DryRun final : public Backend, public std::enable_shared_from_this<DryRun> {
public:
    /// Starts with the L1 that `backend` has free, so that planners choose as they will there.
    explicit DryRun(const Backend& backend);

    /// Every launch so far, in order.
    const std::vector<Program>& programs() const { return programs_; }

    const Board& board() const override { return board_; }
    Tensor allocate(const TensorSpec& spec) override;
    void write(const Tensor& /*tensor*/, std::span<const std::byte> /*pages*/) override {}
    /// Throws InvalidInput: nothing was computed.
    void read(const Tensor& tensor, std::span<std::byte> pages) override;
    void launch(const Program& program, std::span<const Tensor> tensors) override;
    bool can_launch_with(const Tensor& /*tensor*/) const override { return true; }
    std::uint32_t l1_limit() const override { return l1_.lowest_address(); }

private:
    class Placeholder;

    Board board_;
    Allocator l1_;
    std::vector<Program> programs_;
};

}  // namespace tilefuse::ops
