"""Every case, by name."""

from __future__ import annotations

from collections.abc import Callable

from tilefuse import ttnn
from tilefuse.bench import attention_cases, encoders, linear_cases, planner
from tilefuse.bench.cases import Workload

WORKLOADS: dict[str, Callable[[ttnn.MeshDevice], Workload]] = {
    "moge2": encoders.moge2,
    "frnet": linear_cases.frnet,
    "planner": planner.planner,
    "meteor": linear_cases.meteor,
    "vit12": encoders.vit12,
}

COMPARISONS = [*attention_cases.COMPARISONS, *linear_cases.COMPARISONS]
