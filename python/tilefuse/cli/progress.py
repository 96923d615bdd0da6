"""Progress on standard error: a bar on a terminal, and plain lines in a log."""

from __future__ import annotations

import sys

from rich import progress
from rich.console import Console


class Progress:
    """Nothing is shown before the first step, and a bar leaves nothing behind, so an error's line stands alone."""

    def __init__(self) -> None:
        console = Console(stderr=True)
        columns = (progress.SpinnerColumn(), "{task.description}", progress.BarColumn(), progress.MofNCompleteColumn())
        self._bar = progress.Progress(*columns, console=console, transient=True) if console.is_interactive else None
        self._task = self._bar.add_task("") if self._bar else progress.TaskID(0)

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._bar:
            self._bar.stop()

    def show(self, stage: str, done: int, total: int | None) -> None:
        """On a terminal only."""
        if self._bar:
            self._bar.reset(self._task, description=stage, completed=done, total=total)
            self._bar.start()

    def log(self, stage: str, done: int, total: int) -> None:
        """On a terminal, and in a log too."""
        self.show(stage, done, total)
        if not self._bar:
            print(f"{stage} {done}/{total}", file=sys.stderr)
