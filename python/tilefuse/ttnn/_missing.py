"""What the stand-in answers when a script asks for a part of ttnn that it does not have."""

from __future__ import annotations

from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from tilefuse.errors import NotEmulated
from tilefuse.upstream import find_upstream_root

_SCOPE = "tilefuse stands in for the part of ttnn that launches kernels with generic_op on one Blackhole"


class _MissingAttribute(NotEmulated, AttributeError):
    """Also an AttributeError, so that `hasattr` can probe for a feature."""


class _MissingModule(NotEmulated, ModuleNotFoundError):
    """Also an ImportError, so that an optional import can fail as usual."""


def refuse(what: str) -> NoReturn:
    raise NotEmulated(f"{what} is not emulated: {_SCOPE}")


def refuse_attribute(owner: str, name: str) -> NoReturn:
    raise _MissingAttribute(f"{owner}.{name} is not emulated: {_SCOPE}")


class PartlyEmulated:
    """A class of which ttnn's has more members."""

    __slots__ = ()

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            refuse_attribute(f"ttnn.{type(self).__name__}", name)


class MissingModuleFinder(MetaPathFinder):
    """Stands last in `sys.meta_path`, and so hears only of the submodules that do not exist."""

    def find_spec(self, fullname: str, path: Any, target: Any = None) -> ModuleSpec | None:
        from tilefuse import ttnn

        if path is ttnn.operations.__path__:
            # The modules beside the packages only describe upstream's compiled operations.
            folders = [str(root / "ttnn/ttnn/operations") for root in (Path.cwd(), find_upstream_root()) if root]
            spec = PathFinder.find_spec(fullname, folders)
            if spec is None or spec.submodule_search_locations is None:
                raise _MissingModule(f"ttnn.operations.{fullname.rpartition('.')[2]} is not emulated: {_SCOPE}")
            return spec
        if path is ttnn.__path__:
            raise _MissingModule(f"ttnn.{fullname.rpartition('.')[2]} is not emulated: {_SCOPE}")
        return None
