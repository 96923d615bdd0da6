"""Runs a user's script as `python SCRIPT` would, with the stand-in as its `ttnn`."""

from __future__ import annotations

import argparse
import os
import runpy
import sys
import traceback

from tilefuse.cli.status import Status
from tilefuse.errors import InvalidInput, KernelFault


def add_script_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("script", metavar="SCRIPT.py [args]", nargs=argparse.REMAINDER, help="options come before it")


def run_script(arguments: argparse.Namespace) -> Status:
    """A KernelFault that the script lets through is raised again, once the script's own frames are printed."""
    from tilefuse.standin import imported_as_ttnn

    argv = arguments.script[1:] if arguments.script[:1] == ["--"] else arguments.script
    if not argv:
        raise InvalidInput("a script is required: SCRIPT.py [args]")
    path = os.path.abspath(argv[0])
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        raise InvalidInput(
            f"cannot read the script {argv[0]}: {'not a file' if os.path.exists(path) else 'no such file'}"
        )

    saved = sys.argv, sys.path
    sys.argv, sys.path = list(argv), [os.path.dirname(os.path.realpath(path)), *sys.path]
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
