"""Calls whose deletion breaks nothing, on any input and in any timing, each with the reason."""

from sites import Site

#: By file and line, for the port kernels, which are not ours to change.
HARMLESS = {
    ("ports/fattn_compute.cpp", 80): "the reduction that follows waits for the same tiles",
    ("ports/fattn_compute.cpp", 89): "kernel_lib's reduction waits for its scaler",
    ("ports/fattn_compute.cpp", 90): "kernel_lib's reduction waits for its scaler",
    ("ports/fattn_compute.cpp", 138): "no copy comes before the next init of the matrix unit",
    ("ports/fattn_compute.cpp", 156): "it is compiled only for a 16-bit DEST, and the kernel's scores are fp32",
    ("ports/kcat_writer.cpp", 27): "the buffer is scratch that is never pushed, so it always has room",
}


def reason_for(site: Site) -> str | None:
    return HARMLESS.get((site.file, site.line))
