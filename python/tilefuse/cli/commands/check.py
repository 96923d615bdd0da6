"""Run a generic_op script, and find its kernels' races and protocol faults.

One run is enough: what is found does not depend on timing, nor on the output being wrong.
"""

import argparse

from tilefuse.checking import Checking
from tilefuse.cli.script import add_script_arguments, run_script
from tilefuse.session import Session


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_script_arguments(parser)


def run(arguments: argparse.Namespace, session: Session) -> int:
    session.add(Checking())
    return run_script(arguments, session)
