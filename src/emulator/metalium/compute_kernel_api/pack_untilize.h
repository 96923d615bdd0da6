#define TILEFUSE_EARLIER_API
#include "api/compute/pack_untilize.h"
