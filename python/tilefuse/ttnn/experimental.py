"""The stock operations under `ttnn.experimental`."""

from typing import Any as _Any

from tilefuse.ttnn import _missing, _stock

globals().update(_stock.operations_of("experimental"))


def __getattr__(name: str) -> _Any:
    _missing.refuse_attribute("ttnn.experimental", name)
