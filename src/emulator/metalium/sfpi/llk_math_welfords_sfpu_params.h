#pragma once
#include "llk_math_welfords_sfpu.h"
