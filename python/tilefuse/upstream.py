"""Where upstream's sources are, for `kernel_lib` and for stock kernels named by a relative path."""

import os
from importlib.machinery import PathFinder
from pathlib import Path


def find_upstream_root() -> Path | None:
    """`TT_METAL_HOME`, or else the folder of an installed `ttnn` wheel, which is found without being imported."""
    if home := os.environ.get("TT_METAL_HOME"):
        return Path(home).resolve()
    spec = PathFinder.find_spec("ttnn")
    folders = map(Path, (spec and spec.submodule_search_locations) or [])
    return next((folder.resolve() for folder in folders if (folder / "tt_metal").is_dir()), None)
