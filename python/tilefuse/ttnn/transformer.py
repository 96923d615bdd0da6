"""The stock operations under `ttnn.transformer`."""

from typing import Any as _Any

from tilefuse.ttnn import _missing, _stock

globals().update(_stock.operations_of("transformer"))


def __getattr__(name: str) -> _Any:
    _missing.refuse_attribute("ttnn.transformer", name)
