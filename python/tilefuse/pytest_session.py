"""The fixtures and hooks that `pytest --tilefuse` turns on."""

from __future__ import annotations

import argparse
import contextlib
from collections.abc import Generator, Iterator
from typing import Any

import pytest

from tilefuse import ttnn
from tilefuse.checking import Checking
from tilefuse.errors import InvalidInput
from tilefuse.files import output_path
from tilefuse.session import Session, is_error, thread_count
from tilefuse.standin import imported_as_ttnn


class EmulatedRun:
    """One session for the whole run, so that a device from the tests' own fixtures belongs to it too."""

    def __init__(self, config: pytest.Config) -> None:
        options = config.known_args_namespace
        try:
            threads = thread_count(options.tilefuse_threads) if options.tilefuse_threads else 0
            self._report = output_path(options.tilefuse_report) if options.tilefuse_report else None
            self._session = Session(options.tilefuse_board, threads)
        except (InvalidInput, argparse.ArgumentTypeError) as error:
            raise pytest.UsageError(f"tilefuse: {error}") from error
        self._checking = options.tilefuse == "check"
        if self._checking:
            self._session.add(Checking())
        self._notes: dict[str, None] = {}

        scope = contextlib.ExitStack()
        config.add_cleanup(scope.close)
        scope.enter_context(self._session)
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
            findings = self._session.collect()
            self._notes.update(dict.fromkeys(str(finding) for finding in findings if not is_error(finding)))
            errors = [str(finding) for finding in findings if is_error(finding)]
            if errors:
                pytest.fail("\n".join(errors), pytrace=False)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._notes:
            terminalreporter.section("tilefuse notes")
            terminalreporter.line("\n".join(self._notes))

    def pytest_sessionfinish(self) -> None:
        if self._report is not None:
            self._session.write_report(self._report)
