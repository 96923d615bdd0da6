// The instruction macros. TT_OP_X gives an instruction's word, and TTI_X and TT_X issue it.
#pragma once

#include "abi/trap_call.h"
#include "abi/vector_traps.h"

namespace tilefuse::abi {

/// As upstream, it adds the fields and does not cut them to size.
template <Opcode Code, int... Shifts>
constexpr TILEFUSE_API Word encode(auto... fields) {
    static_assert(sizeof...(fields) == sizeof...(Shifts), "this instruction takes another number of arguments");
    return ((static_cast<Word>(Code) << kOpcodeShift) + ... + (static_cast<Word>(fields) << Shifts));
}

}  // namespace tilefuse::abi

TILEFUSE_API void TT_INSN(std::uint32_t word) { tilefuse::abi::trap<tilefuse::abi::Vector::Issue>(word); }
TILEFUSE_API void TTI_INSN(std::uint32_t word) { TT_INSN(word); }

// After the name come the lowest bits of the arguments.
#define TILEFUSE_INSTRUCTION(name, ...)                                                    \
    constexpr TILEFUSE_API std::uint32_t TT_OP_##name(auto... fields) {                    \
        return tilefuse::abi::encode<tilefuse::abi::Opcode::name, __VA_ARGS__>(fields...); \
    }                                                                                      \
    TILEFUSE_API void TT_##name(auto... fields) { TT_INSN(TT_OP_##name(fields...)); }      \
    TILEFUSE_API void TTI_##name(auto... fields) { TT_INSN(TT_OP_##name(fields...)); }

TILEFUSE_INSTRUCTION(REPLAY, 14, 4, 1, 0)
TILEFUSE_INSTRUCTION(SETRWC, 22, 18, 14, 10, 6, 0)
TILEFUSE_INSTRUCTION(INCRWC, 18, 14, 10, 6)
TILEFUSE_INSTRUCTION(SFPLOAD, 20, 16, 13, 0)
TILEFUSE_INSTRUCTION(SFPSTORE, 20, 16, 13, 0)
TILEFUSE_INSTRUCTION(SFPLOADI, 20, 16, 0)
TILEFUSE_INSTRUCTION(SFPLUT, 20, 16, 0)
TILEFUSE_INSTRUCTION(SFPLUTFP32, 4, 0)
TILEFUSE_INSTRUCTION(SFP_STOCH_RND, 21, 16, 12, 8, 4, 0)
TILEFUSE_INSTRUCTION(SFPMULI, 8, 4, 0)
TILEFUSE_INSTRUCTION(SFPADDI, 8, 4, 0)
TILEFUSE_INSTRUCTION(SFPCAST, 8, 4, 0)
TILEFUSE_INSTRUCTION(SFPCONFIG, 8, 4, 0)
TILEFUSE_INSTRUCTION(SFPMAD, 16, 12, 8, 4, 0)
TILEFUSE_INSTRUCTION(SFPADD, 16, 12, 8, 4, 0)
TILEFUSE_INSTRUCTION(SFPMUL, 16, 12, 8, 4, 0)
TILEFUSE_INSTRUCTION(SFPMUL24, 16, 12, 8, 4, 0)
TILEFUSE_INSTRUCTION(SFPABS, 12, 8, 4, 0)
TILEFUSE_INSTRUCTION(SFPAND, 12, 8, 4, 0)
TILEFUSE_INSTRUCTION(SFPARECIP, 12, 8, 4, 0)
TILEFUSE_INSTRUCTION(SFPCOMPC, 12, 8, 4, 0)
TILEFUSE_INSTRUCTION(SFPDIVP2, 12, 8, 4, 0)
TILEFUSE_INSTRUCTION(SFPENCC, 12, 8, 4, 0)
TILEFUSE_INSTRUCTION(SFPEXEXP, 12, 8, 4, 0)
TILEFUSE_INSTRUCTION(SFPEXMAN, 12, 8, 4, 0)
TILEFUSE_INSTRUCTION(SFPGT, 12, 8, 4, 0)
TILEFUSE_INSTRUCTION(SFPIADD, 12, 8, 4, 0)
TILEFUSE_INSTRUCTION(SFPLE, 12, 8, 4, 0)
TILEFUSE_INSTRUCTION(SFPLZ, 12, 8, 4, 0)
TILEFUSE_INSTRUCTION(SFPMOV, 12, 8, 4, 0)
TILEFUSE_INSTRUCTION(SFPNOT, 12, 8, 4, 0)
TILEFUSE_INSTRUCTION(SFPOR, 12, 8, 4, 0)
TILEFUSE_INSTRUCTION(SFPPOPC, 12, 8, 4, 0)
TILEFUSE_INSTRUCTION(SFPPUSHC, 12, 8, 4, 0)
TILEFUSE_INSTRUCTION(SFPSETCC, 12, 8, 4, 0)
TILEFUSE_INSTRUCTION(SFPSETEXP, 12, 8, 4, 0)
TILEFUSE_INSTRUCTION(SFPSETMAN, 12, 8, 4, 0)
TILEFUSE_INSTRUCTION(SFPSETSGN, 12, 8, 4, 0)
TILEFUSE_INSTRUCTION(SFPSHFT, 12, 8, 4, 0)
TILEFUSE_INSTRUCTION(SFPSHFT2, 12, 8, 4, 0)
TILEFUSE_INSTRUCTION(SFPSWAP, 12, 8, 4, 0)
TILEFUSE_INSTRUCTION(SFPTRANSP, 12, 8, 4, 0)
TILEFUSE_INSTRUCTION(SFPXOR, 12, 8, 4, 0)

