// An older path.
#pragma once

#include "internal/circular_buffer_interface.h"
