"""The layouts of four perception networks, as ONNX graphs of our own with seeded weights."""

from __future__ import annotations

from collections.abc import Callable

from tilefuse.bench.networks import frnet, meteor
from tilefuse.bench.networks.layout import Layout

#: Each takes `small`, which keeps the kinds of layer and cuts their sizes and number down for tests.
LAYOUTS: dict[str, Callable[[bool], Layout]] = {
    "frnet": frnet.frnet,
    "meteor": meteor.meteor,
}
