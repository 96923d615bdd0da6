"""Every case, by name."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from tilefuse import ttnn
from tilefuse.bench import attention_cases, encoders, linear_cases, planner
from tilefuse.bench.cases import Comparison, Workload

WORKLOADS: dict[str, Callable[[ttnn.MeshDevice], Workload]] = {
    "moge2": encoders.moge2,
    "frnet": linear_cases.frnet,
    "planner": planner.planner,
    "meteor": linear_cases.meteor,
    "vit12": encoders.vit12,
}

#: Each with the board that its baseline needs, if any.
COMPARISONS: list[tuple[Callable[[ttnn.MeshDevice, Path], Comparison], str | None]] = [
    *attention_cases.COMPARISONS,
    *linear_cases.COMPARISONS,
]
