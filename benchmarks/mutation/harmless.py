"""Calls whose deletion breaks nothing, on any input and in any timing, each with the reason.

The checker notes some of them, as they break a rule of the API. They count as harmless unless they get an error.
"""

from sites import Site

_FILLED_ONCE = "the buffer is filled once in a launch, so it always has room"
_SAME_FORMAT = "the unit is set to fp32 already, as all of the port's data is"
_COMES_FIRST = "its producer pushes it before {}, which the kernel waits for before any use"

#: By file and line, for the port kernels, which never change.
OF_THE_PORTS = {
    ("addln_reader.cpp", 52): _FILLED_ONCE,
    ("addln_reader.cpp", 71): _FILLED_ONCE,
    ("fattn_compute.cpp", 80): "the reduction that follows waits for the same tiles",
    ("fattn_compute.cpp", 89): "kernel_lib's reduction waits for its scaler",
    ("fattn_compute.cpp", 90): "kernel_lib's reduction waits for its scaler",
    ("fattn_compute.cpp", 95): _SAME_FORMAT,
    ("fattn_compute.cpp", 136): _SAME_FORMAT,
    ("fattn_compute.cpp", 137): _SAME_FORMAT,
    ("fattn_compute.cpp", 138): "no copy comes before the next init of the matrix unit",
    ("fattn_compute.cpp", 140): "kernel_lib's reduction sets the same formats",
    ("fattn_compute.cpp", 156): "it is compiled only for a 16-bit DEST, and the kernel's scores are fp32",
    ("fattn_compute.cpp", 172): _SAME_FORMAT,
    ("fattn_compute.cpp", 173): _SAME_FORMAT,
    ("kcat_writer.cpp", 27): "the buffer is scratch that is never pushed, so it always has room",
}

#: By file and the start of the call.
OF_OURS = {
    ("attention/kernels/precise.cpp", "cb_wait_front(kPartial"): "each page is packed before a tile that is waited for",
    ("attention/kernels/reader.cpp", "noc_async_read_barrier()"): "it only limits the reads in flight",
    ("attention/kernels/scores.h", "cb_wait_front(kRunningMaximum"): _COMES_FIRST.format("the scores"),
    ("attention/kernels/values.h", "cb_wait_front(kCorrection"): _COMES_FIRST.format("the partial sums"),
    ("attention/kernels/writer.cpp", "cb_reserve_back(kCombs"): _FILLED_ONCE,
    ("device/section.h", "cb_reserve_back(buffer.id(), tiles)"): _FILLED_ONCE,
    ("layernorm/kernels/compute.cpp", "cb_wait_front(kBias"): "the bias has landed before the weight is pushed",
    ("layernorm/kernels/compute.cpp", "cb_wait_front(kWeight"): _COMES_FIRST.format("the bias"),
    ("layernorm/kernels/writer.cpp", "cb_reserve_back"): _FILLED_ONCE,
    ("pool/kernels/compute.cpp", "cb_wait_front(own(kFactors"): _COMES_FIRST.format("the taps"),
    ("resample/kernels/compute.cpp", "cb_wait_front(own(kWeights"): _COMES_FIRST.format("the taps"),
    ("softmax/kernels/compute.cpp", "cb_wait_front(kMask"): _COMES_FIRST.format("the input"),
    ("softmax/kernels/compute.cpp", "cb_wait_front(kWeights"): _COMES_FIRST.format("the reciprocal"),
    ("softmax/kernels/mask_tiles.h", "cb_reserve_back"): _FILLED_ONCE,
}


def reason_for(site: Site) -> str | None:
    owner, _, file = site.file.partition("/")
    if owner == "ports":
        return OF_THE_PORTS.get((file, site.line))
    reasons = (why for (name, call), why in OF_OURS.items() if file == f"ops/{name}" and site.call.startswith(call))
    return next(reasons, None)
