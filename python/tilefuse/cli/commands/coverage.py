"""Count the stock kernels of the ttnn wheel that compile against the emulator's headers.

A kernel counts if it compiles and links, and calls nothing that is declared but not emulated. Its arguments and
defines are made up. The sources come from TT_METAL_HOME or from an installed ttnn.
"""

from __future__ import annotations

import argparse
import os
from collections import Counter
from collections.abc import Sequence
from typing import Any

from tilefuse.cli.status import Status
from tilefuse.coverage.catalogue import Catalogue, Kind
from tilefuse.coverage.guess import FILLS
from tilefuse.coverage.survey import Survey, Verdict, rank_missing
from tilefuse.errors import InvalidInput
from tilefuse.session import Session
from tilefuse.upstream import find_upstream_root

_NAMES_SHOWN = 30
_KINDS = {"data-movement": Kind.DATA_MOVEMENT, "compute": Kind.COMPUTE}

_METHOD = f"""\
Every compile-time and named argument is {FILLS[0]}, or else the first of {FILLS[1:]} that compiles, and all buffers
hold bf16 tiles. Only the defines that a kernel cannot compile without are set. A kernel's static_asserts are switched
off if the made-up values fail them. Code that these choices leave out is not seen."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("parts", nargs="*", metavar="PART", help="only kernels whose path holds one of these")
    parser.add_argument("--kind", choices=_KINDS, help="only kernels of this kind")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only every Nth kernel, as a sample")
    parser.add_argument("--list", action="store_true", help="name each kernel that does not count, with the cause")


def run(arguments: argparse.Namespace, session: Session) -> int:
    from rich.console import Console
    from rich.progress import track

    root = find_upstream_root()
    if root is None:
        raise InvalidInput("coverage: there are no stock kernels: set TT_METAL_HOME, or install ttnn")
    if arguments.every < 1:
        raise InvalidInput(f"coverage: --every must be at least 1, not {arguments.every}")
    catalogue = Catalogue(root)
    paths = [path for path in catalogue.kernel_paths() if any(part in path for part in arguments.parts or [""])]
    kernels = [catalogue.kernel(path) for path in paths[:: arguments.every]]
    kernels = [kernel for kernel in kernels if kernel.kind is _KINDS.get(arguments.kind, kernel.kind)]
    if not kernels:
        raise InvalidInput(f"coverage: no kernel under {root} fits the selection")

    counted = [kernel for kernel in kernels if kernel.left_out is None]
    judged = Survey(catalogue, session.board, session.release().version).judge_all(
        counted, arguments.threads or os.cpu_count() or 1
    )
    console = Console(stderr=True)
    shown = track(judged, "Compiling", len(counted), console=console, transient=True, disable=not console.is_terminal)
    verdicts = list(shown)

    left_out = Counter(kernel.left_out for kernel in kernels if kernel.left_out)
    for kind in Kind:
        _print_kind(kind, [verdict for verdict in verdicts if verdict.kernel.kind is kind], arguments.list)
    print("Left out:", ", ".join(f"{count} for {reason}" for reason, count in left_out.most_common()) or "none")
    print(_METHOD)
    session.fields["coverage"] = {
        "kernels": [_describe(verdict) for verdict in verdicts],
        "missing": dict(rank_missing(verdicts)),
        "left_out": {kernel.path: kernel.left_out for kernel in kernels if kernel.left_out},
    }
    return Status.FINE


def _print_kind(kind: Kind, verdicts: Sequence[Verdict], name_each: bool) -> None:
    if not verdicts:
        return
    working = [verdict for verdict in verdicts if verdict.works]
    failing = [verdict for verdict in verdicts if not verdict.works]
    lacking = sum(bool(verdict.missing) for verdict in failing)
    unchecked = sum(verdict.guess.unchecked for verdict in working)
    print(f"{kind.value}: {len(working)} of {len(verdicts)} kernels work ({len(working) / len(verdicts):.1%})")
    print(f"  {unchecked} of them with their static_asserts off")
    print(f"  {lacking} need a missing name, and {len(failing) - lacking} compile with none of the made-up arguments")
    for name, count in rank_missing(verdicts)[:_NAMES_SHOWN]:
        print(f"  {count:5}  {name}")
    for verdict in failing if name_each else ():
        print(f"  {verdict.kernel.path}: {', '.join(verdict.missing) or verdict.error}")
    print()


def _describe(verdict: Verdict) -> dict[str, Any]:
    return {
        "path": verdict.kernel.path,
        "kind": verdict.kernel.kind.value,
        "works": verdict.works,
        "missing": list(verdict.missing),
        "error": verdict.error,
        "argument_value": verdict.guess.fill,
        "defines": dict(verdict.guess.defines),
        "static_asserts_off": verdict.guess.unchecked,
    }
