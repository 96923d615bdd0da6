"""The calls that mutants are tried on. Each takes seeded inputs, and returns tensors."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from tilefuse.baselines.ports import add_layernorm, attention, heads, ingest, split_linear
from tilefuse.conformance.cases import CASES
from tilefuse.conformance.inputs import BF16, FP32, Inputs

Workload = Callable[[Inputs], Any]

# A core must get several units of work, or it never reuses a buffer and most waits guard nothing.
BOARD_ROWS = 120 * 32


def our_workloads() -> dict[str, Workload]:
    return {name: case.run for name, case in CASES.items() if not case.is_large and "encoder" not in name}


def port_workloads(ports: Path, kernel_lib_root: Path) -> dict[str, Workload]:
    def split_and_merge(inputs: Inputs) -> Any:
        parts = heads.split_heads(ports, inputs.gaussian([1, BOARD_ROWS, 3 * 2 * 64]))
        return *parts, heads.merge_heads(ports, parts[0])

    def add_and_normalise(inputs: Inputs) -> Any:
        x, residual = (inputs.gaussian([1, 64, 1024]) for _ in range(2))
        weight, bias = (inputs.gaussian([1, 1024]) for _ in range(2))
        return add_layernorm.add_layernorm(ports, x, residual, weight, bias, block_tiles=2)

    def split(inputs: Inputs) -> Any:
        parts = [inputs.gaussian([BOARD_ROWS, 256], FP32), inputs.gaussian([BOARD_ROWS, 256], BF16)]
        return split_linear.split_operand(ports, parts)

    def attend(inputs: Inputs, **options: Any) -> Any:
        q, k, v = (inputs.gaussian([1, 1, length, 32], FP32) for length in (3 * BOARD_ROWS, 96, 96))
        mask = attention.prepare_mask(inputs.device, inputs.values([3 * BOARD_ROWS, 96]))
        return attention.attention(ports, q, k, v, mask, kernel_lib_root=kernel_lib_root, **options)

    return {
        "port-heads": split_and_merge,
        "port-layernorm": add_and_normalise,
        "port-split": split,
        "port-attention": partial(attend, truncate_scores=True),
        "port-attention-split": partial(attend, emit_split_operand=True),
        "port-ingest": lambda inputs: ingest.expand_image(ports, inputs.image_rows(12, 64), 8, workers=2),
    }
