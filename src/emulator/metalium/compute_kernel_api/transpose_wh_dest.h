#define TILEFUSE_EARLIER_API
#include "api/compute/transpose_wh_dest.h"
