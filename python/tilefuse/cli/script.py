"""Runs a user's script as `python SCRIPT` would, with the stand-in as its `ttnn`."""

from __future__ import annotations

import argparse
import contextlib
import multiprocessing.util
import os
import sys
import threading
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from tilefuse.cli.status import Status
from tilefuse.compile_commands import CompileCommands
from tilefuse.errors import InvalidInput, KernelFault, TooLongToProfile
from tilefuse.files import output_path
from tilefuse.session import Session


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
        "--compile-commands", metavar="F.json", type=output_path, help="how the kernels compile, for an editor"
    )
    parser.add_argument(
        "script", metavar="SCRIPT.py [args]", nargs=argparse.REMAINDER, action=_SplitScript, help="what to run"
    )


def run_script(arguments: argparse.Namespace, session: Session) -> Status:
    """A KernelFault that the script lets through is raised again, once the script's own frames are printed."""
    from tilefuse.standin import imported_as_ttnn

    path, process = os.path.abspath(arguments.script), os.getpid()
    try:
        source = Path(path).read_bytes()
    except OSError as error:
        raise InvalidInput(f"cannot read the script {arguments.script}: {error.strerror}") from error

    commands = CompileCommands()
    if arguments.compile_commands:
        session.add(commands)
    with session.shared(), imported_as_ttnn(), _as_main(path, arguments.script_arguments) as module:
        others = _workers()
        ending: BaseException = SystemExit()
        try:
            exec(compile(source, path, "exec", dont_inherit=True), vars(module))
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            ending = error
        status = _explain(ending, path)
        if _workers() - others:
            # What Python does at exit, but in time for the report. Only these also shut down executors and managers.
            threading._shutdown()  # type: ignore[attr-defined]
            multiprocessing.util._exit_function()  # type: ignore[attr-defined]
    if os.getpid() != process:  # the script forked, and the report is its parent's to write
        raise ending if isinstance(ending, SystemExit) and isinstance(ending.code, int) else SystemExit(status)
    if arguments.compile_commands:
        commands.write(arguments.compile_commands)
    if isinstance(ending, KernelFault):
        raise ending
    return status


@contextlib.contextmanager
def _as_main(path: str, arguments: list[str]) -> Iterator[ModuleType]:
    module = ModuleType("__main__")
    module.__file__ = path
    saved = sys.argv, sys.path, sys.modules["__main__"]
    sys.argv, sys.path = [path, *arguments], [os.path.dirname(os.path.realpath(path)), *sys.path]
    sys.modules["__main__"] = module
    try:
        yield module
    finally:
        sys.argv, sys.path, sys.modules["__main__"] = saved
        sys.stdout.flush()


def _workers() -> set[object]:
    """The threads and processes that Python would wait for."""
    threads = {thread for thread in threading.enumerate() if not thread.daemon}
    return {*threads, *(process for process in multiprocessing.active_children() if not process.daemon)}


def _explain(ending: BaseException, script: str) -> Status:
    if isinstance(ending, SystemExit):
        if not isinstance(ending.code, int | None):
            print(ending.code, file=sys.stderr)
        return Status.SCRIPT_FAILED if ending.code else Status.FINE
    if not isinstance(ending, TooLongToProfile):
        _print_traceback(ending, script)
    return Status.SCRIPT_FAILED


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
