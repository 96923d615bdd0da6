"""Cores and sets of them, and ttnn's ways of spreading work over a grid."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from tilefuse import _core
from tilefuse.errors import InvalidInput
from tilefuse.ttnn._missing import PartlyEmulated


class CoreCoord(PartlyEmulated):
    """A position, or the size of a grid. A pair `(x, y)` serves wherever one is expected."""

    __slots__ = ("_pair",)
    _pair: tuple[int, int]

    def __init__(self, *position: Any) -> None:
        if len(position) == 1:
            position = position[0]._pair if isinstance(position[0], CoreCoord) else tuple(position[0])
        if len(position) != 2 or not all(0 <= operator.index(value) < 2**32 for value in position):
            raise TypeError(f"a CoreCoord takes x and y, neither negative, not {position}")
        self._pair = (int(position[0]), int(position[1]))

    @property
    def x(self) -> int:
        return self._pair[0]

    @property
    def y(self) -> int:
        return self._pair[1]

    def __eq__(self, other: object) -> bool:
        return self._pair == (other._pair if isinstance(other, CoreCoord) else other)

    def __hash__(self) -> int:
        return hash(self._pair)

    def __repr__(self) -> str:
        return f"{self.x}-{self.y}"


Position = CoreCoord | tuple[int, int]


@dataclass(frozen=True, kw_only=True)
class CoreGrid:
    x: int
    y: int

    @property
    def num_cores(self) -> int:
        return self.x * self.y

    def __repr__(self) -> str:
        return f"ttnn.CoreGrid(x={self.x}, y={self.y})"


@dataclass(unsafe_hash=True)
class CoreRange(PartlyEmulated):
    """A rectangle of cores, both corners included."""

    start: CoreCoord
    end: CoreCoord

    def __init__(self, start: Position, end: Position) -> None:
        self.start, self.end = CoreCoord(start), CoreCoord(end)
        if self.end.x < self.start.x or self.end.y < self.start.y:
            raise InvalidInput(f"CoreRange: the end {self.end} lies before the start {self.start}")

    def grid_size(self) -> CoreCoord:
        return CoreCoord(self.end.x - self.start.x + 1, self.end.y - self.start.y + 1)

    def contains(self, core: Position | CoreRange | CoreRangeSet) -> bool:
        if isinstance(core, CoreRangeSet):
            return all(map(self.contains, core.ranges()))
        if isinstance(core, CoreRange):
            return self.contains(core.start) and self.contains(core.end)
        core = CoreCoord(core)
        return self.start.x <= core.x <= self.end.x and self.start.y <= core.y <= self.end.y

    def __repr__(self) -> str:
        return f"[{self.start} - {self.end}]"


@dataclass(unsafe_hash=True)
class CoreRangeSet(PartlyEmulated):
    """Disjoint rectangles of cores. Their order is that in which shards are placed."""

    _ranges: tuple[CoreRange, ...]

    def __init__(self, core_ranges: Iterable[CoreRange]) -> None:
        ranges = list(core_ranges)
        if not all(isinstance(core_range, CoreRange) for core_range in ranges):
            raise TypeError(f"a CoreRangeSet takes a list or set of CoreRange, not {core_ranges!r}")
        if isinstance(core_ranges, set | frozenset):
            ranges.sort(key=lambda core_range: (core_range.start.x, core_range.start.y))
        for first, second in itertools.combinations(ranges, 2):
            if _overlap(first, second):
                raise InvalidInput(f"CoreRangeSet: the ranges {first} and {second} overlap")
        self._ranges = tuple(ranges)

    def ranges(self) -> list[CoreRange]:
        return list(self._ranges)

    def size(self) -> int:
        """The number of rectangles."""
        return len(self._ranges)

    def empty(self) -> bool:
        return not self._ranges

    def num_cores(self) -> int:
        return sum(size.x * size.y for size in map(CoreRange.grid_size, self._ranges))

    def bounding_box(self) -> CoreRange:
        if self.empty():
            raise InvalidInput("bounding_box: the CoreRangeSet is empty")
        xs = [corner.x for core_range in self._ranges for corner in (core_range.start, core_range.end)]
        ys = [corner.y for core_range in self._ranges for corner in (core_range.start, core_range.end)]
        return CoreRange((min(xs), min(ys)), (max(xs), max(ys)))

    def contains(self, core: Position | CoreRange | CoreRangeSet) -> bool:
        if isinstance(core, CoreRange | CoreRangeSet):
            return all(map(self.contains, corerange_to_cores(as_range_set(core))))
        return any(core_range.contains(core) for core_range in self._ranges)

    def merge(self, other: CoreRangeSet) -> CoreRangeSet:
        return _covering({*corerange_to_cores(self), *corerange_to_cores(as_range_set(other))})

    def subtract(self, other: CoreRangeSet, /) -> CoreRangeSet:
        pieces = _covering(set(corerange_to_cores(self))).ranges()
        for hole in _covering(set(corerange_to_cores(as_range_set(other)))).ranges():
            pieces = [rest for piece in pieces for rest in _around(piece, hole)]
        return CoreRangeSet(pieces)

    def __repr__(self) -> str:
        return "{" + ", ".join(map(repr, self._ranges)) + "}"


def as_range_set(cores: CoreRange | CoreRangeSet) -> CoreRangeSet:
    return CoreRangeSet([cores]) if isinstance(cores, CoreRange) else cores


def core_coord(core: Any) -> _core.CoreCoord:
    return _core.CoreCoord(core.x, core.y)


def core_ranges(cores: Any) -> list[_core.CoreRange]:
    """A CoreRangeSet of either ttnn, for the C++ API."""
    if type(cores).__name__ != "CoreRangeSet":
        raise TypeError(f"expected a ttnn.CoreRangeSet, not {type(cores).__name__}")
    return [_core.CoreRange(core_coord(each.start), core_coord(each.end)) for each in cores.ranges()]


def range_set_from_core(ranges: Iterable[_core.CoreRange]) -> CoreRangeSet:
    return CoreRangeSet([CoreRange((each.start.x, each.start.y), (each.end.x, each.end.y)) for each in ranges])


def _overlap(first: CoreRange, second: CoreRange) -> bool:
    corner = (max(first.start.x, second.start.x), max(first.start.y, second.start.y))
    return first.contains(corner) and second.contains(corner)


def _around(piece: CoreRange, hole: CoreRange) -> list[CoreRange]:
    """What is left of a rectangle, in ttnn's order: the whole columns to the left and right, then above and below."""
    if not _overlap(piece, hole):
        return [piece]
    start, end = piece.start, piece.end
    left, right = max(start.x, hole.start.x), min(end.x, hole.end.x)
    corners = [
        (start.x, start.y, left - 1, end.y),
        (right + 1, start.y, end.x, end.y),
        (left, start.y, right, hole.start.y - 1),
        (left, hole.end.y + 1, right, end.y),
    ]
    return [CoreRange((x0, y0), (x1, y1)) for x0, y0, x1, y1 in corners if x0 <= x1 and y0 <= y1]


