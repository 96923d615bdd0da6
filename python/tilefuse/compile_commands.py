"""`compile_commands.json` for the kernels that a session launches, so that an editor understands them."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any

from tilefuse import _core
from tilefuse.files import replacing
from tilefuse.session import Instrument
from tilefuse.upstream import find_upstream_root


class CompileCommands(Instrument):
    def __init__(self) -> None:
        self._observers: list[_core.CompileCommands] = []
        self._arguments: dict[str, list[str]] = {}

    def __reduce__(self) -> tuple[type[CompileCommands], tuple[()]]:
        return CompileCommands, ()

    def watch(self, emulator: _core.Emulator) -> None:
        self._observers.append(_core.CompileCommands(emulator.board(), str(find_upstream_root() or "")))
        emulator.attach(self._observers[-1])

    def take_measurements(self) -> list[tuple[str, list[str]]]:
        return [command for observer in self._observers for command in observer.take()]

    def add_measurements(self, measurements: list[tuple[str, list[str]]], program: dict[str, Any]) -> None:
        for file, arguments in measurements:
            self._arguments.setdefault(file, arguments)

    def write(self, path: Path) -> None:
        """An entry for each kernel file, as at its first launch."""
        entries = [
            {"directory": os.path.dirname(file), "file": file, "arguments": arguments}
            for file, arguments in sorted(self._arguments.items())
        ]
        with replacing(path) as output:
            output.write(json.dumps(entries, indent=2).encode() + b"\n")
