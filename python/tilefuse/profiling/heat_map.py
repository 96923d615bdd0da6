"""A picture of the chip: how busy each core, DRAM bank and link is."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from tilefuse import _core
from tilefuse.files import replacing
from tilefuse.profiling.table import limit_of
from tilefuse.profiling.timeline import Timeline

_MOST_PROGRAMS = 4
_DRAM_PORTS = 3

# Pixels.
_PITCH = 44
_TILE = 26
_LINK = 7
_MARGIN = 30
_HEADING = 52
_LEGEND = 56
_PANEL_WIDTH = _core.TORUS.x * _PITCH
_PANEL_HEIGHT = _core.TORUS.y * _PITCH

_INK = "#222222"
_UNUSED = "#e4e4e4"
#: Pale yellow through red to near black, so that it also reads in grey.
_SCALE = np.array([(255, 247, 200), (254, 196, 79), (236, 112, 20), (178, 24, 43), (60, 0, 50)])
_UNIT_LETTERS = {"RISC-V issue": "R", "unpacker": "U", "matrix unit": "M", "SFPU": "S", "packer": "P"}


def write_heat_map(timeline: Timeline, path: Path) -> None:
    """Shows the programs that take the most time, each with NoC 0 on the left and NoC 1 on the right."""
    shown = sorted(timeline.repeats, key=lambda repeats: -repeats.cycles)[:_MOST_PROGRAMS]
    row_height = _HEADING + _PANEL_HEIGHT + _MARGIN
    picture = Image.new("RGB", (2 * _PANEL_WIDTH + 3 * _MARGIN, _LEGEND + len(shown) * row_height), "white")
    draw = ImageDraw.Draw(picture)
    _draw_legend(draw)
    for row, repeats in enumerate(shown):
        program, top = repeats.program, _LEGEND + row * row_height
        time = f"{timeline.in_microseconds(program.cycles):,.1f} us modelled on a {timeline.board.name}"
        _text(draw, (_MARGIN, top + 10), f"{time}, limit {limit_of(program)}: {' '.join(program.name.split())}", 18)
        for noc, directions in enumerate(("right, then down", "up, then left")):
            left = _MARGIN + noc * (_PANEL_WIDTH + _MARGIN)
            _text(draw, (left, top + 38), f"NoC {noc}: {directions}", 14)
            _Panel(draw, left, top + _HEADING, program).draw(noc)
    with replacing(path) as file:
        picture.save(file, "PNG")


class _Panel:
    def __init__(self, draw: ImageDraw.ImageDraw, left: int, top: int, program: _core.ProgramProfile) -> None:
        self._draw, self._left, self._top, self._program = draw, left, top, program

    def draw(self, noc: int) -> None:
        for link in self._program.links:
            if link.noc == noc:
                self._link(link, step=1 if noc == 0 else -1)
        for x in range(_core.TORUS.x):
            for y in range(_core.TORUS.y):
                self._draw.rectangle(self._square(x, y, _LINK + 3), _UNUSED)
        for bank, busy_cycles in enumerate(self._program.dram_busy_cycles):
            for port in range(_DRAM_PORTS):
                self._tile(_core.dram_position(bank, port), busy_cycles, f"D{bank}", radius=_TILE // 2)
        for core in self._program.cores:
            unit, busy_cycles = max(core.busy_cycles.items(), key=lambda item: item[1])
            self._tile(core.position, busy_cycles, _UNIT_LETTERS[unit], radius=2)

    def _share(self, cycles: int) -> float:
        return cycles / max(self._program.cycles, 1)

    def _centre(self, x: float, y: float) -> tuple[float, float]:
        return self._left + (x + 0.5) * _PITCH, self._top + (y + 0.5) * _PITCH

    def _square(self, x: int, y: int, side: int) -> tuple[float, float, float, float]:
        middle_x, middle_y = self._centre(x, y)
        return middle_x - side / 2, middle_y - side / 2, middle_x + side / 2, middle_y + side / 2

    def _tile(self, position: _core.CoreCoord, busy_cycles: int, label: str, radius: int) -> None:
        share = self._share(busy_cycles)
        self._draw.rounded_rectangle(self._square(position.x, position.y, _TILE), radius, _colour(share), "#888888")
        _text(self._draw, self._centre(position.x, position.y), label, 12, "white" if share > 0.5 else _INK, "mm")

    def _link(self, link: _core.LinkProfile, step: int) -> None:
        """In two halves, which lie at opposite edges where the link wraps."""
        half_x, half_y = (step / 2, 0.0) if link.start.y == link.end.y else (0.0, step / 2)
        for end, sign in ((link.start, 1), (link.end, -1)):
            half = [self._centre(end.x, end.y), self._centre(end.x + sign * half_x, end.y + sign * half_y)]
            self._draw.line(half, _colour(self._share(link.busy_cycles)), _LINK)


def _draw_legend(draw: ImageDraw.ImageDraw) -> None:
    left, width, middle = _MARGIN + 50, 200, _LEGEND // 2
    _text(draw, (_MARGIN, middle), "idle", 14)
    for step in range(width):
        draw.line([(left + step, middle - 8), (left + step, middle + 8)], _colour(step / width))
    units = ", ".join(f"{letter} {unit}" for unit, letter in _UNIT_LETTERS.items())
    _text(
        draw,
        (left + width + 12, middle),
        f"always busy.    A core shows its busiest part: {units}.    D is a DRAM bank.",
        14,
    )


def _colour(share: float) -> tuple[int, ...]:
    return tuple(round(np.interp(share, np.linspace(0, 1, len(_SCALE)), channel)) for channel in _SCALE.T)


def _text(
    draw: ImageDraw.ImageDraw, at: tuple[float, float], text: str, size: int, colour: str = _INK, anchor: str = "lm"
) -> None:
    draw.text(at, text, colour, ImageFont.load_default(size), anchor)
