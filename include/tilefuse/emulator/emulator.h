// The backend that needs no card.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tilefuse/core/backend.h"

namespace tilefuse::emulator {

class Observer;

struct Options {
    Board board = default_board();
    /// Host threads; 0 takes all of them. Results do not depend on it.
    std::uint32_t threads = 0;
    /// One of `simd_targets()`. If empty, TILEFUSE_SIMD names it, or else the best is taken. Results do not depend on
    /// it.
    std::string simd_target = {};
    /// Follow a program's control flow and transfers without computing tiles: results are meaningless, timing is not.
    bool skip_tile_arithmetic = false;
    /// A launch ends as a "runaway" once a kernel has run this many instructions while no kernel moved data, worked on
    /// a tile or ended. So it does once a kernel has done 4 times as much work of any kind, or all of them 64 times.
    std::uint64_t spin_limit = 1'000'000'000;
    /// The root of a tt-metal tree or of an installed ttnn wheel, for its `kernel_lib` and for kernels named relative
    /// to it. If empty, TT_METAL_HOME names it, or there is none.
    std::string upstream_root = {};
    /// Takes each line that a kernel prints, in an order that does not depend on threads. Standard output if unset.
    std::function<void(std::string_view line)> print = {};
    /// Called on the launching thread many times a second. It may throw, which ends the launch: that is how Ctrl-C
    /// works.
    std::function<void()> poll = {};
    /// The release of ttnn to follow where releases differ, such as "0.68.0". If empty, `find_release` finds it.
    std::string ttnn_release = {};
};

/// An emulated board. Launches from several threads run one after another.
class Emulator : public Backend {
public:
    static std::shared_ptr<Emulator> create(Options options = {});

    /// Compiles the kernels of these programs on all threads, so that their launches find them in the cache.
    virtual void precompile(std::span<const Program> programs) = 0;

    /// If so, the results of its launches mean nothing.
    virtual bool skips_tile_arithmetic() const = 0;

    /// From now on, whatever would use the board's memory throws InvalidInput. Tensors may still be freed.
    virtual void close() = 0;

    /// Observers see every later launch, in the order in which they were attached.
    virtual void attach(std::shared_ptr<Observer> observer) = 0;
    virtual void detach(const Observer& observer) = 0;
};

/// The instruction sets that this host can run tile arithmetic in, best first; the last is the plain scalar twin.
std::vector<std::string> simd_targets();

}  // namespace tilefuse::emulator
