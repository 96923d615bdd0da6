"""One run's settings and record: every emulator opened under a session takes its board and reports to it."""

from __future__ import annotations

import argparse
import contextlib
import json
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from tilefuse import __version__, _core
from tilefuse.files import replacing
from tilefuse.mailbox import Mailbox
from tilefuse.upstream import find_upstream_root

MAX_THREADS = 1024


class Instrument:
    """What a command hangs on every emulator of its session, such as the checker or the timing model.

    A shared session pickles it, which must give another process one like it that has seen nothing.
    """

    def watch(self, emulator: _core.Emulator) -> None:
        """Attaches observers to an emulator that has just been opened."""

    def describe_launch(self, program: dict[str, Any]) -> None:
        """Adds fields to the report's entry for the launch that has just ended."""

    def take_measurements(self) -> list[Any]:
        """Those of the launch that has just ended. They may be pickled."""
        return []

    def add_measurements(self, measurements: list[Any], program: dict[str, Any]) -> None:
        """Takes in one launch of any of the session's processes. `program` is the report's entry for it."""

    def take_findings(self) -> list[_core.Finding]:
        """The findings since the last call. One that ended a launch is on record already."""
        return []


@dataclass
class _Launch:
    """What the process that made a launch knows of it."""

    #: The report's entry, unless the launch was refused.
    program: dict[str, Any] | None
    fault: _core.Finding | None
    #: Of each instrument.
    measurements: list[list[Any]]
    findings: list[_core.Finding]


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
        self._mailbox: Mailbox | None = None
        self._lock = threading.RLock()
        #: The findings of other processes' instruments, by cause, until they are collected.
        self._received: dict[object, _core.Finding] = {}

    @classmethod
    def current(cls) -> Session:
        """The innermost session entered, or else the one shared with this process, or else one with the defaults."""
        if cls._entered:
            return cls._entered[-1]
        if (mailbox := Mailbox.inherited()) is None:
            return cls()
        board, options, instruments = mailbox.settings()
        session = cls(board)
        session.emulator_options |= options
        session._instruments, session._mailbox = instruments, mailbox
        return session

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

    @contextlib.contextmanager
    def shared(self) -> Iterator[None]:
        """Python processes that start inside the block get the stand-in as `ttnn`, and belong to this session."""
        options = {name: value for name, value in self.emulator_options.items() if name != "board"}
        with Mailbox.opened((self.board.name, options, self._instruments)) as self._mailbox:
            try:
                yield
            finally:
                self._receive()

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
        self._receive()
        received, self._received = self._received, {}
        findings = [*received.values(), *self._take_findings()]
        for finding in findings:
            self.record(finding)
        return findings

    def findings(self) -> list[_core.Finding]:
        """Every distinct finding so far."""
        self.collect()
        return list(self._findings.values())

    def take_record(self) -> tuple[list[dict[str, Any]], list[_core.Finding]]:
        """The programs and findings on record, which are then struck from it."""
        record = self.programs, list(self._findings.values())
        self.programs, self._findings = [], {}
        return record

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

    def _take_findings(self) -> list[_core.Finding]:
        return [finding for instrument in self._instruments for finding in instrument.take_findings()]

    def _record_launch(self, name: str, fault: _core.Finding | None, started: bool) -> None:
        program = {"name": name}
        for instrument in self._instruments if started else []:
            instrument.describe_launch(program)
        measurements = [instrument.take_measurements() for instrument in self._instruments]
        launch = _Launch(program if started else None, fault, measurements, [])
        if self._mailbox is None or self._mailbox.is_own:
            self._receive()
            self._add(launch)
        else:
            # At once, as a worker often ends without running any exit handler.
            launch.findings = self._take_findings()
            self._mailbox.post(launch)

    def _receive(self) -> None:
        if self._mailbox is not None and self._mailbox.is_own:
            with self._lock:
                for launch in self._mailbox.take():
                    self._add(launch)

    def _add(self, launch: _Launch) -> None:
        if launch.fault is not None:
            self.record(launch.fault)
        for finding in launch.findings:
            lines = frozenset((location.file, location.line) for location in finding.locations)
            self._received.setdefault((finding.kind, lines), finding)
        if launch.program is not None:
            for instrument, measurements in zip(self._instruments, launch.measurements, strict=False):
                instrument.add_measurements(measurements, launch.program)
            self.programs.append(launch.program)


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
