#pragma once

#include "api/debug/assert.h"

#ifndef LLK_ASSERT
#define LLK_ASSERT(condition, message) ASSERT(condition)
#endif
