"""The lists that ttnn hands out as copies."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable
from typing import Any


def _warning(change: Callable[..., Any]) -> Callable[..., Any]:
    def warn_and_change(self: CopiedList, /, *arguments: Any, **keywords: Any) -> Any:
        warnings.warn(
            f"ttnn gives a copy of {self.field}, so on a card this change in place would be lost: "
            "assign the whole list, or use +=",
            stacklevel=2,
        )
        return change(self, *arguments, **keywords)

    return warn_and_change


class CopiedList(list[Any]):
    """A change in place is kept, with a warning. `owner.field += ...` assigns, so it is right in ttnn too."""

    def __init__(self, field: str, items: Iterable[Any]) -> None:
        super().__init__(items)
        self.field = field

    def __reduce__(self) -> tuple[Any, ...]:
        return CopiedList, (self.field, list(self))


for _name in ("append", "extend", "insert", "remove", "pop", "clear", "sort", "reverse", "__setitem__", "__delitem__"):
    setattr(CopiedList, _name, _warning(getattr(list, _name)))
