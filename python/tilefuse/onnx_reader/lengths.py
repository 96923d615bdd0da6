"""The lengths of axes that are known only at run time.

Such an axis is compiled at its capacity. Its real positions come first, and the rest is padding that may hold anything.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from tilefuse.onnx_reader.call import Dynamic


@dataclass(eq=False)
class Count:
    """An open dimension, or an integer that the model computes."""

    name: str
    value: Dynamic
    #: None until it is the length of an axis, unless the caller has stated it.
    capacity: int | None
    #: As far as it is known, or is checked in each run.
    least: float = -math.inf
    #: For a computed one: the length that an axis gets if nothing says better.
    guess: int | None = None

    @property
    def is_computed(self) -> bool:
        return self.guess is not None


@dataclass(frozen=True)
class Length:
    """`factor * count + offset`, with a positive factor."""

    count: Count
    factor: int = 1
    offset: int = 0

    def __str__(self) -> str:
        return f"{f'{self.factor} * ' * (self.factor != 1)}{self.count.name}{f' {self.offset:+}' * (self.offset != 0)}"

    def at(self, count: int) -> int:
        return self.factor * count + self.offset

    def bounds(self) -> tuple[float, float]:
        """Those that hold in every run which does not fail. A count is checked once it is the length of an axis."""
        most = (
            math.inf if self.count.capacity is None or self.count.least == -math.inf else self.at(self.count.capacity)
        )
        return self.factor * self.count.least + self.offset, most

    def plus(self, amount: int) -> Length:
        return Length(self.count, self.factor, self.offset + amount)

    def times(self, ratio: Fraction | int) -> Length | None:
        """None unless that is a length for every count."""
        factor, offset = self.factor * Fraction(ratio), self.offset * Fraction(ratio)
        is_whole = factor.denominator == offset.denominator == 1
        return Length(self.count, int(factor), int(offset)) if is_whole and factor > 0 else None


Extent: TypeAlias = int | Length


class BetterCapacity(Exception):
    """A guess has met an axis that says better, so the model has to be read again."""

    def __init__(self, name: str, capacity: int) -> None:
        self.name, self.capacity = name, capacity