def _rectangles(cores: Sequence[CoreCoord], row_wise: bool) -> list[CoreRange]:
    """Cores that are listed line by line, as runs of neighbours; equal runs of neighbouring lines are joined."""
    runs: list[tuple[int, int, int]] = []  # line, first, last
    for line, place in ((core.y, core.x) if row_wise else (core.x, core.y) for core in cores):
        if runs and (runs[-1][0], runs[-1][2]) == (line, place - 1):
            runs[-1] = (line, runs[-1][1], place)
        else:
            runs.append((line, place, place))

    first_lines: dict[tuple[int, int, int], int] = {}  # by the last run of each rectangle
    for line, first, last in runs:
        first_lines[line, first, last] = first_lines.pop((line - 1, first, last), line)
    order = 1 if row_wise else -1
    return [
        CoreRange(CoreCoord((first, first_line)[::order]), CoreCoord((last, last_line)[::order]))
        for (last_line, first, last), first_line in first_lines.items()
    ]


def _covering(cores: set[CoreCoord]) -> CoreRangeSet:
    return CoreRangeSet(set(_rectangles(sorted(cores, key=lambda core: (core.y, core.x)), row_wise=True)))


def _whole_grid(size: Position | CoreGrid) -> CoreRangeSet:
    size = size if isinstance(size, CoreGrid) else CoreCoord(size)
    return CoreRangeSet([CoreRange((0, 0), (size.x - 1, size.y - 1))])


