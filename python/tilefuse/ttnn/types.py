"""`ttnn.types`, where the wheel defines the classes and constants that `ttnn` offers again."""

from typing import Any as _Any

from tilefuse.ttnn import _missing
from tilefuse.ttnn._stock import configs as _configs

BlackholeComputeKernelConfig = _configs.WormholeComputeKernelConfig


def __getattr__(name: str) -> _Any:
    from tilefuse import ttnn

    member = None if name.startswith("_") else vars(ttnn).get(name)
    if member is None or (callable(member) and not isinstance(member, type)):
        _missing.refuse_attribute("ttnn.types", name)
    return member
