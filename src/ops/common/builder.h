// Puts a plan together from tensors, circular buffers and kernels, in the layout that contract.h describes.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "ops/common/contract.h"
#include "tilefuse/ops/plan.h"

namespace tilefuse::ops {

/// A contract's struct as an argument list.
template <class Struct>
std::vector<std::uint32_t> words_of(const Struct& value) {
    static_assert(std::has_unique_object_representations_v<Struct> && alignof(Struct) == sizeof(std::uint32_t),
                  "arguments are 32-bit integers and enums: pass a flag as an integer and a float as its bits");
    const auto words = std::bit_cast<std::array<std::uint32_t, sizeof(Struct) / sizeof(std::uint32_t)>>(value);
    return {words.begin(), words.end()};
}

/// A truth value as an argument.
constexpr std::uint32_t flag(bool value) { return value ? 1 : 0; }

/// Bytes of each core's L1 that a tensor takes: none if it is in DRAM.
std::uint32_t l1_bytes_of(const TensorSpec& spec, const Board& board);

/// In L1, with an equal run of a tiled tensor's rows on each core in turn.
MemoryConfig sharded_by_rows(const TensorSpec& spec, const Board& board);

/// Bytes of each core's L1 that a plan's circular buffers take.
std::uint32_t buffer_bytes_of(const Plan& plan);

/// Where an output goes: as asked, or else as `input` if that is interleaved, or else in DRAM.
MemoryConfig output_memory(const std::optional<MemoryConfig>& asked, const TensorSpec& input);

class KernelBuilder {
public:
    /// The slots that the kernel names with `tensor<Slot>()`. One that the plan leaves empty must not be accessed.
    KernelBuilder& tensors(std::vector<std::uint32_t> slots) {
        slots_ = std::move(slots);
        return *this;
    }

    /// Each distinct value is another binary to compile, so sizes usually belong in `common_args`.
    template <class Struct>
    KernelBuilder& constants(const Struct& value) {
        constants_ = words_of(value);
        return *this;
    }

    template <class Struct>
    KernelBuilder& common_args(const Struct& value) {
        common_args_ = words_of(value);
        return *this;
    }

    /// Common arguments followed by a list, which the kernel reads with `common_item`. The list's length must be one of
    /// the constants.
    template <class Struct, class Item>
    KernelBuilder& common_args(const Struct& value, const std::vector<Item>& items) {
        common_args(value);
        for (const Item& item : items) {
            more_common_args(item);
        }
        return *this;
    }

    /// One more struct after those.
    template <class Struct>
    KernelBuilder& more_common_args(const Struct& value) {
        const std::vector<std::uint32_t> words = words_of(value);
        common_args_.insert(common_args_.end(), words.begin(), words.end());
        return *this;
    }

    /// For a compute kernel that Metalium's default, -O3, could make too large for a core.
    KernelBuilder& for_small_code() {
        descriptor_.opt_level = OptLevel::O2;
        return *this;
    }

    /// For a compute kernel that may run those of device/routines.h. The others compile sooner without SFPI.
    KernelBuilder& with_own_routines(bool are_used) {
        if (are_used) {
            descriptor_.defines.emplace_back("OWN_ROUTINES", "1");
        }
        return *this;
    }

    /// A number that a header of ops/device reads as a macro.
    KernelBuilder& define(std::string name, std::uint32_t value) {
        descriptor_.defines.emplace_back(std::move(name), std::to_string(value) + "U");
        return *this;
    }

    /// `args_of(core)` gives the struct for each of the kernel's cores.
    template <class Function>
    KernelBuilder& core_args(const Function& args_of) {
        for (const CoreCoord core : cores_of(descriptor_.core_ranges)) {
            descriptor_.runtime_args.emplace_back(core, words_of(args_of(core)));
        }
        return *this;
    }

private:
    friend class PlanBuilder;

    KernelDescriptor descriptor_;
    std::vector<std::uint32_t> slots_;
    std::vector<std::uint32_t> constants_;
    std::vector<std::uint32_t> common_args_;
};

class PlanBuilder {
public:
    /// `name` is the operation's, for reports and errors. Buffers, semaphores and kernels go on all of `cores`.
    PlanBuilder(std::string name, const Target& target, CoreRangeSet cores);

    /// `run` takes the inputs, and returns the outputs, in the order of these calls.
    void input(std::uint32_t slot, const TensorSpec& spec);
    void output(std::uint32_t slot, const TensorSpec& spec);

    /// A circular buffer of whole tiles.
    void tiles(std::uint32_t buffer, DataFormat format, std::uint32_t count);
    /// The same, to be loaded into DEST with all its bits. In fp32 it cannot then feed the matrix unit.
    void exact_tiles(std::uint32_t buffer, DataFormat format, std::uint32_t count);
    /// A circular buffer of other pages, or scratch memory. It starts at a multiple of the DRAM alignment.
    void pages(std::uint32_t buffer, std::uint32_t page_bytes, std::uint32_t count,
               DataFormat format = DataFormat::Float16_b);
    void semaphore(std::uint32_t id, std::uint32_t initial_value = 0);

    /// `file` is named from src/ops: "matmul/kernels/compute.cpp".
    KernelBuilder& data_movement(std::string_view file, DataMovementConfig config);
    KernelBuilder& reader(std::string_view file) { return data_movement(file, kReaderConfig); }
    KernelBuilder& writer(std::string_view file) { return data_movement(file, kWriterConfig); }
    KernelBuilder& compute(std::string_view file, ComputeConfig config);

    /// See `Program::least_calls`.
    void least_calls(std::uint64_t calls) { plan_.program.least_calls = calls; }

    /// DoesNotFit if the buffers and the outputs are too large for the target's L1.
    Planned finish(double estimated_cycles) &&;

private:
    struct Operand {
        bool is_output = false;
        std::uint32_t index = 0;
    };

    KernelBuilder& add_kernel(std::string_view file);
    void emit(KernelBuilder& kernel);
    void emit_tile_kinds(std::vector<std::uint32_t>& words) const;

    Target target_;
    CoreRangeSet cores_;
    Plan plan_;
    std::map<std::uint32_t, Operand> operands_;  // by slot
    std::uint64_t l1_bytes_ = 0;
    std::vector<std::uint32_t> exact_buffers_;
    std::deque<KernelBuilder> kernels_;
};

}  // namespace tilefuse::ops
