// Each thread can record 32 instructions, and issue a stretch of them again with one.
#pragma once

#include "ckernel_ops.h"

namespace lltt {

enum ExecBool : bool { NoExec, Exec };

template <ExecBool Runs = NoExec>
TILEFUSE_API void record(unsigned start, unsigned length) {
    TT_REPLAY(start, length, Runs, 1);
}

constexpr std::uint32_t replay_insn(unsigned start, unsigned length) { return TT_OP_REPLAY(start, length, 0, 0); }
TILEFUSE_API void replay(unsigned start, unsigned length) { TT_INSN(replay_insn(start, length)); }

}  // namespace lltt

namespace ckernel {

using enum lltt::ExecBool;

template <bool Runs = false>
TILEFUSE_API void load_replay_buf(std::uint32_t start, std::uint32_t length, auto&& issue, auto&&... arguments) {
    lltt::record<lltt::ExecBool{Runs}>(start, length);
    issue(arguments...);
}

}  // namespace ckernel
