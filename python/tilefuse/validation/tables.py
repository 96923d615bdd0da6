"""The published measurements, and the quarter of them that no constant is fitted on."""

from __future__ import annotations

import csv
import hashlib
from dataclasses import dataclass
from pathlib import Path

#: The tables that calibrate and judge the model. `ops` and `models` are only yardsticks.
TABLES = (
    "dram_bandwidth",
    "dram_burst",
    "dram_pipeline",
    "dram_stream",
    "eltwise_reduce",
    "instructions",
    "launch",
    "matmul_chip",
    "matmul_core",
    "noc_congestion",
    "noc_flows",
    "noc_multicast",
    "noc_unicast",
    "sfpu",
    "sync",
)


@dataclass(frozen=True)
class Row:
    """One published figure and the settings under which it was measured."""

    table: str
    line: int
    cells: dict[str, str]

    @property
    def experiment(self) -> str:
        return self.cells["experiment"]

    def __getitem__(self, column: str) -> str:
        return self.cells[column]

    def integer(self, column: str) -> int:
        return int(self.cells[column])


def read_table(folder: Path, table: str) -> list[Row]:
    with (folder / f"{table}.csv").open(newline="", encoding="utf-8") as file:
        reader = csv.DictReader(file)
        return [Row(table, reader.line_num, cells) for cells in reader]


def held_out(rows: list[Row]) -> set[tuple[str, str]]:
    """Every fourth (table, experiment), taken table by table in the order of a hash of the two names.

    The rule reads no result, and spreads the quarter evenly over the tables.
    """
    experiments = sorted(
        {(row.table, row.experiment) for row in rows},
        key=lambda names: (names[0], hashlib.sha256("/".join(names).encode()).digest()),
    )
    return set(experiments[3::4])
