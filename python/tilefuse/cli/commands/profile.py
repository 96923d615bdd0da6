"""Run a generic_op script, and model each program's time on a card.

Prints what bounds each program and where its kernels wait. The times come from a model, not from a card.
"""

import argparse

from tilefuse.cli.profile_options import add_picture_arguments, profiled
from tilefuse.cli.script import add_script_arguments, run_script
from tilefuse.profiling.host_clock import HostClock
from tilefuse.session import Session
from tilefuse.text import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_picture_arguments(parser)
    parser.add_argument(
        "--skip-arithmetic", action="store_true", help="compute no tiles: the same times sooner, but no results"
    )
    add_script_arguments(parser)


def run(arguments: argparse.Namespace, session: Session) -> int:
    session.emulator_options["skip_tile_arithmetic"] = arguments.skip_arithmetic
    clock = HostClock()
    session.add(clock)
    with profiled(arguments, session):
        status = run_script(arguments, session)
    if clock.place is not None and session.programs:
        print(
            f"\nNote: {printable(clock.place)} reads the host's clock around launches. That is the emulator's"
            " time on this host, and says nothing about a card.\nModelled times are in the table above, and a script"
            " gets them from ttnn.ReadDeviceProfiler and ttnn.get_latest_programs_perf_data."
        )
    return status
