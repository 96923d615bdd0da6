"""Makes `import ttnn` give the stand-in."""

import contextlib
import sys
from collections.abc import Iterator
from operator import attrgetter
from types import ModuleType

from tilefuse import ttnn

_SUBMODULES = (
    *("core", "device", "experimental", "operations", "profiler", "transformer", "types"),
    *("_ttnn", "_ttnn.program_descriptor", "_ttnn.reports"),
)


def _remove_ttnn_modules() -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] == "ttnn"}


def replace_ttnn() -> dict[str, ModuleType]:
    """Wins over a real ttnn, even one that is imported already. Returns the modules that had to go."""
    previous = _remove_ttnn_modules()
    sys.modules["ttnn"] = ttnn
    sys.modules.update({f"ttnn.{name}": attrgetter(name)(ttnn) for name in _SUBMODULES})
    return previous


@contextlib.contextmanager
def imported_as_ttnn() -> Iterator[None]:
    previous = replace_ttnn()
    try:
        yield
    finally:
        _remove_ttnn_modules()
        sys.modules.update(previous)
