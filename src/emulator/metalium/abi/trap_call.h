// The kernel's side of a trap.
#pragma once

#include <cstdint>

#include "abi/memory_map.h"
#include "abi/traps.h"

// Every API function that leads to a trap is inlined, so that debug information names the kernel's own line.
#define TILEFUSE_API inline __attribute__((always_inline))

#define TILEFUSE_TRAP(...) asm volatile(".insn u 0x0B, x0, %[number]" : __VA_ARGS__ : "memory")
#define TILEFUSE_REGISTER(name) register std::uint32_t r_##name asm(#name) = name

namespace tilefuse::abi {

using Word = std::uint32_t;

/// `trap<Trap::BufferWait>(index, pages)`, with up to eight words.
template <auto Number>
TILEFUSE_API Word trap(Word a0 = 0) {
    TILEFUSE_REGISTER(a0);
    TILEFUSE_TRAP("+r"(r_a0) : [number] "i"(static_cast<Word>(Number)));
    return r_a0;
}

template <auto Number>
TILEFUSE_API Word trap(Word a0, Word a1) {
    TILEFUSE_REGISTER(a0);
    TILEFUSE_REGISTER(a1);
    TILEFUSE_TRAP("+r"(r_a0) : [number] "i"(static_cast<Word>(Number)), "r"(r_a1));
    return r_a0;
}

template <auto Number>
TILEFUSE_API Word trap(Word a0, Word a1, Word a2) {
    TILEFUSE_REGISTER(a0);
    TILEFUSE_REGISTER(a1);
    TILEFUSE_REGISTER(a2);
    TILEFUSE_TRAP("+r"(r_a0) : [number] "i"(static_cast<Word>(Number)), "r"(r_a1), "r"(r_a2));
    return r_a0;
}

template <auto Number>
TILEFUSE_API Word trap(Word a0, Word a1, Word a2, Word a3) {
    TILEFUSE_REGISTER(a0);
    TILEFUSE_REGISTER(a1);
    TILEFUSE_REGISTER(a2);
    TILEFUSE_REGISTER(a3);
    TILEFUSE_TRAP("+r"(r_a0) : [number] "i"(static_cast<Word>(Number)), "r"(r_a1), "r"(r_a2), "r"(r_a3));
    return r_a0;
}

template <auto Number>
TILEFUSE_API Word trap(Word a0, Word a1, Word a2, Word a3, Word a4) {
    TILEFUSE_REGISTER(a0);
    TILEFUSE_REGISTER(a1);
    TILEFUSE_REGISTER(a2);
    TILEFUSE_REGISTER(a3);
    TILEFUSE_REGISTER(a4);
    TILEFUSE_TRAP("+r"(r_a0) : [number] "i"(static_cast<Word>(Number)), "r"(r_a1), "r"(r_a2), "r"(r_a3), "r"(r_a4));
    return r_a0;
}

template <auto Number>
TILEFUSE_API Word trap(Word a0, Word a1, Word a2, Word a3, Word a4, Word a5) {
    TILEFUSE_REGISTER(a0);
    TILEFUSE_REGISTER(a1);
    TILEFUSE_REGISTER(a2);
    TILEFUSE_REGISTER(a3);
    TILEFUSE_REGISTER(a4);
    TILEFUSE_REGISTER(a5);
    TILEFUSE_TRAP("+r"(r_a0)
                  : [number] "i"(static_cast<Word>(Number)), "r"(r_a1), "r"(r_a2), "r"(r_a3), "r"(r_a4), "r"(r_a5));
    return r_a0;
}

template <auto Number>
TILEFUSE_API Word trap(Word a0, Word a1, Word a2, Word a3, Word a4, Word a5, Word a6) {
    TILEFUSE_REGISTER(a0);
    TILEFUSE_REGISTER(a1);
    TILEFUSE_REGISTER(a2);
    TILEFUSE_REGISTER(a3);
    TILEFUSE_REGISTER(a4);
    TILEFUSE_REGISTER(a5);
    TILEFUSE_REGISTER(a6);
    TILEFUSE_TRAP("+r"(r_a0)
                  : [number] "i"(static_cast<Word>(Number)), "r"(r_a1), "r"(r_a2), "r"(r_a3), "r"(r_a4), "r"(r_a5),
                    "r"(r_a6));
    return r_a0;
}

template <auto Number>
TILEFUSE_API Word trap(Word a0, Word a1, Word a2, Word a3, Word a4, Word a5, Word a6, Word a7) {
    TILEFUSE_REGISTER(a0);
    TILEFUSE_REGISTER(a1);
    TILEFUSE_REGISTER(a2);
    TILEFUSE_REGISTER(a3);
    TILEFUSE_REGISTER(a4);
    TILEFUSE_REGISTER(a5);
    TILEFUSE_REGISTER(a6);
    TILEFUSE_REGISTER(a7);
    TILEFUSE_TRAP("+r"(r_a0)
                  : [number] "i"(static_cast<Word>(Number)), "r"(r_a1), "r"(r_a2), "r"(r_a3), "r"(r_a4), "r"(r_a5),
                    "r"(r_a6), "r"(r_a7));
    return r_a0;
}

TILEFUSE_API Word address_of(const volatile void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

TILEFUSE_API Firmware& firmware() { return *reinterpret_cast<Firmware*>(kFirmwareAddress); }

#ifndef TILEFUSE_PROBE
/// The body of a function that is declared, so that kernels compile, but not emulated.
[[noreturn]] TILEFUSE_API void unsupported(const char* name) {
    trap<Trap::Unsupported>(address_of(name));
    __builtin_unreachable();
}
#else
/// A KernelProbe's build never runs. It leaves each name where the probe finds it, and keeps the code that follows.
TILEFUSE_API void unsupported(const char* name) {
    asm volatile(".insn u 0x0B, x0, %0\n.word %1" : : "i"(static_cast<Word>(Trap::Unsupported)), "i"(name));
}
#endif

}  // namespace tilefuse::abi

#undef TILEFUSE_TRAP
#undef TILEFUSE_REGISTER
