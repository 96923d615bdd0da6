"""Run a generic_op script, and find its kernels' races and protocol faults.

One run is enough: what is found does not depend on timing, nor on the output being wrong.
"""

import argparse
import sys
from pathlib import Path

from tilefuse.checking import Checking
from tilefuse.cli.script import add_script_arguments, run_script
from tilefuse.cli.status import Status
from tilefuse.session import Session


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--accept", metavar="FILE", type=Path, help="known findings, which then do not set the status")
    add_script_arguments(parser)


def run(arguments: argparse.Namespace, session: Session) -> int:
    session.add(Checking())
    if arguments.accept is not None:
        session.acceptance.read(arguments.accept)
    status = run_script(arguments, session)
    session.collect()
    for place in session.acceptance.unused_entries() if status == Status.FINE else []:
        print(f"tilefuse: note: {place} accepts no finding of this run", file=sys.stderr)
    return status
