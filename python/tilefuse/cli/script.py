"""Runs a user's script as `python SCRIPT` would, with the stand-in as its `ttnn`."""

from __future__ import annotations

import argparse
import os
import runpy
import sys
import traceback
from pathlib import Path
from typing import Any

from tilefuse.cli.status import Status
from tilefuse.errors import InvalidInput, KernelFault


class _SplitScript(argparse.Action):
    """The script and its arguments are parsed as one, so that they reach it exactly as they were typed."""

    def __call__(
        self, parser: argparse.ArgumentParser, namespace: argparse.Namespace, values: Any, option: str | None = None
    ) -> None:
        words = values[1:] if values[:1] == ["--"] else values
        if not words:
            parser.error("a script is required: SCRIPT.py [args]")
        namespace.script, namespace.script_arguments = Path(words[0]), words[1:]


def add_script_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [options] SCRIPT.py [args]"
    parser.add_argument(
        "script", metavar="SCRIPT.py [args]", nargs=argparse.REMAINDER, action=_SplitScript, help="what to run"
    )


def run_script(arguments: argparse.Namespace) -> Status:
    """A KernelFault that the script lets through is raised again, once the script's own frames are printed."""
    from tilefuse.standin import imported_as_ttnn

    path = os.path.abspath(arguments.script)
    try:
        with open(path, "rb"):
            pass
    except OSError as error:
        raise InvalidInput(f"cannot read the script {arguments.script}: {error.strerror}") from error

    saved = sys.argv, sys.path
    sys.argv, sys.path = [path, *arguments.script_arguments], [os.path.dirname(os.path.realpath(path)), *sys.path]
    try:
        with imported_as_ttnn():
            runpy.run_path(path, run_name="__main__")
    except SystemExit as request:
        if not isinstance(request.code, int | None):
            print(request.code, file=sys.stderr)
        return Status.SCRIPT_FAILED if request.code else Status.FINE
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        _print_traceback(error, path)
        if isinstance(error, KernelFault):
            raise
        return Status.SCRIPT_FAILED
    finally:
        sys.argv, sys.path = saved
        sys.stdout.flush()
    return Status.FINE


def _print_traceback(error: BaseException, script: str) -> None:
    sys.stdout.flush()
    frames = error.__traceback__
    while frames is not None and frames.tb_frame.f_code.co_filename != script:
        frames = frames.tb_next
    if isinstance(error, KernelFault):  # its finding is printed with the others
        print("A kernel fault ended the script (most recent call last):", file=sys.stderr)
        traceback.print_tb(frames)
        print(file=sys.stderr)
    else:
        traceback.print_exception(type(error), error, frames)
