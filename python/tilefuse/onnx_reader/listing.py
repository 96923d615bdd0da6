"""Writes docs/operators.md, the page of supported operators, from the functions that translate them."""

from __future__ import annotations

import collections
import sys

from tilefuse.onnx_reader import reader
from tilefuse.onnx_reader.call import OPERATORS, Operator
from tilefuse.onnx_reader.model_file import OLDEST_OPSET

_OPENING = f"""\
# ONNX operators

`python -m tilefuse.onnx_reader.listing` writes this page. [Networks](networks.md) says how a model is run.

Opsets from {OLDEST_OPSET} to the newest that the installed `onnx` knows are read. A node that depends on no input's \
values may have
any operator, and so {", ".join(reader.READ_AT_LOAD)} are read too. Shapes, axes and pads must be constant,
or follow from [sizes that vary](networks.md#sizes-that-vary)."""


def _conditions(operator: Operator) -> str:
    limited = [
        f"`{name}` is {' or '.join(map(str, values))}." for name, values in operator.attributes.items() if values
    ]
    return " ".join([operator.note, *limited]).strip()


def page() -> str:
    sections: dict[str, dict[str, list[str]]] = collections.defaultdict(lambda: collections.defaultdict(list))
    for name, operator in sorted(OPERATORS.items()):
        sections[sys.modules[operator.translate.__module__].HEADING][_conditions(operator)].append(name)
    lines = [_OPENING]
    for heading, rows in sorted(sections.items()):
        lines += ["", f"## {heading}", "", "| Operators | Conditions |", "|---|---|"]
        lines += [f"| {', '.join(names)} | {conditions} |" for conditions, names in rows.items()]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    sys.stdout.write(page())