#undef TILEFUSE_INSTRUCTION

#define TT_OP_NOP tilefuse::abi::encode<tilefuse::abi::Opcode::NOP>()
#define TT_OP_SFPNOP tilefuse::abi::encode<tilefuse::abi::Opcode::SFPNOP>()
#define TTI_NOP TT_INSN(TT_OP_NOP)
#define TT_NOP TTI_NOP
#define TTI_SFPNOP TT_INSN(TT_OP_SFPNOP)
#define TT_SFPNOP TTI_SFPNOP
#define TTI_SETC16 TT_SETC16
#define TT_STALLWAIT TTI_STALLWAIT

// Other instructions that stand beside SFPU code. They drop their arguments, whose names need not exist.
#define TT_SFPLOADMACRO(...) tilefuse::abi::unsupported("SFPLOADMACRO")
#define TTI_SFPLOADMACRO(...) tilefuse::abi::unsupported("SFPLOADMACRO")
#define TT_ZEROACC(...) tilefuse::abi::unsupported("ZEROACC")
#define TTI_ZEROACC(...) tilefuse::abi::unsupported("ZEROACC")
#define TT_MOVA2D(...) tilefuse::abi::unsupported("MOVA2D")
#define TTI_MOVA2D(...) tilefuse::abi::unsupported("MOVA2D")
#define TT_MOVB2D(...) tilefuse::abi::unsupported("MOVB2D")
#define TTI_MOVB2D(...) tilefuse::abi::unsupported("MOVB2D")
#define TT_MOVD2A(...) tilefuse::abi::unsupported("MOVD2A")
#define TTI_MOVD2A(...) tilefuse::abi::unsupported("MOVD2A")
#define TT_MOVD2B(...) tilefuse::abi::unsupported("MOVD2B")
#define TTI_MOVD2B(...) tilefuse::abi::unsupported("MOVD2B")
#define TT_MOVB2A(...) tilefuse::abi::unsupported("MOVB2A")
#define TTI_MOVB2A(...) tilefuse::abi::unsupported("MOVB2A")
#define TT_TRNSPSRCB(...) tilefuse::abi::unsupported("TRNSPSRCB")
#define TTI_TRNSPSRCB(...) tilefuse::abi::unsupported("TRNSPSRCB")
#define TT_MOP(...) tilefuse::abi::unsupported("MOP")
#define TTI_MOP(...) tilefuse::abi::unsupported("MOP")
#define TT_SEMPOST(...) tilefuse::abi::unsupported("SEMPOST")
#define TTI_SEMPOST(...) tilefuse::abi::unsupported("SEMPOST")
#define TT_SEMGET(...) tilefuse::abi::unsupported("SEMGET")
#define TTI_SEMGET(...) tilefuse::abi::unsupported("SEMGET")
