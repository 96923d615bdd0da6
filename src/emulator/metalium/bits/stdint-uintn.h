// Replaces the C library's header of this name. The vendor's compiler makes uint32_t an unsigned long, which decides
// overloads and calls such as std::min(count, 8ul).
#pragma once

typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned long uint32_t;
typedef unsigned long long uint64_t;
