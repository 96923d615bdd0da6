// A planned operation: a program that lacks only its tensors' addresses. Planners make one from shapes alone.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "tilefuse/core/backend.h"

namespace tilefuse::ops {

/// What a planner may use.
struct Target {
    Board board = default_board();
    /// Bytes of each core's L1 that the circular buffers and the outputs in L1 may take together.
    std::uint32_t l1_bytes = chip::kL1Bytes - board.l1_user_base;
    /// Set by an eager call, which prefers the plans that it has launched there before. Planners do not read it.
    Backend* launcher = nullptr;

    bool operator==(const Target& other) const {
        return board.name == other.board.name && board.grid == other.board.grid && l1_bytes == other.l1_bytes;
    }
};

/// The backend's board, and the L1 below the tensors that it holds now.
Target target_of(const Backend& backend);

struct Plan {
    /// A common runtime argument that takes a tensor's address.
    struct AddressArg {
        std::uint32_t kernel = 0;
        std::uint32_t position = 0;
        std::uint32_t tensor = 0;  ///< counts the inputs, then the outputs
    };

    Program program;
    std::vector<TensorSpec> inputs;
    std::vector<TensorSpec> outputs;
    std::vector<AddressArg> address_args;
    /// The planner's rough figure, by which it ranked its candidates. The timing model does not use it.
    double estimated_cycles = 0;
};

/// A sound problem for which the target has too little L1.
struct DoesNotFit {
    std::string reason;
};

/// What a planner returns. It throws InvalidInput only for a problem that is wrong on any target.
class Planned {
public:
    Planned(Plan plan) : outcome_(std::move(plan)) {}
    Planned(DoesNotFit refusal) : outcome_(std::move(refusal)) {}

    bool fits() const { return std::holds_alternative<Plan>(outcome_); }
    /// Throws InvalidInput, with the reason, unless it fits.
    const Plan& plan() const;
    /// Infinity unless it fits.
    double estimated_cycles() const;

private:
    std::variant<Plan, DoesNotFit> outcome_;
};

/// The plan's program with the addresses of `tensors`: its inputs, and then its outputs, which the caller has placed.
/// Throws InvalidInput unless `backend` takes them and they have the specs that the plan was made for.
Program bind(const Plan& plan, const Backend& backend, std::span<const Tensor> tensors);

/// Allocates the outputs on the first input's backend, launches the program and returns them. Throws InvalidInput
/// unless the inputs are on one backend and have the specs that the plan was made for.
std::vector<Tensor> run(const Plan& plan, std::span<const Tensor> inputs);

}  // namespace tilefuse::ops
