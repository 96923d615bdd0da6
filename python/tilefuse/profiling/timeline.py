"""The profiles of some launches, taken together."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from tilefuse import _core
from tilefuse.files import replacing


@dataclass
class Repeats:
    """The launches of one program that did the same work in the same time."""

    program: _core.ProgramProfile
    count: int = 0

    @property
    def cycles(self) -> int:
        return self.count * self.program.cycles


@dataclass
class Timeline:
    """Programs that run back to back. Every time is modelled."""

    board: _core.Board
    #: Without this, `programs` stays empty, and memory does not grow with the number of launches.
    keeps_programs: bool = True
    programs: list[_core.ProgramProfile] = field(default_factory=list)
    #: Of the programs themselves, and of the gaps before them.
    cycles: int = 0
    launch_cycles: int = 0
    _repeats: dict[tuple[object, ...], Repeats] = field(default_factory=dict)

    def add(self, program: _core.ProgramProfile) -> None:
        if self.keeps_programs:
            self.programs.append(program)
        self.cycles += program.cycles
        self.launch_cycles += program.launch_cycles
        work = program.work
        key = (program.name, program.cycles, program.noc_bytes, work.transfers, work.matrix_cycles, work.sfpu_cycles)
        self._repeats.setdefault(key, Repeats(program)).count += 1

    @property
    def repeats(self) -> list[Repeats]:
        """In the order of their first launches."""
        return list(self._repeats.values())

    @property
    def microseconds(self) -> float:
        """From the start of the first launch gap to the end of the last program."""
        return self.in_microseconds(self.cycles + self.launch_cycles)

    def in_microseconds(self, cycles: float) -> float:
        return cycles * 1e6 / self.board.clock_hz

    def write_trace(self, path: Path) -> None:
        """For ui.perfetto.dev. The cores have tracks only if the profiler made timelines."""
        with replacing(path) as file:
            # JSON is UTF-8, which the names of zones and files need not be.
            _core.write_perfetto_trace(
                self.programs, self.board, lambda events: file.write(events.decode(errors="replace").encode())
            )
