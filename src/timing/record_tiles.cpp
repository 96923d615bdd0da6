// A compute kernel's one stream of calls, dealt out to its unpack, math and pack threads.
#include <algorithm>

#include "tilefuse/core/board_timing.h"
#include "timing/core_recorder.h"
#include "timing/tile_costs.h"

namespace tilefuse::timing {
namespace {

using emulator::TileAction;
using emulator::TileEvent;

/// Each source register has two banks, so unpack works on one call while math works on the one before.
constexpr std::uint32_t kSourceBanks = 2;

std::uint32_t count_before(std::uint32_t count, std::uint32_t distance) { return count - std::min(count, distance); }

}  // namespace

void CoreRecorder::on(const emulator::Event& event, const TileEvent& tile) {
    ThreadRecorder& math = thread(Thread::Math);
    ThreadRecorder& pack = thread(Thread::Pack);
    if (tile.run != nullptr) {
        return run_sfpu_code(event.pc, tile);
    }
    switch (tile.action) {
        case TileAction::Startup:
        case TileAction::Reconfigure:
        case TileAction::Init:
            apply_setting(tile);
            break;
        case TileAction::Acquire:
            math.add({.pc = event.pc,
                      .target = std::min(count_before(committed_ + 1, dest_sections_), released_),
                      .awaits = counter::kReleased});
            break;
        case TileAction::Commit:
            ++committed_;
            math.add({.busy_cycles = chip::kCommitCycles, .raises = counter::kCommitted, .unit = Resource::Matrix});
            break;
        case TileAction::Wait:
            pack.add({.pc = event.pc, .target = released_ + 1, .awaits = counter::kCommitted});
            break;
        case TileAction::Release:
            ++released_;
            pack.add({.busy_cycles = chip::kReleaseCycles, .raises = counter::kReleased, .unit = Resource::Packer});
            break;
        case TileAction::Sfpu: {
            const std::uint32_t cycles = sfpu_cost(tile);
            work_.sfpu_cycles += cycles;
            if (is_cost_guessed(tile)) {
                guessed_routines_.insert(tile.name);
            }
            (tile.on_pack_thread ? pack : math).add({.pc = event.pc, .busy_cycles = cycles, .unit = Resource::Sfpu});
            break;
        }
        case TileAction::Pack:
            pack.add({.pc = event.pc, .busy_cycles = pack_cost(tile), .unit = Resource::Packer});
            break;
        case TileAction::AwaitSfpu:
            break;  // a thread's steps never overlap
        default:
            use_matrix_unit(event.pc, tile);
    }
}

// The RISC-V instructions that hand our calls their operands have no counterpart on the chip. Any beyond them are the
// kernel's own scalar work.
void CoreRecorder::run_sfpu_code(std::uint32_t pc, const TileEvent& tile) {
    constexpr std::uint64_t kInstructionsForACall = 8;
    ThreadRecorder& issuer = thread(tile.on_pack_thread ? Thread::Pack : Thread::Math);
    const emulator::ComputeThread own = emulator::thread_at(pc);
    const std::span<ThreadRecorder> threads = threads_of(emulator::Processor::Compute);
    for (ThreadRecorder& spender :
         own == emulator::ComputeThread::All ? threads : threads.subspan(static_cast<std::size_t>(own) - 1, 1)) {
        spender.refund(kInstructionsForACall * tile.run->calls);
    }
    work_.sfpu_cycles += tile.run->cycles;
    issuer.add({.pc = pc, .busy_cycles = tile.run->cycles, .unit = Resource::Sfpu});
}

// A setting waits for its unit to fall idle, so it takes the unit's time and not only the RISC-V's.
void CoreRecorder::apply_setting(const TileEvent& tile) {
    namespace unit = emulator::tile_unit;
    std::uint32_t cycles = tile.action == TileAction::Init ? chip::kInitCycles : chip::kReconfigureCycles;
    cycles = tile.action == TileAction::Startup ? chip::kStartupCycles : cycles;
    if ((tile.units & unit::kUnpacker) != 0) {
        thread(Thread::Unpack).add({.busy_cycles = cycles, .unit = Resource::Unpacker});
    }
    if ((tile.units & unit::kMatrix) != 0) {
        thread(Thread::Math).add({.busy_cycles = cycles, .unit = Resource::Matrix});
    }
    if ((tile.units & unit::kSfpu) != 0) {
        thread(tile.on_pack_thread ? Thread::Pack : Thread::Math)
            .add({.busy_cycles = chip::kSfpuInitCycles, .unit = Resource::Sfpu});
    }
    if ((tile.units & unit::kPacker) != 0) {
        thread(Thread::Pack).add({.busy_cycles = cycles, .unit = Resource::Packer});
    }
}

void CoreRecorder::use_matrix_unit(std::uint32_t pc, const TileEvent& tile) {
    const MatrixCost cost = matrix_cost(tile);
    work_.matrix_cycles += cost.peak_cycles;
    Step math{.pc = pc, .busy_cycles = cost.math_cycles, .unit = Resource::Matrix};
    if (cost.unpack_cycles > 0) {
        ++unpacked_;
        thread(Thread::Unpack)
            .add({.issue_cycles = chip::kUnpackIssueCycles,
                  .pc = pc,
                  .target = count_before(unpacked_, kSourceBanks),
                  .busy_cycles = cost.unpack_cycles,
                  .awaits = counter::kConsumed,
                  .raises = counter::kUnpacked,
                  .unit = Resource::Unpacker});
        math.target = unpacked_;
        math.awaits = counter::kUnpacked;
        math.raises = counter::kConsumed;
        // Unpacking into DEST starts only when math has got there, and math stands by until it is over.
        math.busy_cycles += cost.unpacks_to_dest ? cost.unpack_cycles : 0;
    }
    thread(Thread::Math).add(math);
}

}  // namespace tilefuse::timing
