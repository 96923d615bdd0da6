"""The table of programs, the likely cause of their times, and where each of them waits."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from tilefuse import _core
from tilefuse.profiling.timeline import Repeats, Timeline

if TYPE_CHECKING:
    from rich.table import Table

_MOST_ROWS = 40
_MOST_DETAILED_PROGRAMS = 8
_STALLS_PER_PROGRAM = 3
_SMALLEST_STALL_SHARE = 0.02
_WIDTH_IN_A_FILE = 160


def print_profile(timeline: Timeline) -> None:
    from rich.console import Console

    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = _WIDTH_IN_A_FILE
    if not timeline.repeats:
        console.print("No program ran to its end, so there is no modelled time.")
        return
    numbered = list(enumerate(timeline.repeats, 1))
    longest = sorted(numbered, key=lambda entry: -entry[1].cycles)
    console.print(f"Modelled time on a {timeline.board.name}")
    console.print(_programs_table(timeline, sorted(longest[:_MOST_ROWS], key=lambda entry: entry[0])))
    if len(longest) > _MOST_ROWS:
        console.print(f"and {len(longest) - _MOST_ROWS} shorter programs, which --report lists")
    if causes := [
        _cause_lines(number, each.program.cause)
        for number, each in longest[:_MOST_DETAILED_PROGRAMS]
        if each.program.cause.kind
    ]:
        console.print("\nLikely cause", *causes, sep="\n", soft_wrap=True)
    details = _details_table(timeline, longest[:_MOST_DETAILED_PROGRAMS])
    if details.row_count:
        console.print("\nWhere the time goes (modelled, mean over cores)")
        console.print(details)
    if guessed := sorted({name for repeats in timeline.repeats for name in repeats.program.guessed_routines}):
        console.print(f"\nThe cost of these SFPU functions is guessed: {', '.join(guessed)}")
    console.print("\n" + summary(timeline))


def summary(timeline: Timeline) -> str:
    count = sum(repeats.count for repeats in timeline.repeats)
    return (
        f"Modelled in all: {timeline.microseconds:,.1f} us for {count} launch{'' if count == 1 else 'es'}, "
        f"of which {timeline.in_microseconds(timeline.launch_cycles):,.1f} us are launch gaps"
    )


def new_table(text_columns: set[str], *headings: str) -> Table:
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in headings:
        is_text = heading in text_columns
        table.add_column(heading, justify="left" if is_text else "right", overflow="fold", no_wrap=not is_text)
    return table


def _programs_table(timeline: Timeline, rows: list[tuple[int, Repeats]]) -> Table:
    headings = ("#", "program", "runs", "us each", "cores", "DRAM", "NoC", "matrix", "roofline", "limit")
    table = new_table({"program", "limit"}, *headings)
    for number, repeats in rows:
        program = repeats.program
        table.add_row(
            str(number),
            program.name,
            str(repeats.count),
            f"{timeline.in_microseconds(program.cycles):,.2f}",
            str(len(program.cores)),
            _bytes(program.work.dram_read_bytes + program.work.dram_write_bytes),
            _bytes(program.noc_bytes),
            f"{program.matrix_utilisation:.0%}",
            f"{program.roofline.cycles / max(program.cycles, 1):.0%}",
            limit_of(program),
        )
    return table


def _cause_lines(number: int, cause: _core.LikelyCause) -> str:
    where = f"{cause.location.processor} of core {cause.location.core}, {_place(cause.location)}"
    return f"{number:>2}  {cause.message} ({where})\n    try: {cause.advice}"


def _chief_stalls(program: _core.ProgramProfile) -> list[_core.Stall]:
    """A thread that waits for another only echoes that one's delay, so such waits come last. One is always shown."""
    stalls = [stall for stall in program.stalls if stall.cycles >= _SMALLEST_STALL_SHARE * program.cycles]
    echoes = [stall for stall in stalls if stall.waits_for_thread]
    own = [stall for stall in stalls if not stall.waits_for_thread]
    return (own[: _STALLS_PER_PROGRAM - bool(echoes)] + echoes)[:_STALLS_PER_PROGRAM]


def _details_table(timeline: Timeline, rows: list[tuple[int, Repeats]]) -> Table:
    table = new_table({"processor", "what", "where"}, "#", "us", "share", "processor", "what", "where")
    for number, repeats in rows:
        program = repeats.program
        lines = [
            (stall.cycles, stall.location.processor, f"waits for {stall.cause}", _place(stall.location))
            for stall in _chief_stalls(program)
        ]
        lines += [(zone.total_cycles / zone.count, "", "each time in zone", zone.name) for zone in program.zones]
        for index, (cycles, *words) in enumerate(lines):
            share = cycles / max(program.cycles, 1)
            table.add_row(
                "" if index else str(number), f"{timeline.in_microseconds(cycles):,.2f}", f"{share:.0%}", *words
            )
    return table


def limit_of(program: _core.ProgramProfile) -> str:
    return program.limit if program.limit == "latency" else f"{program.limit} {program.limit_utilisation:.0%}"


def _place(location: _core.Location) -> str:
    return os.path.basename(location.file) + (f":{location.line}" if location.line else "")


def _bytes(count: int) -> str:
    for unit, size in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if count >= size:
            return f"{count / size:.1f} {unit}"
    return f"{count} B"
