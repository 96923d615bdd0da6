"""Calls whose deletion breaks nothing, on any input and in any timing, each with the reason."""

from sites import Site

#: By file and line. The port kernels do not change, and ours should have no entry.
HARMLESS: dict[tuple[str, int], str] = {}


def reason_for(site: Site) -> str | None:
    return HARMLESS.get((site.file, site.line))
