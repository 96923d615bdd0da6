// Runs a routine on the tiles of a section. `Source::kRoutine` is the routine, and `Source::kFp32` says whether its
// result has to be good to fp32.
#pragma once

#include "ops/device/section.h"
#include "ops/elementwise/routine.h"

namespace tilefuse::kernel {

using contract::Instruction;
using contract::Scalars;

template <class Source>
class Evaluator {
public:
    static constexpr contract::Routine kRoutine = Source::kRoutine;
    static constexpr uint32_t kTiles = kRoutine.tiles();

    /// From the operands to `pages` pushed pages of `output`. `load(operand, slot, tile)` brings one, and gets the
    /// operand's number as a type.
    template <class Load>
    static void finish(const Section& dest, uint32_t tiles, const Scalars& scalars, Tiles output, uint32_t pages,
                       const Load& load) {
        run<0>(dest, tiles, scalars, load);
        dest.finish({kRoutine.result * kTiles, tiles}, output, pages, kPacking);
    }

    /// The same for an epilogue, whose operand is in the first slots. If the kernel's math thread never uses the SFPU,
    /// a lone function runs on the pack thread, while the matrix unit fills the other half of DEST.
    template <bool MathThreadUsesSfpu>
    static void finish_epilogue(const Section& dest, uint32_t tiles, const Scalars& scalars, Tiles output,
                                uint32_t pages) {
        constexpr Function kFirst = Instruction::of(kRoutine.words[0]).function;
        if constexpr (!MathThreadUsesSfpu && kRoutine.steps == 1 && contract::runs_on_pack_thread(kFirst)) {
            dest.hand_over();
            for (uint32_t tile = 0; tile < tiles; ++tile) {
                dest[tile].apply_on_pack_thread<kFirst, Source::kFp32>();
            }
            dest.push({0, tiles}, output, pages, kPacking);
        } else {
            finish(dest, tiles, scalars, output, pages, [](auto /*operand*/, DestTile /*slot*/, uint32_t /*tile*/) {});
        }
    }

    /// Or with `add(first_slot)` between the routine and the packer.
    template <class Add>
    static void finish_adding(const Section& dest, uint32_t tiles, const Scalars& scalars, Tiles output, uint32_t pages,
                              const Add& add) {
        constexpr uint32_t kFirst = kRoutine.result * kTiles;
        run<0>(dest, tiles, scalars, [](auto /*operand*/, DestTile /*slot*/, uint32_t /*tile*/) {});
        for (uint32_t tile = 0; kRoutine.has_relu != 0 && tile < tiles; ++tile) {
            dest[kFirst + tile].template apply<Function::MaximumScalar>({0});
        }
        add(kFirst);
        dest.finish({kFirst, tiles}, output, pages);
    }

private:
    static constexpr Packing kPacking{/*adds=*/false, kRoutine.has_relu != 0};

    template <uint32_t Index, class Load>
    static void run([[maybe_unused]] const Section& dest, [[maybe_unused]] uint32_t tiles,
                    [[maybe_unused]] const Scalars& scalars, [[maybe_unused]] const Load& load) {
        if constexpr (Index < kRoutine.steps) {
            constexpr Instruction kStep = Instruction::of(kRoutine.words[Index]);
            for (uint32_t tile = 0; tile < tiles; ++tile) {
                const auto slot = [&](uint32_t index) { return dest[index * kTiles + tile]; };
                if constexpr (kStep.function == Function::Operand) {
                    load(std::integral_constant<uint32_t, kStep.scalar>{}, slot(kStep.out), tile);
                } else {
                    // What goes on to further steps keeps fp32's bits.
                    constexpr bool kFp32 = Source::kFp32 || Index + 1 < kRoutine.steps;
                    slot(kStep.out).template set<kStep.function, kFp32>(slot(kStep.x), slot(kStep.y), slot(kStep.z),
                                                                        {scalars.bits[kStep.scalar]});
                }
            }
            run<Index + 1>(dest, tiles, scalars, load);
        }
    }
};

}  // namespace tilefuse::kernel
