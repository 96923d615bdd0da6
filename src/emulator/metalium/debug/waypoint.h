// An older path.
#pragma once

#include "api/debug/waypoint.h"
