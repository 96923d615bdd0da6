// An earlier name.
#include "api/compute/binary_remainder.h"
