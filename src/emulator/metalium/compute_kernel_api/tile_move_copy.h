#define TILEFUSE_EARLIER_API
#include "api/compute/tile_move_copy.h"
