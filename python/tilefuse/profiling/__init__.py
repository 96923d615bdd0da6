"""Modelled time on a card.

device = timing_device("p150")  # computes no tiles; any emulated device will do
with timed(device) as timeline:
    ops.linear(x, w)
print(timeline.microseconds)
print_profile(timeline)
"""

from tilefuse.profiling.instrument import Profiling, timed, timing_device
from tilefuse.profiling.table import print_profile
from tilefuse.profiling.timeline import Timeline

__all__ = ["Profiling", "Timeline", "print_profile", "timed", "timing_device"]
