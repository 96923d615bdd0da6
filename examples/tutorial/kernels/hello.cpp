#include "api/dataflow/dataflow_api.h"
#include "api/debug/dprint.h"

void kernel_main() { DPRINT("hello from NoC position ({}, {})\n", my_x[noc_index], my_y[noc_index]); }
