#pragma once

#include "api/dataflow/dataflow_buffer.h"
