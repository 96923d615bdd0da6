"""Backends written in Python. The emulator, which is C++, is `tilefuse._core.Emulator`."""
