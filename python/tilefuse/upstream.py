"""Where upstream's sources are, for `kernel_lib` and for stock kernels named by a relative path."""

import os
import sys
from pathlib import Path


def find_upstream_root() -> Path | None:
    """`TT_METAL_HOME`, or else the folder of an installed `ttnn` wheel, which is found without being imported."""
    if home := os.environ.get("TT_METAL_HOME"):
        return Path(home).resolve()
    folders = (Path(entry, "ttnn") for entry in sys.path)
    return next((folder.resolve() for folder in folders if os.path.isdir(folder / "tt_metal")), None)
