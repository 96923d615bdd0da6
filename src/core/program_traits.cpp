// What ttnn's program cache keeps of a program, and what its key covers: generic_op_device_operation.cpp.
#include <algorithm>
#include <functional>
#include <ranges>

#include "tilefuse/core/program.h"

namespace tilefuse {
namespace {

class Hash {
public:
    template <class... Parts>
    explicit Hash(const Parts&... parts) {
        (add(parts), ...);
    }

    std::uint64_t value() const { return value_; }

private:
    template <class Part>
    void add(const Part& part) {
        if constexpr (requires { std::hash<Part>()(part); }) {
            constexpr std::uint64_t kOddMultiplier = 0x9E3779B97F4A7C15;
            value_ = (value_ ^ value_ >> 29U ^ std::hash<Part>()(part)) * kOddMultiplier + 1;
        } else if constexpr (std::ranges::range<Part>) {
            add(std::size(part));
            std::ranges::for_each(part, [this](const auto& element) { add(element); });
        } else {
            const auto& [first, second] = part;
            add(first);
            add(second);
        }
    }

    std::uint64_t value_ = 0;
};

template <class Items, class HashOne>
std::uint64_t hash_each(const Items& items, HashOne hash_one) {
    std::uint64_t all = 0;
    for (const auto& item : items) {
        all = Hash(all, hash_one(item).value()).value();
    }
    return all;
}

Hash hash_of(const DataMovementConfig& config) { return Hash(config.processor, config.noc, config.noc_mode); }

Hash hash_of(const ComputeConfig& config) {
    return Hash(config.math_fidelity, config.math_approx_mode, config.fp32_dest_acc_en, config.dst_full_sync_en,
                config.bfp8_pack_precise, config.unpack_to_dest_mode);
}

Hash hash_of_formats(const CbDescriptor& buffer) {
    return Hash(buffer.core_ranges, buffer.tensor.has_value(),
                hash_each(buffer.format_descriptors, [](const CbFormatDescriptor& format) {
                    const TileDescriptor tile = format.tile.value_or(TileDescriptor{});
                    return Hash(format.buffer_index, format.data_format, tile.height, tile.width, tile.transpose);
                }));
}

Hash hash_of_lengths(const KernelDescriptor& kernel) {
    std::uint64_t in_any_order = 0;
    for (const auto& [core, values] : kernel.runtime_args) {
        in_any_order += Hash(core, values.size()).value();
    }
    return Hash(in_any_order);
}

}  // namespace

std::vector<ProgramTrait> traits_of(const Program& program) {
    using Kernel = const KernelDescriptor&;
    using Semaphore = const SemaphoreDescriptor&;
    const auto of_kernels = [&program](auto hash_one) { return hash_each(program.kernels, hash_one); };
    return {
        {"kernels' sources", of_kernels([](Kernel kernel) { return Hash(kernel.kernel_source, kernel.source_type); })},
        {"kernels' cores", of_kernels([](Kernel kernel) { return Hash(kernel.core_ranges); })},
        {"compile-time arguments or defines", of_kernels([](Kernel kernel) {
             return Hash(kernel.compile_time_args, kernel.named_compile_time_args, kernel.defines);
         })},
        {"kernels' configurations", of_kernels([](Kernel kernel) {
             return std::visit([](const auto& config) { return hash_of(config); }, kernel.config);
         })},
        {"circular buffers", hash_each(program.cbs, hash_of_formats)},
        {"semaphores",
         hash_each(program.semaphores, [](Semaphore one) { return Hash(one.core_ranges, one.initial_value); })},
        {"numbers of common arguments, or of cores with runtime arguments",
         of_kernels([](Kernel kernel) { return Hash(kernel.common_runtime_args.size(), kernel.runtime_args.size()); })},
        {"numbers of runtime arguments on some core", of_kernels(hash_of_lengths), false},
        {"include paths", of_kernels([](Kernel kernel) { return Hash(kernel.compiler_include_paths); }), false},
        {"semaphores' ids", hash_each(program.semaphores, [](Semaphore one) { return Hash(one.id); }), false},
    };
}

std::uint64_t ttnn_cache_key(const Program& program) {
    // The sizes of circular buffers are in the key, though ttnn can change them in a cached program.
    const std::uint64_t sizes = hash_each(program.cbs, [](const CbDescriptor& buffer) {
        return Hash(buffer.total_size, hash_each(buffer.format_descriptors, [](const CbFormatDescriptor& format) {
                        return Hash(format.page_size);
                    }));
    });
    return Hash(sizes, hash_each(traits_of(program),
                                 [](const ProgramTrait& trait) { return Hash(trait.is_in_key ? trait.hash : 0); }))
        .value();
}

}  // namespace tilefuse
