// The release of ttnn that a kernel is compiled for: 68 stands for 0.68. The headers take the spellings of every
// release side by side, and ask for this only where one spelling has two meanings. docs/emulation.md lists those.
#pragma once

#ifndef TILEFUSE_TTNN_RELEASE
#define TILEFUSE_TTNN_RELEASE 81
#endif
