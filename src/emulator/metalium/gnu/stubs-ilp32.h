// Debian's RISC-V C headers come without this file for 32-bit code. It would list functions that always fail: none.
