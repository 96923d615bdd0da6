// SFPI, the C++ language of the SFPU, in today's spelling and that of 2025. Where the vendor's compiler gives a vector
// a register, ours is a number by which the emulator knows it, and each operation is a trap: see abi/vector_traps.h.
#pragma once

#include "sfpi_constants.h"
#include "sfpi_conversions.h"
#include "sfpi_lib.h"
#include "sfpi_operators.h"
#include "sfpi_registers.h"
#include "sfpi_tables.h"
#include "sfpi_vectors.h"
