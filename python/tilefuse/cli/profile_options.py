"""What the commands that report modelled time share."""

from __future__ import annotations

import argparse
import contextlib
from collections.abc import Iterator

from tilefuse.errors import KernelFault
from tilefuse.files import output_path
from tilefuse.profiling import Profiling, Timeline, print_profile
from tilefuse.session import Session


def add_picture_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--trace", metavar="F.json", type=output_path, help="a modelled timeline for ui.perfetto.dev")
    parser.add_argument("--heat-map", metavar="F.png", type=output_path, help="modelled load on cores and links")


@contextlib.contextmanager
def profiled(arguments: argparse.Namespace, session: Session) -> Iterator[None]:
    """Times the emulators that the block opens. What ran before a kernel fault is still shown."""
    profiling = Profiling(session.board, for_trace=arguments.trace is not None)
    session.add(profiling)
    try:
        yield
    except KernelFault:
        _show(profiling.timeline, arguments, session)
        raise
    _show(profiling.timeline, arguments, session)


def _show(timeline: Timeline, arguments: argparse.Namespace, session: Session) -> None:
    session.fields["modelled_seconds"] = timeline.microseconds / 1e6
    print_profile(timeline)
    if stock := dict.fromkeys(each["stands_in_for"] for each in session.programs if "stands_in_for" in each):
        print(f"Stock operations ran on tilefuse's own kernels, so their times are not upstream's: {', '.join(stock)}")
    if arguments.trace:
        timeline.write_trace(arguments.trace)
    if arguments.heat_map:
        from tilefuse.profiling.heat_map import write_heat_map

        write_heat_map(timeline, arguments.heat_map)
