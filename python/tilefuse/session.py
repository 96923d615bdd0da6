"""One run's settings and record: every emulator opened under a session takes its board and reports to it."""

from __future__ import annotations

import argparse
import contextlib
import functools
import json
import os
import threading
import warnings
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from tilefuse import __version__, _core
from tilefuse.acceptance import Acceptance
from tilefuse.errors import InvalidInput
from tilefuse.files import replacing
from tilefuse.mailbox import Mailbox
from tilefuse.upstream import find_upstream_root

if TYPE_CHECKING:
    from tilefuse.profiling import Timeline

MAX_THREADS = 1024
_Kind = TypeVar("_Kind", bound="Instrument")
_BUFFER_FIELDS = ("index", "format", "address", "page_bytes", "pages", "held", "pushed", "popped")

#: The stock operation of ttnn that our own kernels are standing in for, while they do.
stock_operation: ContextVar[str | None] = ContextVar("stock_operation", default=None)


class Instrument:
    """What a command hangs on every emulator of its session, such as the checker or the timing model.

    A shared session pickles it, which must give another process one like it that has seen nothing.
    """

    def watch(self, emulator: _core.Emulator) -> None:
        """Attaches observers to an emulator that has just been opened."""

    def describe_launch(self, program: dict[str, Any]) -> None:
        """Adds fields to the report's entry for the launch that has just ended."""

    def take_measurements(self) -> list[Any]:
        """Those of the launches since the last call. They may be pickled."""
        return []

    def add_measurements(self, measurements: list[Any], program: dict[str, Any]) -> None:
        """Takes in one launch of any of the session's processes. `program` is the report's entry, if it has one."""

    def clear(self) -> None:
        """Forgets the measurements that it has taken in."""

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
    """Inside `with Session(...)`, `tilefuse.ttnn.open_device` opens this session's board.

    `check` and `profile` hang the checker and the timing model on every such device. `trace` profiles, and keeps what a
    timeline needs. `accept` names a file of accepted findings.
    """

    _entered: ClassVar[list[Session]] = []

    def __init__(
        self,
        board: str | None = None,
        threads: int = 0,
        *,
        check: bool = False,
        profile: bool = False,
        trace: bool = False,
        accept: str | os.PathLike[str] | None = None,
        ttnn_release: str | None = None,
    ) -> None:
        #: Keywords of `_core.Emulator.create`.
        self.emulator_options: dict[str, Any] = {
            "board": _core.default_board() if board is None else _core.board_named(board),
            "threads": threads,
            "ttnn_release": ttnn_release or "",
        }
        if ttnn_release:
            self.release()  # refuses a bad one at once
        #: The report's entry for each launch, in order.
        self.programs: list[dict[str, Any]] = []
        #: Further top-level fields of the report.
        self.fields: dict[str, Any] = {}
        self._findings: dict[str, _core.Finding] = {}
        self._measures_later = False
        self._unmeasured: list[tuple[Callable[[list[Any]], None] | None, _Launch]] = []
        self._instruments: list[Instrument] = []
        self._mailbox: Mailbox | None = None
        #: That of the last emulator, as a script may set TT_METAL_HOME itself.
        self._release: _core.Release | None = None
        self._lock = threading.RLock()
        #: The findings of other processes' instruments, by cause, until they are collected.
        self._received: dict[object, _core.Finding] = {}
        self._started = contextlib.ExitStack()
        self.acceptance = Acceptance()
        if accept is not None:
            self.acceptance.read(accept)
        # The instruments' modules import this one.
        if check:
            from tilefuse.checking import Checking

            self.add(Checking())
        if profile or trace:
            from tilefuse.profiling import Profiling

            self.add(Profiling(self.board, for_trace=trace, keeps_programs=True))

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

    def start(self) -> Session:
        """For a notebook, where no `with` spans the cells. Until `stop`, `import ttnn` gives the stand-in too."""
        from tilefuse.standin import imported_as_ttnn

        self._started.enter_context(self)
        self._started.enter_context(imported_as_ttnn())
        return self

    def stop(self) -> None:
        self._started.close()

    @property
    def timeline(self) -> Timeline:
        """The modelled times of the launches so far."""
        from tilefuse.profiling import Profiling

        if (profiling := self.instrument(Profiling)) is None:
            raise InvalidInput("the session has no modelled times: make it with profile=True")
        self._receive()
        return profiling.timeline

    def show(self) -> None:
        """Prints the profile and the findings so far, as the commands do."""
        from tilefuse.checking import Checking
        from tilefuse.profiling import Profiling, print_profile

        if self.instrument(Profiling) is not None:
            print_profile(self.timeline)
        findings = self.findings()
        for finding in findings:
            print(finding, end="\n\n")
        if not findings and self.instrument(Checking) is not None:
            print(f"The checker found nothing in {len(self.programs)} launch{'' if len(self.programs) == 1 else 'es'}.")

    def clear(self) -> None:
        """Forgets the launches, findings and times so far. Open devices stay in the session."""
        self.collect()
        self.take_record()
        for instrument in self._instruments:
            instrument.clear()

    @property
    def board(self) -> _core.Board:
        board: _core.Board = self.emulator_options["board"]
        return board

    def release(self, **overrides: Any) -> _core.Release:
        """The release of ttnn that an emulator follows if it is opened now."""
        options = self._options(overrides)
        return _core.find_release(options["ttnn_release"], options["upstream_root"])

    def add(self, instrument: Instrument) -> None:
        """The instrument watches every emulator opened from now on."""
        self._instruments.append(instrument)

    def instrument(self, kind: type[_Kind]) -> _Kind | None:
        """The session's first of that class."""
        return next((each for each in self._instruments if isinstance(each, kind)), None)

    @contextlib.contextmanager
    def shared(self) -> Iterator[None]:
        """Python processes that start inside the block get the stand-in as `ttnn`, and belong to this session."""
        options = {name: value for name, value in self.emulator_options.items() if name != "board"}
        with Mailbox.opened((self.board.name, options, self._instruments)) as self._mailbox:
            try:
                yield
            finally:
                self._receive()

    @contextlib.contextmanager
    def measuring_later(self) -> Iterator[None]:
        """For a series of launches on one emulator, which go on record only when the block ends.

        The timing model can then work on some of them while the next ones run.
        """
        self._measures_later = True
        try:
            yield
        finally:
            self._measures_later = False
            self._measure()

    def open_emulator(self, *, listener: Callable[[list[Any]], None] | None = None, **overrides: Any) -> _core.Emulator:
        """A new emulated board. `overrides` are keywords of `_core.Emulator.create`.

        After each of the board's launches, `listener` gets what the instruments have measured.
        """
        self._release = self.release(**overrides)
        if self._release.warning:
            warnings.warn(self._release.warning, stacklevel=1)
        emulator = _core.Emulator.create(**self._options(overrides))
        for instrument in self._instruments:
            instrument.watch(emulator)
        # Last, so that it sees a fault as the instruments have explained it.
        emulator.attach(_core.LaunchListener(functools.partial(self._record_launch, listener)))
        return emulator

    def record(self, finding: _core.Finding) -> None:
        """Puts a finding on record, once however often it comes up."""
        self._findings.setdefault(str(finding), finding)

    def collect(self) -> list[_core.Finding]:
        """Puts the instruments' new findings on record, and returns them. Only these can be accepted."""
        self._receive()
        received, self._received = self._received, {}
        findings = [*received.values(), *self._take_findings()]
        for finding in findings:
            self.acceptance.judge(finding)
            self.record(finding)
        return findings

    def findings(self) -> list[_core.Finding]:
        """Every distinct finding so far."""
        self.collect()
        return list(self._findings.values())

    def errors(self) -> list[_core.Finding]:
        """The findings that would fail a command: neither notes nor accepted."""
        return [finding for finding in self.findings() if is_error(finding)]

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
            "ttnn_release": _describe_release(self._release or self.release()),
            "findings": [_describe_finding(finding) for finding in self.findings()],
            "programs": self.programs,
            **self.fields,
        }

    def write_report(self, path: Path) -> None:
        with replacing(path) as file:
            file.write(json.dumps(self.report(), indent=2).encode() + b"\n")

    def _options(self, overrides: dict[str, Any]) -> dict[str, Any]:
        return {"upstream_root": str(find_upstream_root() or ""), **self.emulator_options, **overrides}

    def _take_findings(self) -> list[_core.Finding]:
        return [finding for instrument in self._instruments for finding in instrument.take_findings()]

    def _record_launch(
        self, listener: Callable[[list[Any]], None] | None, name: str, fault: _core.Finding | None, started: bool
    ) -> None:
        program = {"name": name}
        if (operation := stock_operation.get()) is not None:
            program["stands_in_for"] = operation
        for instrument in self._instruments if started else []:
            instrument.describe_launch(program)
        self._unmeasured.append((listener, _Launch(program if started else None, fault, [], [])))
        if not self._measures_later or fault is not None or not started:
            self._measure()

    def _measure(self) -> None:
        """Each launch but the last has made one measurement."""
        launches, self._unmeasured = self._unmeasured, []
        taken = [instrument.take_measurements() for instrument in self._instruments]
        for index, (listener, launch) in enumerate(launches):
            launch.measurements = [each[index : index + 1 if index + 1 < len(launches) else None] for each in taken]
            if listener is not None:
                listener([measurement for each in launch.measurements for measurement in each])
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
        for instrument, measurements in zip(self._instruments, launch.measurements, strict=False):
            instrument.add_measurements(measurements, {} if launch.program is None else launch.program)
        if launch.program is not None:
            self.programs.append(launch.program)


