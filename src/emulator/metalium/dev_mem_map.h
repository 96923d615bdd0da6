#pragma once

#include "abi/memory_map.h"

#define MEM_L1_BASE 0
#define MEM_L1_SIZE (1536 * 1024)
#define MEM_ZEROS_BASE (static_cast<int>(::tilefuse::abi::kZerosAddress))
#define MEM_ZEROS_SIZE (static_cast<int>(::tilefuse::abi::kZerosBytes))
