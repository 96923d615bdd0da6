#include "ops/common/builder.h"

#include <algorithm>

#include "ops/common/checks.h"
#include "tilefuse/core/page_map.h"
#include "tilefuse/core/resources.h"

namespace tilefuse::ops {

std::uint32_t l1_bytes_of(const TensorSpec& spec, const Board& board) {
    if (spec.memory.buffer_type != BufferType::L1) {
        return 0;
    }
    spec.validate(board);
    const auto bytes = round_up<std::uint64_t>(PageMap(spec, board).bank_bytes(), chip::kDramAlignment);
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(bytes, chip::kL1Bytes));
}

MemoryConfig sharded_by_rows(const TensorSpec& spec, const Board& board) {
    const auto [rows, columns] = spec.page_grid();
    const std::uint32_t each = ceil_div(rows, board.core_count());
    return {BufferType::L1, MemoryLayout::HeightSharded,
            ShardSpec{first_cores(ceil_div(rows, each), board.grid), {each * kTileSide, columns * kTileSide}}};
}

std::uint32_t buffer_bytes_of(const Plan& plan) {
    std::uint32_t bytes = 0;
    for (const CbDescriptor& buffer : plan.program.cbs) {
        bytes += round_up(buffer.total_size, chip::kDramAlignment);
    }
    return bytes;
}

MemoryConfig output_memory(const std::optional<MemoryConfig>& asked, const TensorSpec& input) {
    return asked.value_or(input.memory.is_sharded() ? kDram : input.memory);
}

PlanBuilder::PlanBuilder(std::string name, const Target& target, CoreRangeSet cores)
    : target_(target), cores_(std::move(cores)) {
    plan_.program.name = std::move(name);
}

void PlanBuilder::input(std::uint32_t slot, const TensorSpec& spec) {
    operands_[slot] = {false, static_cast<std::uint32_t>(plan_.inputs.size())};
    plan_.inputs.push_back(spec);
}

void PlanBuilder::output(std::uint32_t slot, const TensorSpec& spec) {
    spec.validate(target_.board);
    operands_[slot] = {true, static_cast<std::uint32_t>(plan_.outputs.size())};
    plan_.outputs.push_back(spec);
    l1_bytes_ += l1_bytes_of(spec, target_.board);
}

void PlanBuilder::tiles(std::uint32_t buffer, DataFormat format, std::uint32_t count) {
    pages(buffer, tile_bytes(format), count, format);
}

void PlanBuilder::exact_tiles(std::uint32_t buffer, DataFormat format, std::uint32_t count) {
    tiles(buffer, format, count);
    if (format == DataFormat::Float32) {
        exact_buffers_.push_back(buffer);
    }
}

void PlanBuilder::pages(std::uint32_t buffer, std::uint32_t page_bytes, std::uint32_t count, DataFormat format) {
    const std::uint64_t bytes = std::uint64_t{page_bytes} * count;
    l1_bytes_ += round_up<std::uint64_t>(bytes, chip::kDramAlignment);
    plan_.program.cbs.push_back({static_cast<std::uint32_t>(bytes), cores_, {{buffer, format, page_bytes}}});
}

void PlanBuilder::semaphore(std::uint32_t id, std::uint32_t initial_value) {
    plan_.program.semaphores.push_back({id, cores_, initial_value});
}

KernelBuilder& PlanBuilder::data_movement(std::string_view file, DataMovementConfig config) {
    KernelBuilder& kernel = add_kernel(file);
    kernel.descriptor_.config = config;
    return kernel;
}

KernelBuilder& PlanBuilder::compute(std::string_view file, ComputeConfig config) {
    KernelBuilder& kernel = add_kernel(file);
    kernel.descriptor_.config = std::move(config);
    return kernel;
}

Planned PlanBuilder::finish(double estimated_cycles) && {
    if (l1_bytes_ > target_.l1_bytes) {
        return DoesNotFit{fmt::format(
            "{}: the problem is too large: its buffers and outputs need {} bytes of each core's L1, and {} are free",
            plan_.program.name, l1_bytes_, target_.l1_bytes)};
    }
    for (KernelBuilder& kernel : kernels_) {
        emit(kernel);
    }
    plan_.estimated_cycles = estimated_cycles;
    return std::move(plan_);
}

