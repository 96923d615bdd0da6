// Tile products a CPU-second on each target of this host, and as a multiple of the scalar twin's in the same run.
// Each iteration is what a kernel does for one block of 2x2 tiles with K = 1024: unpack, prepare, multiply and pack.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <ctime>
#include <memory>
#include <random>
#include <ranges>
#include <string>
#include <vector>

#include "emulator/arithmetic/arithmetic.h"

namespace tilefuse::arithmetic {
namespace {

constexpr size_t kBlockSide = 2;
constexpr size_t kInnerTiles = 32;
constexpr size_t kProducts = kBlockSide * kBlockSide * kInnerTiles;

/// Gaussian bf16 tiles: for each step along K, the block's left tiles and then its right ones.
std::vector<uint16_t> gaussian_tiles() {
    std::seed_seq seed{1};
    std::mt19937 engine(seed);
    std::normal_distribution<float> gaussian;
    std::vector<uint16_t> elements(kInnerTiles * 2 * kBlockSide * kTileElements);
    std::ranges::generate(elements, [&] { return to_bfloat16(gaussian(engine)); });
    return elements;
}

void multiply_block(const Target& target, MatrixOptions options, const std::byte* l1) {
    std::array<MatmulOperand, kBlockSide> left;
    std::array<MatmulOperand, kBlockSide> right;
    std::array<Tile, kBlockSide * kBlockSide> dest{};
    const auto load = [&](auto& operands, auto prepare) {
        for (MatmulOperand& operand : operands) {
            operand.source = {l1};
            prepare(operand, options.fidelity);
            l1 += tile_bytes(DataFormat::Float16_b);
        }
    };
    for (size_t step = 0; step < kInnerTiles; ++step) {
        load(left, target.prepare_left);
        load(right, target.prepare_right);
        for (size_t slot = 0; slot < dest.size(); ++slot) {
            target.matmul(left[slot / kBlockSide], right[slot % kBlockSide], options, dest[slot], dest[slot]);
        }
    }
    for (const Tile& tile : dest) {
        std::array<std::byte, tile_bytes(DataFormat::Float16_b)> packed;
        target.pack(tile, {.dest = options.dest}, packed.data());
        benchmark::DoNotOptimize(packed);
    }
}

/// The twin runs first, and leaves its CPU seconds a block in `twin_seconds`.
void measure(benchmark::State& state, const Target& target, MatrixOptions options, double& twin_seconds) {
    const std::vector<uint16_t> tiles = gaussian_tiles();
    const std::clock_t start = std::clock();
    for ([[maybe_unused]] auto iteration : state) {
        multiply_block(target, options, reinterpret_cast<const std::byte*>(tiles.data()));
    }
    const double seconds =
        static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / static_cast<double>(state.iterations());
    twin_seconds = target.name == "scalar" ? seconds : twin_seconds;
    state.counters["products_per_second"] = kProducts / seconds;
    if (twin_seconds > 0) {
        state.counters["times_twin"] = twin_seconds / seconds;
    }
}

}  // namespace
}  // namespace tilefuse::arithmetic

int main(int count, char** arguments) {
    using namespace tilefuse;
    using namespace tilefuse::arithmetic;
    const std::vector<const Target*> targets = host_targets();
    for (const DestWidth dest : {DestWidth::k32Bit, DestWidth::k16Bit}) {
        for (const MathFidelity fidelity : {MathFidelity::LoFi, MathFidelity::HiFi2, MathFidelity::HiFi4}) {
            const std::string mode =
                std::string(name_of(fidelity)) + (dest == DestWidth::k32Bit ? "/dest32/" : "/dest16/");
            const auto twin_seconds = std::make_shared<double>(0);
            for (const Target* target : targets | std::views::reverse) {
                benchmark::RegisterBenchmark((mode + std::string(target->name)).c_str(), [=](benchmark::State& state) {
                    measure(state, *target, {fidelity, dest}, *twin_seconds);
                })->Unit(benchmark::kMillisecond);
            }
        }
    }
    benchmark::Initialize(&count, arguments);
    if (benchmark::ReportUnrecognizedArguments(count, arguments)) {
        return 2;
    }
    benchmark::RunSpecifiedBenchmarks();
    benchmark::Shutdown();
    return 0;
}
