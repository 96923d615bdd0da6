// The free functions of a data-movement kernel.
#pragma once

#include "api/compile_time_args.h"
#include "api/debug/assert.h"
#include "api/debug/kernel_profiler.hpp"
#include "api/tensor/tensor_accessor.h"
#include "hostdevcommon/common_values.hpp"
#include "internal/buffer_calls.h"
#include "internal/dataflow/dataflow_api_addrgen.h"
#include "internal/dataflow/noc_barriers.h"
#include "internal/dataflow/noc_inline_writes.h"
#include "internal/dataflow/noc_pages.h"
#include "internal/dataflow/noc_reads.h"
#include "internal/dataflow/noc_semaphores.h"
#include "internal/dataflow/noc_writes.h"
#include "internal/runtime_args.h"
