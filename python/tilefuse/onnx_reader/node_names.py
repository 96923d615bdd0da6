"""Settings that a caller gives for nodes by their names."""

from __future__ import annotations

import difflib
import fnmatch
import glob
from collections.abc import Collection, Mapping

from tilefuse.errors import InvalidInput
from tilefuse.text import printable


def by_node(settings: Mapping[str, str], nodes: Collection[str]) -> dict[str, str]:
    """A `*` in a name stands for any text, and nothing else is special. The last name that matches a node counts."""
    result: dict[str, str] = {}
    for name, setting in ((printable(name), setting) for name, setting in settings.items()):
        pattern = "*".join(map(glob.escape, name.split("*")))
        matches = [node for node in nodes if fnmatch.fnmatchcase(node, pattern)]
        if not matches:
            hint = "".join(f"; the nearest is {each}" for each in difflib.get_close_matches(name, nodes, n=1))
            raise InvalidInput(f"no node that runs on the device is named {name}{hint}")
        result |= dict.fromkeys(matches, setting)
    return result
