"""Run a generic_op script on the emulator.

`import ttnn` gives the stand-in. Deadlocks, bad addresses and bad descriptors are always reported.
"""

import argparse

from tilefuse.cli.script import add_script_arguments, run_script
from tilefuse.session import Session


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_script_arguments(parser)


def run(arguments: argparse.Namespace, session: Session) -> int:
    return run_script(arguments, session)