def thread_count(text: str) -> int:
    """The argparse type of a number of threads."""
    if not (text.isdecimal() and 1 <= int(text) <= MAX_THREADS):
        raise argparse.ArgumentTypeError(f"expected a number from 1 to {MAX_THREADS}, not {text!r}")
    return int(text)


def is_error(finding: _core.Finding) -> bool:
    """Whether it fails a run."""
    return finding.severity == _core.Severity.Error and not finding.accepted


def _describe_release(release: _core.Release) -> dict[str, Any]:
    return {
        "version": release.version,
        "source": release.source.name,
        "followed": f"0.{release.followed}",
        "known": not release.warning,
    }


def _describe_finding(finding: _core.Finding) -> dict[str, Any]:
    return {
        "kind": finding.kind,
        "severity": "error" if finding.severity == _core.Severity.Error else "note",
        "message": finding.message,
        "locations": [_describe_location(location) for location in finding.locations],
        "fix": finding.fix or None,
        "program": finding.program or None,
        "core_count": finding.core_count,
        "accepted": finding.accepted or None,
        "buffers": [{name: getattr(buffer, name) for name in _BUFFER_FIELDS} for buffer in finding.buffers],
        "details": finding.details or None,
    }


def _describe_location(location: _core.Location) -> dict[str, Any]:
    return {
        "file": location.file,
        "line": location.line,
        "core": None if location.core is None else [location.core.x, location.core.y],
        "processor": location.processor or None,
        "label": location.label or None,
    }
