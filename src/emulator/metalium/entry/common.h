// What both kinds of kernel see before their first line.
#pragma once

#include "entry/standard_library.h"

#include "api/alignment.h"
#include "api/compile_time_args.h"
#include "api/debug/assert.h"
#include "api/debug/dprint.h"
#include "api/debug/kernel_profiler.hpp"
#include "api/debug/waypoint.h"
#include "chlkc_descriptors.h"
#include "hostdevcommon/common_values.hpp"
#include "hostdevcommon/kernel_structs.h"
#include "internal/buffer_calls.h"
#include "internal/circular_buffer_interface.h"
#include "internal/risc_attribs.h"
#include "internal/runtime_args.h"
#include "risc_common.h"
#include "tensix_types.h"
