#define TILEFUSE_EARLIER_API
#include "api/compute/cb_api.h"
