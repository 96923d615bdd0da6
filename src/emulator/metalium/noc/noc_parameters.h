// Sizes, alignments and the encoding of a NoC address.
#pragma once

#include <stdint.h>

#define NUM_NOCS 2
#define NOC_WORD_BYTES 64
#define NOC_MAX_BURST_WORDS 256
#define NOC_MAX_BURST_SIZE (NOC_MAX_BURST_WORDS * NOC_WORD_BYTES)
#define NOC_MAX_TRANSACTION_ID 0xF
#define NOC_MAX_TRANSACTION_ID_COUNT 255
#define NOC_REG_SPACE_START_ADDR 0xFF000000

#define NOC_L1_READ_ALIGNMENT_BYTES 16
#define NOC_L1_WRITE_ALIGNMENT_BYTES 16
#define NOC_DRAM_READ_ALIGNMENT_BYTES 64
#define NOC_DRAM_WRITE_ALIGNMENT_BYTES 16
#define LOG_BASE_2_OF_L1_ALIGNMENT 4
#define LOG_BASE_2_OF_DRAM_ALIGNMENT 6
#define L1_ALIGNMENT (uint32_t{1} << LOG_BASE_2_OF_L1_ALIGNMENT)
#define DRAM_ALIGNMENT (uint32_t{1} << LOG_BASE_2_OF_DRAM_ALIGNMENT)

// From the low end: 36 bits of offset, then 6 bits each of x and y, then the first corner of a multicast likewise.
#define NOC_ADDR_LOCAL_BITS 36
#define NOC_ADDR_COORD_SHIFT NOC_ADDR_LOCAL_BITS
#define NOC_ADDR_NODE_ID_BITS 6
#define NOC_NODE_ID_MASK ((uint64_t{1} << NOC_ADDR_NODE_ID_BITS) - 1)
#define NOC_LOCAL_ADDR_MASK ((uint64_t{1} << NOC_ADDR_LOCAL_BITS) - 1)

#define NOC_XY_ENCODING(x, y) (uint32_t(y) << NOC_ADDR_NODE_ID_BITS | uint32_t(x))
#define NOC_MULTICAST_ENCODING(x_start, y_start, x_end, y_end) \
    (NOC_XY_ENCODING(x_start, y_start) << 2 * NOC_ADDR_NODE_ID_BITS | NOC_XY_ENCODING(x_end, y_end))
#define NOC_XY_ADDR(x, y, addr) (uint64_t{NOC_XY_ENCODING(x, y) << (NOC_ADDR_LOCAL_BITS - 32)} << 32 | uint64_t(addr))
#define NOC_MULTICAST_ADDR(x_start, y_start, x_end, y_end, addr) \
    (uint64_t{NOC_MULTICAST_ENCODING(x_start, y_start, x_end, y_end)} << NOC_ADDR_LOCAL_BITS | uint64_t(addr))

#define NOC_LOCAL_ADDR_OFFSET(addr) (NOC_LOCAL_ADDR_MASK & (addr))
#define NOC_LOCAL_ADDR(addr) NOC_LOCAL_ADDR_OFFSET(addr)
#define NOC_UNICAST_ADDR_X(addr) ((addr) >> NOC_ADDR_LOCAL_BITS & NOC_NODE_ID_MASK)
#define NOC_UNICAST_ADDR_Y(addr) ((addr) >> (NOC_ADDR_LOCAL_BITS + NOC_ADDR_NODE_ID_BITS) & NOC_NODE_ID_MASK)
