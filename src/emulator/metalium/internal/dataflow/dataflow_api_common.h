#pragma once

#include <cstdint>

#include "noc/noc_parameters.h"

inline constexpr std::uint8_t DM_DEDICATED_NOC = 0;
inline constexpr std::uint8_t DM_DYNAMIC_NOC = 1;

inline constexpr std::uint8_t noc_index = NOC_INDEX;
inline constexpr std::uint8_t noc_mode = NOC_MODE;

#define NOC_UNICAST_WRITE_VC 1
#define NOC_MULTICAST_WRITE_VC 4
#define NOC_CLEAR_OUTSTANDING_REQ_MASK 0xFFFF

// A NoC has four command buffers. A processor that shares its NoCs with the other one gets two of them.
#ifdef COMPILE_FOR_BRISC
inline constexpr std::uint32_t write_cmd_buf = 0;
#else
inline constexpr std::uint32_t write_cmd_buf = noc_mode == DM_DEDICATED_NOC ? 0 : 2;
#endif
inline constexpr std::uint32_t read_cmd_buf = write_cmd_buf + 1;
inline constexpr std::uint32_t write_reg_cmd_buf = noc_mode == DM_DEDICATED_NOC ? 2 : write_cmd_buf;
inline constexpr std::uint32_t write_at_cmd_buf = noc_mode == DM_DEDICATED_NOC ? 3 : read_cmd_buf;
