// What a compute kernel sees before its first line.
#pragma once

// The chip compiles a compute kernel once for each of its three threads. Here one compilation plays them all.
#define TRISC_UNPACK
#define TRISC_MATH
#define TRISC_PACK
#define UCK_CHLKC_UNPACK
#define UCK_CHLKC_MATH
#define UCK_CHLKC_PACK

// Kernels used to begin `namespace NAMESPACE { void MAIN {`.
#define NAMESPACE chlkc
#define MAIN kernel_main()

#include "entry/common.h"

#include "ckernel.h"
#include "internal/compute/llk.h"

using namespace ckernel;
