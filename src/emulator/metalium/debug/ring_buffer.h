// An older path.
#pragma once

#include "api/debug/ring_buffer.h"
