"""Makes `import ttnn` give the stand-in."""

import contextlib
import sys
from collections.abc import Iterator
from types import ModuleType

from tilefuse import ttnn


def _remove_ttnn_modules() -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] == "ttnn"}


@contextlib.contextmanager
def imported_as_ttnn() -> Iterator[None]:
    """Wins over a real ttnn, even one that is imported already."""
    previous = _remove_ttnn_modules()
    sys.modules.update({"ttnn": ttnn, "ttnn.core": ttnn.core, "ttnn.device": ttnn.device})
    try:
        yield
    finally:
        _remove_ttnn_modules()
        sys.modules.update(previous)
