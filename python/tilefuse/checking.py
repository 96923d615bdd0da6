"""The checker, as an instrument of a session."""

from __future__ import annotations

from tilefuse import _core
from tilefuse.session import Instrument


class Checking(Instrument):
    def __init__(self) -> None:
        self._checker = _core.Checker()

    def __reduce__(self) -> tuple[type[Checking], tuple[()]]:
        return Checking, ()

    def watch(self, emulator: _core.Emulator) -> None:
        emulator.attach(self._checker.new_observer())

    def take_findings(self) -> list[_core.Finding]:
        return self._checker.take_findings()
