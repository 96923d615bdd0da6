// An older path.
#pragma once

#include "api/debug/dprint_pages.h"
