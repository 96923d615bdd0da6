#define TILEFUSE_EARLIER_API
#include "api/compute/reg_api.h"
