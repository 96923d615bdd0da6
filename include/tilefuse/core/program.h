// One launch, as plain data. Mirrors ttnn's ProgramDescriptor field for field.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "tilefuse/core/board.h"
#include "tilefuse/core/format.h"
#include "tilefuse/core/grid.h"
#include "tilefuse/core/tensor.h"

namespace tilefuse {

enum class DataMovementProcessor : std::uint8_t { Riscv0, Riscv1 };  ///< BRISC and NCRISC
enum class NocMode : std::uint8_t { Dedicated, Dynamic };

struct DataMovementConfig {
    DataMovementProcessor processor = DataMovementProcessor::Riscv0;
    std::uint32_t noc = 0;
    NocMode noc_mode = NocMode::Dedicated;
    bool operator==(const DataMovementConfig&) const = default;
};

/// What ttnn's ReaderConfigDescriptor and WriterConfigDescriptor stand for.
inline constexpr DataMovementConfig kReaderConfig{DataMovementProcessor::Riscv1, 0};
inline constexpr DataMovementConfig kWriterConfig{DataMovementProcessor::Riscv0, 1};

enum class UnpackToDestMode : std::uint8_t { UnpackToDestFp32, Default };

struct ComputeConfig {
    MathFidelity math_fidelity = MathFidelity::HiFi4;
    bool math_approx_mode = false;
    bool fp32_dest_acc_en = false;
    bool dst_full_sync_en = false;
    bool bfp8_pack_precise = false;
    std::vector<UnpackToDestMode> unpack_to_dest_mode = {};  ///< empty, or one entry for each circular buffer index
    bool operator==(const ComputeConfig&) const = default;
};

enum class SourceType : std::uint8_t { FilePath, SourceCode };
enum class OptLevel : std::uint8_t { O1, O2, O3, O0, Os, Ofast, Oz };

struct KernelDescriptor {
    std::string kernel_source;
    SourceType source_type = SourceType::FilePath;
    CoreRangeSet core_ranges = {};
    std::vector<std::uint32_t> compile_time_args = {};
    std::vector<std::pair<std::string, std::uint32_t>> named_compile_time_args = {};
    std::vector<std::pair<std::string, std::string>> defines = {};
    std::vector<std::pair<CoreCoord, std::vector<std::uint32_t>>> runtime_args = {};
    std::vector<std::uint32_t> common_runtime_args = {};
    std::optional<OptLevel> opt_level = std::nullopt;
    std::variant<DataMovementConfig, ComputeConfig> config = kReaderConfig;
    std::vector<std::string> compiler_include_paths = {};
};

struct TileDescriptor {
    std::uint32_t height = kTileSide;
    std::uint32_t width = kTileSide;
    bool transpose = false;
    bool operator==(const TileDescriptor&) const = default;
};

struct CbFormatDescriptor {
    std::uint32_t buffer_index = 0;
    DataFormat data_format = DataFormat::Float16_b;
    std::uint32_t page_size = 0;
    std::optional<TileDescriptor> tile = std::nullopt;
};

/// One allocation of L1, seen through one circular buffer index for each format descriptor.
struct CbDescriptor {
    std::uint32_t total_size = 0;  ///< bytes
    CoreRangeSet core_ranges = {};
    std::vector<CbFormatDescriptor> format_descriptors = {};
    /// If set, the circular buffer lies over this L1 tensor, `address_offset` bytes in, and takes no space of its own.
    std::optional<Tensor> tensor = std::nullopt;
    std::uint32_t address_offset = 0;
};

struct SemaphoreDescriptor {
    std::uint32_t id = 0;
    CoreRangeSet core_ranges = {};
    std::uint32_t initial_value = 0;
};

struct Program {
    std::vector<KernelDescriptor> kernels = {};
    std::vector<SemaphoreDescriptor> semaphores = {};
    std::vector<CbDescriptor> cbs = {};
    std::optional<std::uint64_t> custom_program_hash = std::nullopt;
    /// For reports; ttnn has no such field. If empty, the program is named after its kernels' files.
    std::string name = {};
    /// Nor this. If the program's maker knows that its kernels make at least so many API calls, counted for each of a
    /// core's five threads, then the profiler can refuse a launch past its limit before it starts.
    std::uint64_t least_calls = 0;
};

/// Its file's name without the ending, or "inline".
std::string name_of(const KernelDescriptor& kernel);

/// `program.name`, or else the names of its kernels' files.
std::string name_of(const Program& program);

/// Something that ttnn builds into a cached program, and so cannot change when it launches that program again.
struct ProgramTrait {
    std::string_view name;
    std::uint64_t hash = 0;
    bool is_in_key = true;  ///< whether ttnn's own key tells programs apart by it
};

/// The same names in the same order for every program.
std::vector<ProgramTrait> traits_of(const Program& program);

/// Equal for two programs if ttnn's own key is, when they have no `custom_program_hash`.
std::uint64_t ttnn_cache_key(const Program& program);

/// The L1 address of each of `program.cbs`: upward from the board's base in order, the same on all of its cores.
std::vector<std::uint32_t> place_circular_buffers(const Program& program, const Board& board);

/// Throws KernelFault, of kind "bad-descriptor", unless the board can run the program with its circular buffers all
/// below `l1_limit`.
void validate(const Program& program, const Board& board, std::uint32_t l1_limit);

}  // namespace tilefuse