KernelBuilder& PlanBuilder::add_kernel(std::string_view file) {
    KernelDescriptor& descriptor = kernels_.emplace_back().descriptor_;
    descriptor.kernel_source = resource_path("ops/" + std::string(file));
    descriptor.core_ranges = cores_;
    descriptor.compiler_include_paths = {resource_path("")};
    return kernels_.back();
}

void PlanBuilder::emit(KernelBuilder& kernel) {
    KernelDescriptor descriptor = std::move(kernel.descriptor_);
    const auto kernel_index = static_cast<std::uint32_t>(plan_.program.kernels.size());
    const std::uint32_t slot_count = kernel.slots_.empty() ? 0 : std::ranges::max(kernel.slots_) + 1;

    std::vector<std::uint32_t>& words = descriptor.compile_time_args;
    words.resize(contract::kFirstAccessorOffsetArg + slot_count);
    words[contract::kSlotCountArg] = slot_count;
    if (std::holds_alternative<ComputeConfig>(descriptor.config)) {
        emit_tile_kinds(words);
    }
    words.insert(words.end(), kernel.constants_.begin(), kernel.constants_.end());
    for (const std::uint32_t slot : kernel.slots_) {
        // An empty slot still needs an accessor that compiles.
        TensorSpec spec{.shape = {kTileSide, kTileSide}};
        if (const auto found = operands_.find(slot); found != operands_.end()) {
            const auto [is_output, index] = found->second;
            spec = is_output ? plan_.outputs[index] : plan_.inputs[index];
            const auto tensor = static_cast<std::uint32_t>(is_output ? plan_.inputs.size() + index : index);
            plan_.address_args.push_back({kernel_index, slot, tensor});
        }
        words[contract::kFirstAccessorOffsetArg + slot] = static_cast<std::uint32_t>(words.size());
        const std::vector<std::uint32_t> accessor = PageMap(spec, target_.board).accessor_args();
        words.insert(words.end(), accessor.begin(), accessor.end());
    }

    std::vector<std::uint32_t>& common = descriptor.common_runtime_args;
    common.resize(slot_count);
    common.insert(common.end(), kernel.common_args_.begin(), kernel.common_args_.end());

    if (auto* config = std::get_if<ComputeConfig>(&descriptor.config); config != nullptr && !exact_buffers_.empty()) {
        config->unpack_to_dest_mode.assign(chip::kCircularBufferCount, UnpackToDestMode::Default);
        for (const std::uint32_t buffer : exact_buffers_) {
            config->unpack_to_dest_mode[buffer] = UnpackToDestMode::UnpackToDestFp32;
        }
    }
    plan_.program.kernels.push_back(std::move(descriptor));
}

void PlanBuilder::emit_tile_kinds(std::vector<std::uint32_t>& words) const {
    using contract::TileKind;
    for (const CbDescriptor& allocation : plan_.program.cbs) {
        const CbFormatDescriptor& buffer = allocation.format_descriptors.front();
        Checks(plan_.program.name)
            .that(buffer.buffer_index < contract::kMostBuffers, "buffer {} has no tile kind", buffer.buffer_index);
        TileKind kind = buffer.data_format == DataFormat::Bfp8_b ? TileKind::Bfp8 : TileKind::Bf16;
        if (buffer.data_format == DataFormat::Float32) {
            kind = std::ranges::count(exact_buffers_, buffer.buffer_index) > 0 ? TileKind::ExactFp32 : TileKind::Fp32;
        }
        words[contract::kTileKindArgs] |= (static_cast<std::uint32_t>(kind) & 1) << buffer.buffer_index;
        words[contract::kTileKindArgs + 1] |= (static_cast<std::uint32_t>(kind) >> 1) << buffer.buffer_index;
    }
}

}  // namespace tilefuse::ops
