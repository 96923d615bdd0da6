"""Lists of integers as tables of 32 columns, in which they fill their tiles.

A list, or a column of coordinates, takes a tile for every 32 integers. So the arithmetic that has made a list of
indices is done again on tables, from where it starts. The graph then drops what nothing else needs.
"""

from __future__ import annotations

import math

import numpy as np

from tilefuse.onnx_reader.call import Call, Dynamic, Operand, Recipe

_COLUMNS = 32
#: Shorter lists take at most a tile of each core anyway.
LEAST_LENGTH = 1024

_MOST_DEPTH = 64
_ELEMENTWISE = {"add", "sub", "mul", "quotient", "neg", "abs", "floor", "clamp", "minimum", "maximum", "where"}
_ELEMENTWISE |= {"eq", "lt", "le", "gt", "ge", "logical_not"}


class Tables:
    """Of lists of one length. What follows a list's end in its table is of no meaning."""

    def __init__(self, call: Call, length: int) -> None:
        self._call, self._length = call, length
        self.shape = (math.ceil(length / _COLUMNS), _COLUMNS)
        self._made: dict[tuple[int, int], tuple[Operand, Operand]] = {}

    def of(self, x: Operand, column: int = 0, depth: int = 0) -> Operand:
        """One column of x, seen as a matrix with a row for each element of the list."""
        if (id(x), column) not in self._made:
            recipe = x.recipe if isinstance(x, Dynamic) and depth < _MOST_DEPTH else None
            table = self._again(recipe, x, column, depth + 1) if recipe else None
            self._made[id(x), column] = x, self._rearranged(x, column) if table is None else table
        return self._made[id(x), column][1]

    def as_list(self, table: Operand) -> Operand:
        flat = self._call.reshape(table, [-1])
        return self._call.op("pad", flat, pad=[0, self._length - flat.shape[0]])

    def _rearranged(self, x: Operand, column: int) -> Operand:
        call, spare = self._call, math.prod(self.shape) - self._length
        matrix = call.reshape(x, [self._length, -1])
        if isinstance(matrix, np.ndarray):
            return np.pad(matrix[:, column], (0, spare)).reshape(self.shape)
        flat = call.reshape(call.op("index_select", matrix, dim=1, index=[column]), [-1])
        return call.reshape(call.op("pad", flat, pad=[0, spare]) if spare else flat, self.shape)

    def _again(self, recipe: Recipe, x: Operand, column: int, depth: int) -> Operand | None:
        """What has made x, on tables. None if that does not work column by column."""
        call, name, operands = recipe.call, recipe.name, recipe.operands
        size, width = math.prod(x.shape), math.prod(x.shape) // self._length
        tensors = [each for each in operands if isinstance(each, Dynamic | np.ndarray)]
        if name in _ELEMENTWISE and all(math.prod(each.shape) in (1, size) for each in tensors):
            tables = [
                (self.of(each, column, depth) if math.prod(each.shape) > 1 else call.reshape(each, ()))
                if isinstance(each, Dynamic | np.ndarray)
                else each
                for each in operands
            ]
            return call.op(name, *tables, **recipe.options)
        source = None
        if name in ("reshape", "expand") and math.prod(tensors[0].shape) == size:
            source = tensors[0], column
        elif name in ("index_select", "cat") and recipe.options["dim"] % x.ndim == x.ndim - 1 and x.shape[-1] == width:
            columns = [(part, at) for part in tensors for at in range(part.shape[-1])]
            source = columns[column if name == "cat" else recipe.options["index"][column]]
        # The reshape keeps the node's name in the graph.
        return source and call.reshape(self.of(*source, depth), self.shape)
