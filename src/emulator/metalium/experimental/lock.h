// An earlier name.
#include "api/lock.h"
