"""ttnn's stock operations, served by tilefuse's own kernels. Each module adds its operations to one table."""

from collections.abc import Callable
from typing import Any

from tilefuse.ttnn._stock import creation, elementwise, indexing, layers, layout, views  # noqa: F401
from tilefuse.ttnn._stock.table import OPERATIONS

views.add_operators()


def operations_of(namespace: str) -> dict[str, Callable[..., Any]]:
    """Those of `ttnn.NAMESPACE`, or for "" of `ttnn` itself."""
    split = {name.rpartition("."): operation for name, operation in OPERATIONS.items()}
    return {name: operation for (owner, _, name), operation in split.items() if owner == namespace}
