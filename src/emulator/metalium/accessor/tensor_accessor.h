// An older path.
#pragma once

#include "api/tensor/tensor_accessor.h"