def _larger_board(cores: CoreRangeSet, count: int) -> str:
    """Advice for a script that wants more cores than the whole grid of some board."""
    sizes = {board.grid.x * board.grid.y: board.grid for board in _core.boards()}
    grid = next((grid for size, grid in sizes.items() if size >= count), None)
    if grid is None or cores.num_cores() not in sizes:
        return ""
    return _core.suggest_board(_core.CoreCoord(grid.x - 1, grid.y - 1))


def _run_of_cores(cores: CoreRangeSet, first: int, count: int, row_wise: bool) -> CoreRangeSet:
    run = corerange_to_cores(cores, row_wise=row_wise)[first : first + count]
    if len(run) < count:
        problem = f"{count} cores were asked for, and {cores} has {len(run)} to give"
        raise InvalidInput("; ".join(filter(None, (problem, _larger_board(cores, first + count)))))
    pieces = ([core for core in run if core_range.contains(core)] for core_range in cores.ranges())
    return CoreRangeSet([rectangle for piece in pieces for rectangle in _rectangles(piece, row_wise)])


def corerange_to_cores(
    core_range_set: CoreRangeSet, max_cores: int | None = None, row_wise: bool = False
) -> list[CoreCoord]:
    cores: list[CoreCoord] = []
    for core_range in core_range_set.ranges():
        xs, ys = range(core_range.start.x, core_range.end.x + 1), range(core_range.start.y, core_range.end.y + 1)
        cores += [CoreCoord(x, y) for y in ys for x in xs] if row_wise else [CoreCoord(x, y) for x in xs for y in ys]
    return cores[:max_cores]


def grid_to_cores(*arguments: Any, **keywords: Any) -> list[CoreCoord]:
    """`(num_cores, grid_size_x, grid_size_y, row_wise=False)` or `(start, end, row_wise=False)`."""

    def first(num_cores: int, grid_size_x: int, grid_size_y: int, row_wise: bool = False) -> list[CoreCoord]:
        cores = num_cores_to_corerangeset(num_cores, (grid_size_x, grid_size_y), row_wise)
        return corerange_to_cores(cores, row_wise=row_wise)

    def between(start: Position, end: Position, row_wise: bool = False) -> list[CoreCoord]:
        return corerange_to_cores(CoreRangeSet([CoreRange(start, end)]), row_wise=row_wise)

    by_corners = isinstance(arguments[0], CoreCoord | tuple) if arguments else "start" in keywords
    return between(*arguments, **keywords) if by_corners else first(*arguments, **keywords)


def num_cores_to_corerangeset(target_num_cores: int, grid_size: Position, row_wise: bool = False) -> CoreRangeSet:
    return _run_of_cores(_whole_grid(grid_size), 0, target_num_cores, row_wise)


def num_cores_to_corerangeset_in_subcoregrids(
    start_core: Position, target_num_cores: int, sub_core_grids: CoreRangeSet, row_wise: bool = False
) -> CoreRangeSet:
    if not sub_core_grids.contains(start_core):
        raise InvalidInput(f"the start core {start_core} is not in {sub_core_grids}")
    first = corerange_to_cores(sub_core_grids, row_wise=row_wise).index(CoreCoord(start_core))
    return _run_of_cores(sub_core_grids, first, target_num_cores, row_wise)


def split_work_to_cores(
    grid_size: Position | CoreRangeSet | None = None,
    units_to_divide: int = 0,
    row_wise: bool = False,
    *,
    core_grid: CoreRangeSet | None = None,
) -> tuple[int, CoreRangeSet, CoreRangeSet, CoreRangeSet, int, int]:
    """The number of cores used, all of them, those with more work, the others, and the units on a core of each."""
    grid = core_grid if grid_size is None else grid_size
    if grid is None:
        raise TypeError("split_work_to_cores needs grid_size or core_grid")
    cores = grid if isinstance(grid, CoreRangeSet) else _whole_grid(grid)
    none = CoreRangeSet([])
    count = min(units_to_divide, cores.num_cores())
    if count == 0:
        return 0, none, none, none, 0, 0
    used = _run_of_cores(cores, 0, count, row_wise)
    units, busier = divmod(units_to_divide, count)
    if busier == 0:
        return count, used, used, none, units, 0
    groups = _run_of_cores(cores, 0, busier, row_wise), _run_of_cores(cores, busier, count - busier, row_wise)
    return count, used, *groups, units + 1, units
