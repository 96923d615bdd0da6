// Circular buffers that span cores are not emulated. Kernels include this whether or not they use them.
#pragma once
