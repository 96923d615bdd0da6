"""Hangs the timing model on emulators."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from tilefuse import _core
from tilefuse.errors import InvalidInput
from tilefuse.profiling.timeline import Timeline
from tilefuse.session import Instrument, Session

if TYPE_CHECKING:
    from tilefuse.ttnn import MeshDevice

#: Work and stalls that a trace shows, at about 100 bytes each. Later programs show only their kernels and zones.
TRACE_SPANS = 2_000_000
_REPORTED_STALLS = 5


class Profiling(Instrument):
    """Times every launch of a session, and puts the times in its report."""

    def __init__(self, board: _core.Board, for_trace: bool = False, keeps_programs: bool = False) -> None:
        self.timeline = Timeline(board, keeps_programs=for_trace or keeps_programs)
        self._timeline_spans = TRACE_SPANS if for_trace else 0
        self._profilers: list[_core.Profiler] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return _profiling_of, (self.timeline.board.name, self._timeline_spans > 0)

    def watch(self, emulator: _core.Emulator) -> None:
        self._profilers.append(_core.Profiler(self._timeline_spans))
        emulator.attach(self._profilers[-1])

    def take_measurements(self) -> list[_core.ProgramProfile]:
        return [profile for profiler in self._profilers for profile in profiler.take()]

    def add_measurements(self, measurements: list[_core.ProgramProfile], program: dict[str, Any]) -> None:
        for profile in measurements:
            self.timeline.add(profile)
            program.update(_describe(profile))

    def clear(self) -> None:
        self.timeline = Timeline(self.timeline.board, self.timeline.keeps_programs)


def _profiling_of(board: str, for_trace: bool) -> Profiling:
    return Profiling(_core.board_named(board), for_trace)


def timing_device(board: str | None = None) -> MeshDevice:
    """A device that skips tile arithmetic. Its results are meaningless; its modelled times are those of any other."""
    from tilefuse.ttnn import MeshDevice

    options: dict[str, Any] = {} if board is None else {"board": _core.board_named(board)}
    return MeshDevice(Session.current().open_emulator(skip_tile_arithmetic=True, **options))


@contextlib.contextmanager
def timed(device: MeshDevice | _core.Emulator, for_trace: bool = False) -> Iterator[Timeline]:
    """Once the block has ended, the timeline holds its launches on `device`."""
    emulator = getattr(device, "emulator", device)
    if not isinstance(emulator, _core.Emulator):
        raise InvalidInput(f"timed: only an emulated device has modelled time, not a {type(device).__name__}")
    timeline = Timeline(emulator.board())
    profiler = _core.Profiler(TRACE_SPANS if for_trace else 0)
    emulator.attach(profiler)
    try:
        yield timeline
    finally:
        emulator.detach(profiler)
        for profile in profiler.take():
            timeline.add(profile)


def _describe_cause(cause: _core.LikelyCause) -> dict[str, Any]:
    return {
        "kind": cause.kind,
        "message": cause.message,
        "advice": cause.advice,
        "file": cause.location.file,
        "line": cause.location.line,
        "processor": cause.location.processor,
    }


def _describe(profile: _core.ProgramProfile) -> dict[str, Any]:
    return {
        "cycles": profile.cycles,
        "launch_cycles": profile.launch_cycles,
        "timing": "modelled",
        "cores": len(profile.cores),
        "dram_read_bytes": profile.work.dram_read_bytes,
        "dram_write_bytes": profile.work.dram_write_bytes,
        "noc_bytes": profile.noc_bytes,
        "matrix_utilisation": profile.matrix_utilisation,
        "guessed_routines": profile.guessed_routines,
        "roofline_cycles": round(profile.roofline.cycles),
        "roofline_bound": profile.roofline.bound,
        "limit": profile.limit,
        "likely_cause": _describe_cause(profile.cause) if profile.cause.kind else None,
        "stalls": [
            {
                "file": stall.location.file,
                "line": stall.location.line,
                "processor": stall.location.processor,
                "waits_for": stall.cause,
                "cycles": round(stall.cycles),
            }
            for stall in profile.stalls[:_REPORTED_STALLS]
        ],
        "zones": [
            {"name": zone.name, "count": zone.count, "cycles": zone.total_cycles, "longest_cycles": zone.longest_cycles}
            for zone in profile.zones
        ],
    }
