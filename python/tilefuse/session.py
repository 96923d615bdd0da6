"""One run's settings and record: every emulator opened under a session takes its board and reports to it."""

from __future__ import annotations

import argparse
import json
from pathlib import Path
from typing import Any, ClassVar

from tilefuse import __version__, _core
from tilefuse.files import replacing
from tilefuse.upstream import find_upstream_root

MAX_THREADS = 1024


class Instrument:
    """What a command hangs on every emulator of its session, such as the checker or the timing model."""

    def watch(self, emulator: _core.Emulator) -> None:
        """Attaches observers to an emulator that has just been opened."""

    def describe_launch(self, program: dict[str, Any]) -> None:
        """Adds fields to the report's entry for the launch that has just ended."""

    def take_findings(self) -> list[_core.Finding]:
        """The findings since the last call. One that ended a launch is on record already."""
        return []


class Session:
    """Inside `with Session(...)`, `tilefuse.ttnn.open_device` opens this session's board."""

    _entered: ClassVar[list[Session]] = []

    def __init__(self, board: str | None = None, threads: int = 0) -> None:
        #: Keywords of `_core.Emulator.create`.
        self.emulator_options: dict[str, Any] = {
            "board": _core.default_board() if board is None else _core.board_named(board),
            "threads": threads,
        }
        #: The report's entry for each launch, in order.
        self.programs: list[dict[str, Any]] = []
        #: Further top-level fields of the report.
        self.fields: dict[str, Any] = {}
        self._findings: dict[str, _core.Finding] = {}
        self._instruments: list[Instrument] = []

    @classmethod
    def current(cls) -> Session:
        """The innermost session entered, or else a new one with the default settings."""
        return cls._entered[-1] if cls._entered else cls()

    def __enter__(self) -> Session:
        self._entered.append(self)
        return self

    def __exit__(self, *exception: object) -> None:
        self._entered.remove(self)

    @property
    def board(self) -> _core.Board:
        board: _core.Board = self.emulator_options["board"]
        return board

    def add(self, instrument: Instrument) -> None:
        """The instrument watches every emulator opened from now on."""
        self._instruments.append(instrument)

    def open_emulator(self, **overrides: Any) -> _core.Emulator:
        """A new emulated board. `overrides` are keywords of `_core.Emulator.create`."""
        options = {"upstream_root": str(find_upstream_root() or ""), **self.emulator_options, **overrides}
        emulator = _core.Emulator.create(**options)
        for instrument in self._instruments:
            instrument.watch(emulator)
        # Last, so that it sees a fault as the instruments have explained it.
        emulator.attach(_core.LaunchListener(self._record_launch))
        return emulator

    def record(self, finding: _core.Finding) -> None:
        """Puts a finding on record, once however often it comes up."""
        self._findings.setdefault(str(finding), finding)

    def collect(self) -> list[_core.Finding]:
        """Puts the instruments' new findings on record, and returns them."""
        findings = [finding for instrument in self._instruments for finding in instrument.take_findings()]
        for finding in findings:
            self.record(finding)
        return findings

    def findings(self) -> list[_core.Finding]:
        """Every distinct finding so far."""
        self.collect()
        return list(self._findings.values())

    def report(self) -> dict[str, Any]:
        """What `--report` writes."""
        return {
            "version": __version__,
            "board": self.board.name,
            "findings": [_describe_finding(finding) for finding in self.findings()],
            "programs": self.programs,
            **self.fields,
        }

    def write_report(self, path: Path) -> None:
        with replacing(path) as file:
            file.write(json.dumps(self.report(), indent=2).encode() + b"\n")

    def _record_launch(self, name: str, fault: _core.Finding | None, started: bool) -> None:
        if fault is not None:
            self.record(fault)
        if started:
            program = {"name": name}
            for instrument in self._instruments:
                instrument.describe_launch(program)
            self.programs.append(program)


def thread_count(text: str) -> int:
    """The argparse type of a number of threads."""
    if not (text.isdecimal() and 1 <= int(text) <= MAX_THREADS):
        raise argparse.ArgumentTypeError(f"expected a number from 1 to {MAX_THREADS}, not {text!r}")
    return int(text)


def is_error(finding: _core.Finding) -> bool:
    return finding.severity == _core.Severity.Error


def _describe_finding(finding: _core.Finding) -> dict[str, Any]:
    return {
        "kind": finding.kind,
        "severity": "error" if is_error(finding) else "note",
        "message": finding.message,
        "locations": [_describe_location(location) for location in finding.locations],
        "fix": finding.fix or None,
        "program": finding.program or None,
        "core_count": finding.core_count,
    }


def _describe_location(location: _core.Location) -> dict[str, Any]:
    return {
        "file": location.file,
        "line": location.line,
        "core": None if location.core is None else [location.core.x, location.core.y],
        "processor": location.processor or None,
        "label": location.label or None,
    }
