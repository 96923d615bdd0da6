"""Draws a chart of the performance page, from the report of `modelled_times.py` or of `tilefuse bench ops`.

.venv/bin/python benchmarks/modelled_times.py --report networks.json
.venv/bin/python benchmarks/chart.py networks.json docs/images/networks.png
.venv/bin/tilefuse bench ops --ports FOLDER --report ops.json
.venv/bin/python benchmarks/chart.py ops.json docs/images/operations.png
"""

import argparse
import json
from pathlib import Path

from matplotlib.figure import Figure

BARS = {
    "roofline": ("roofline", "#c8c8c8"),
    "ours": ("tilefuse (modelled)", "#1f77b4"),
    "port": ("on the port's kernel (modelled)", "#ff7f0e"),
    "unfused": ("unfused (modelled)", "#8c564b"),
    "published": ("published (measured on a card)", "#2ca02c"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("report", type=Path)
    parser.add_argument("picture", type=Path)
    arguments = parser.parse_args()
    operations = json.loads(arguments.report.read_text())["operations"]

    figure = Figure(figsize=(10, 6.5), layout="constrained")
    axes = figure.subplots()
    legend = {}
    keys = [[key for key in BARS if operation.get(key) is not None] for operation in operations]
    height = 0.85 / max(map(len, keys))
    for row, (operation, present) in enumerate(zip(operations, keys, strict=True)):
        for position, key in enumerate(present):
            label, colour = BARS[key]
            middle = row + (position - (len(present) - 1) / 2) * height
            legend[label] = axes.barh(middle, operation[key] / operation["ours"], height, color=colour)
            axes.bar_label(legend[label], [f"{operation[key]:,.0f} µs"], padding=2, fontsize=7)
    axes.set_yticks(range(len(operations)), [operation["description"] for operation in operations], fontsize=8)
    axes.invert_yaxis()
    axes.margins(x=0.08)
    axes.set_xlabel("time as a multiple of tilefuse's; shorter is faster")
    axes.legend(legend.values(), legend.keys(), fontsize=8)
    figure.savefig(arguments.picture, dpi=110)


if __name__ == "__main__":
    main()
