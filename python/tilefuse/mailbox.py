"""A temporary folder through which a run's settings reach the processes that it starts, and their news reaches it."""

from __future__ import annotations

import contextlib
import os
import pickle
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_VARIABLE = "TILEFUSE_MAILBOX"
_SETTINGS = "tilefuse-settings"
_TTNN = "from tilefuse.standin import replace_ttnn\n\nreplace_ttnn()\n"


class Mailbox:
    """The folder is on the children's import path, where it also holds their `ttnn`."""

    def __init__(self, folder: Path, owner: int | None = None) -> None:
        self._folder, self._owner = folder, owner

    @classmethod
    @contextlib.contextmanager
    def opened(cls, settings: object) -> Iterator[Mailbox]:
        """For the processes that are started inside the block."""
        folder = tempfile.mkdtemp(prefix="tilefuse-")
        mailbox = cls(Path(folder), os.getpid())
        Path(folder, _SETTINGS).write_bytes(pickle.dumps(settings))
        Path(folder, "ttnn.py").write_text(_TTNN)
        saved = {name: os.environ.get(name, "") for name in (_VARIABLE, "PYTHONPATH")}
        os.environ.update(
            {_VARIABLE: folder, "PYTHONPATH": os.pathsep.join(filter(None, (folder, saved["PYTHONPATH"])))}
        )
        sys.path.insert(0, folder)
        try:
            yield mailbox
        finally:
            sys.path[:] = [entry for entry in sys.path if entry != folder]
            for name, value in saved.items():
                os.environ.pop(name, None)
                os.environ.update({name: value} if value else {})
            if mailbox.is_own:
                shutil.rmtree(folder, ignore_errors=True)

    @classmethod
    def inherited(cls) -> Mailbox | None:
        """A fork server passes on only the import path, and a script may give its subprocess another."""
        places = (Path(entry) for entry in [*sys.path, os.environ.get(_VARIABLE)] if entry)
        return next((cls(place) for place in places if os.path.isfile(place / _SETTINGS)), None)

    @property
    def is_own(self) -> bool:
        """False in every other process, also in a fork of the one that opened it."""
        return self._owner == os.getpid()

    def settings(self) -> Any:
        return pickle.loads((self._folder / _SETTINGS).read_bytes())

    def post(self, news: object) -> None:
        """A letter appears whole or not at all, so a child may be killed at any time."""
        draft = self._folder / f"{time.monotonic_ns():020}-{threading.get_native_id()}"
        with contextlib.suppress(FileNotFoundError):  # this process has outlived the run
            draft.write_bytes(pickle.dumps(news))
            draft.rename(draft.with_suffix(".letter"))

    def take(self) -> Iterator[Any]:
        """What has been posted since the last call, oldest first."""
        for letter in sorted(self._folder.glob("*.letter")):
            news = pickle.loads(letter.read_bytes())
            letter.unlink()
            yield news
