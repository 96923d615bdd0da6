"""`ttnn.operations`. In a checkout of tt-metal its packages are scripts that launch kernels, and can be imported."""

from typing import NoReturn as _NoReturn

from tilefuse.ttnn import _missing

#: Empty, so that `MissingModuleFinder` is asked for each submodule.
__path__: list[str] = []


def __getattr__(name: str) -> _NoReturn:
    _missing.refuse_attribute("ttnn.operations", name)
