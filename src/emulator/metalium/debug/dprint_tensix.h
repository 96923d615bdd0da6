// An older path.
#pragma once

#include "api/debug/dprint_tensix.h"
