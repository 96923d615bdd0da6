"""Output files: refused before the long work if they cannot be written, and never left half written."""

from __future__ import annotations

import argparse
import contextlib
import os
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from tilefuse.errors import InvalidInput


def output_path(text: str) -> Path:
    """The argparse type of an output file. It is absolute, as a script may change the working folder."""
    path = Path(text).absolute()
    if os.path.isdir(path) or text.endswith(os.sep):
        problem = "it is a folder"
    elif not os.path.isdir(path.parent):
        problem = f"there is no folder {path.parent}"
    elif not os.access(path if os.path.exists(path) else path.parent, os.W_OK):
        problem = "permission denied"
    elif len(os.fsencode(path.name)) > os.pathconf(path.parent, "PC_NAME_MAX"):
        problem = "the name is too long"
    else:
        return path
    raise argparse.ArgumentTypeError(f"cannot write {text}: {problem}")


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once the block has ended without an error."""
    try:
        if path.exists() and not path.is_file():  # a pipe or a device, which must not be replaced
            with path.open("wb") as stream:
                yield stream
            return
        target = path.resolve()
        draft = target.with_name(f".tilefuse-{secrets.token_hex(8)}")
        try:
            with draft.open("xb") as file:
                yield file
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InvalidInput(f"cannot write {path}: {error.strerror or error}") from error
