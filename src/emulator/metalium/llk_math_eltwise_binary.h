// Stock kernels include this for calls that every compute kernel has.
#pragma once
