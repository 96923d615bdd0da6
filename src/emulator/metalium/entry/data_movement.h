// What a data-movement kernel sees before its first line.
#pragma once

#include "entry/common.h"

#include "api/dataflow/dataflow_api.h"
