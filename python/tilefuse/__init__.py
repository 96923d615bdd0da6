"""Fused kernels for perception models on Tenstorrent Blackhole, and an emulator that runs any Metalium kernel."""

from tilefuse.errors import Error, InvalidInput, KernelFault, NotEmulated

__version__ = "0.1.0"
__all__ = ["Error", "InvalidInput", "KernelFault", "NotEmulated", "__version__"]
