"""ttnn's device profiler, with the timing model in place of the chip's counters. Every time is modelled."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NoReturn

from tilefuse import _core
from tilefuse.profiling import Profiling
from tilefuse.session import Session
from tilefuse.ttnn._missing import refuse_attribute

#: ttnn gives no data unless all three are set before the device opens.
_VARIABLES = ("TT_METAL_DEVICE_PROFILER", "TT_METAL_PROFILER_MID_RUN_DUMP", "TT_METAL_PROFILER_CPP_POST_PROCESS")
_PROCESSORS = ("BRISC", "NCRISC", "TRISC0", "TRISC1", "TRISC2")
#: The low bits of a runtime id are the chip's number.
_CHIP_BITS = 10
_NO_TRACE = 1 << 63


@dataclass(frozen=True, order=True, slots=True)
class ProgramExecutionUID:
    runtime_id: int
    trace_id: int = _NO_TRACE
    trace_id_counter: int = _NO_TRACE


@dataclass(frozen=True, order=True, slots=True)
class ProgramSingleAnalysisResult:
    """Timestamps in cycles, and the duration in nanoseconds. The defaults are ttnn's for a processor that was idle."""

    start_timestamp: int = (1 << 64) - 1
    end_timestamp: int = 0
    duration: int = 0


@dataclass(frozen=True, order=True, slots=True)
class ProgramAnalysisData:
    program_execution_uid: ProgramExecutionUID
    program_analyses_results: dict[str, ProgramSingleAnalysisResult]
    core_count: int
    num_available_cores: int


class DeviceLog:
    """The times of one device's launches. They follow each other as in a trace, with only the launch gaps between."""

    #: ttnn's functions take no device, so they answer for the one that was opened or read last.
    current: ClassVar[DeviceLog | None] = None

    def __init__(self, board: _core.Board, is_on: bool) -> None:
        self._board, self._is_on = board, is_on
        self._programs: list[ProgramAnalysisData] = []
        self._last_read = slice(0, 0)
        self._cycle = 0
        self._has_explained = False

    @classmethod
    def with_emulator(cls, session: Session) -> tuple[_core.Emulator, DeviceLog]:
        """A new emulator and its log, which stays empty unless the session or the environment asks for times."""
        is_timed = session.instrument(Profiling) is not None
        is_asked_for = all(os.environ.get(name, "").startswith("1") for name in _VARIABLES)
        log = cls.current = cls(session.board, is_timed or is_asked_for)
        emulator = session.open_emulator(listener=log._add)
        if is_asked_for and not is_timed:
            profiler = _core.Profiler()
            emulator.attach(profiler)
            emulator.attach(_core.LaunchListener(lambda *_: log._add(profiler.take())))
        return emulator, log

    def read(self) -> None:
        DeviceLog.current = self
        self._last_read = slice(self._last_read.stop, len(self._programs))

    def data(self, latest: bool) -> dict[int, list[ProgramAnalysisData]]:
        if not self._has_explained:
            self._has_explained = True
            off = f"it is off; use `tilefuse profile`, or set {', '.join(_VARIABLES)} to 1 before the device opens"
            on = "its times are modelled, not measured on a card"
            print(f"tilefuse: note: ttnn's profiler was asked for data: {on if self._is_on else off}", file=sys.stderr)
        programs = self._programs[self._last_read if latest else slice(self._last_read.stop)]
        return {0: programs} if programs else {}

    def _add(self, measurements: Sequence[object]) -> None:
        for profile in measurements:
            if isinstance(profile, _core.ProgramProfile):
                self._cycle += profile.launch_cycles
                uid = ProgramExecutionUID((len(self._programs) + 1) << _CHIP_BITS)
                cores = self._board.grid.x * self._board.grid.y
                self._programs.append(ProgramAnalysisData(uid, self._analyses(profile), len(profile.cores), cores))
                self._cycle += profile.cycles

    def _analyses(self, profile: _core.ProgramProfile) -> dict[str, ProgramSingleAnalysisResult]:
        def between(start: int | None, end: int) -> ProgramSingleAnalysisResult:
            if start is None:
                return ProgramSingleAnalysisResult()
            nanoseconds = round((end - start) * 1e9 / self._board.clock_hz)
            return ProgramSingleAnalysisResult(self._cycle + start, self._cycle + end, nanoseconds)

        threads = profile.threads
        first_movement = min((thread.start for thread in threads[:2] if thread.ran), default=None)
        return {
            "DEVICE KERNEL DURATION [ns]": between(0, profile.cycles),
            "DEVICE KERNEL DURATION DM START [ns]": between(first_movement, profile.cycles),
            **{
                f"DEVICE {name} KERNEL DURATION [ns]": between(thread.start if thread.ran else None, thread.end)
                for name, thread in zip(_PROCESSORS, threads, strict=True)
            },
        }


def get_latest_programs_perf_data() -> dict[int, list[ProgramAnalysisData]]:
    """By chip, the launches between the last two calls of `ReadDeviceProfiler`."""
    return {} if DeviceLog.current is None else DeviceLog.current.data(latest=True)


def get_all_programs_perf_data() -> dict[int, list[ProgramAnalysisData]]:
    """By chip, all the launches before the last call of `ReadDeviceProfiler`."""
    return {} if DeviceLog.current is None else DeviceLog.current.data(latest=False)


def start_tracy_zone(source: str, functName: str, lineNum: int, color: int = 0) -> None:  # noqa: N803
    """This and the three below mark the host's timeline in Tracy. They do nothing, as in a ttnn built without it."""


def stop_tracy_zone(name: str = "", color: int = 0) -> None: ...


def tracy_message(source: str, color: int = 0xF0F8FF) -> None: ...


def tracy_frame() -> None: ...


def __getattr__(name: str) -> NoReturn:
    refuse_attribute("ttnn.profiler", name)
