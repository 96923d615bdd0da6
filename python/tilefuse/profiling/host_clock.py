"""Notices a script that times its launches with the host's clock, which says nothing about a card."""

from __future__ import annotations

import dis
import functools
import inspect
import os
import sysconfig
from types import CodeType
from typing import Any

import tilefuse
from tilefuse.session import Instrument

_CLOCKS = {"perf_counter", "perf_counter_ns", "monotonic", "monotonic_ns", "time_ns", "default_timer", "timeit"}
_LIBRARIES = (
    *(sysconfig.get_path(name) + os.sep for name in ("stdlib", "purelib", "platlib")),
    os.path.dirname(tilefuse.__file__) + os.sep,
)


class HostClock(Instrument):
    """At each launch it looks for a clock in the script's functions that are under way."""

    def __init__(self) -> None:
        #: The file and line of the first clock found.
        self.place: str | None = None

    def __reduce__(self) -> tuple[type[HostClock], tuple[()]]:
        return HostClock, ()

    def take_measurements(self) -> list[str]:
        frame = inspect.currentframe()
        while frame is not None:
            if (line := _line_of_clock(frame.f_code, frame.f_code.co_filename)) is not None:
                return [f"{os.path.basename(frame.f_code.co_filename)}:{line}"]
            frame = frame.f_back
        return []

    def add_measurements(self, measurements: list[str], program: dict[str, Any]) -> None:
        self.place = self.place or next(iter(measurements), None)


@functools.lru_cache(maxsize=1024)
def _line_of_clock(code: CodeType, file: str) -> int | None:
    """The file is an argument because equal code in two files has one hash."""
    if file.startswith(_LIBRARIES):
        return None
    for instruction in dis.get_instructions(code):
        is_attribute = instruction.opname in ("LOAD_ATTR", "LOAD_METHOD")
        is_name = is_attribute or instruction.opname in ("LOAD_NAME", "LOAD_GLOBAL")
        if is_name and (instruction.argval in _CLOCKS or (is_attribute and instruction.argval == "time")):
            return next(line for start, end, line in code.co_lines() if start <= instruction.offset < end)
    return None
