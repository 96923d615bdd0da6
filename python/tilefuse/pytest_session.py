"""The fixtures and hooks that `pytest --tilefuse` turns on."""

from __future__ import annotations

import argparse
import contextlib
import pickle
from collections.abc import Generator, Iterator
from typing import Any

import pytest

from tilefuse import _core, ttnn
from tilefuse.checking import Checking
from tilefuse.errors import InvalidInput
from tilefuse.files import output_path
from tilefuse.session import Session, is_error, thread_count
from tilefuse.standin import imported_as_ttnn

#: The number of the share of what runs before any test does.
_COLLECTION = -1
#: What each test has added to the report: programs and findings, by the test's place in the collection.
_Shares = dict[int, tuple[list[dict[str, Any]], list[_core.Finding]]]


class EmulatedRun:
    """One session for the whole run, so that a device from the tests' own fixtures belongs to it too."""

    def __init__(self, config: pytest.Config) -> None:
        options = config.known_args_namespace
        try:
            threads = thread_count(options.tilefuse_threads) if options.tilefuse_threads else 0
            self._report = output_path(options.tilefuse_report) if options.tilefuse_report else None
            self._session = Session(
                options.tilefuse_board,
                threads,
                accept=options.tilefuse_accept,
                ttnn_release=options.tilefuse_ttnn_release,
            )
        except (InvalidInput, argparse.ArgumentTypeError) as error:
            raise pytest.UsageError(f"tilefuse: {error}") from error
        self._checking = options.tilefuse == "check"
        if self._checking:
            self._session.add(Checking())
        # Under xdist, a worker sends each test's share with its last report, and the controller puts them in order.
        self._numbers: dict[pytest.Item, int] = {}
        self._shares: _Shares = {}

        scope = contextlib.ExitStack()
        config.add_cleanup(scope.close)
        scope.enter_context(self._session)
        scope.enter_context(self._session.shared())
        scope.enter_context(imported_as_ttnn())

    @pytest.fixture
    def device_params(self, request: pytest.FixtureRequest) -> dict[str, Any]:
        """Takes the indirect parameters that upstream's tests give their device. They change nothing here."""
        return getattr(request, "param", {})

    @pytest.fixture
    def device(self, device_params: dict[str, Any]) -> Iterator[ttnn.MeshDevice]:
        """A new emulated board."""
        with ttnn.manage_device(0) as device:
            yield device

    @pytest.fixture
    def mesh_device(self, request: pytest.FixtureRequest, device: ttnn.MeshDevice) -> ttnn.MeshDevice:
        """`device`, for a test that asks for a mesh of one chip."""
        if getattr(request, "param", 1) not in (1, (1, 1)):
            pytest.skip(f"tilefuse emulates one chip, not a mesh of {request.param}")
        return device

    def pytest_report_header(self) -> str:
        return f"tilefuse: emulated {self._session.board.name}" + (", checking on" if self._checking else "")

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self) -> Generator[None, None, None]:
        """Fails the test for what the checker found in it. A KernelFault is the test's to expect or let through."""
        try:
            yield
        finally:
            errors = [str(finding) for finding in self._session.collect() if is_error(finding)]
            if errors:
                pytest.fail("\n".join(errors), pytrace=False)

    pytest_runtest_teardown = pytest_runtest_call

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        if hasattr(session.config, "workerinput"):
            self._numbers = {item: number for number, item in enumerate(session.items)}
            self._shares[_COLLECTION] = self._session.take_record()

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if item in self._numbers and report.when == "teardown":
            self._shares[self._numbers[item]] = self._session.take_record()
            vars(report)["tilefuse_shares"], self._shares = pickle.dumps(self._shares).hex(), {}
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if not self._numbers and (shares := vars(report).pop("tilefuse_shares", None)):
            self._shares |= pickle.loads(bytes.fromhex(shares))

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        for _, (programs, findings) in sorted(self._shares.items()):
            self._session.programs += programs
            for finding in findings:
                self._session.record(finding)
        if self._report is not None and not hasattr(session.config, "workerinput"):
            self._session.write_report(self._report)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if notes := [str(finding) for finding in self._session.findings() if not is_error(finding)]:
            terminalreporter.section("tilefuse notes")
            terminalreporter.line("\n".join(notes))
