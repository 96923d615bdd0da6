"""Run a generic_op script, and model each program's time on a card.

Prints what bounds each program and where its kernels wait. The times come from a model, not from a card.
"""

import argparse

from tilefuse.cli.profile_options import add_picture_arguments, profiled
from tilefuse.cli.script import add_script_arguments, run_script
from tilefuse.session import Session


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_picture_arguments(parser)
    parser.add_argument(
        "--skip-arithmetic", action="store_true", help="compute no tiles: the same times sooner, but no results"
    )
    add_script_arguments(parser)


def run(arguments: argparse.Namespace, session: Session) -> int:
    session.emulator_options["skip_tile_arithmetic"] = arguments.skip_arithmetic
    with profiled(arguments, session):
        return run_script(arguments, session)
