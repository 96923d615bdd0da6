"""Times `tilefuse embed` beside PyTorch's fp32 forward pass on the CPU, in one run and with the same threads.

    .venv/bin/python benchmarks/embed.py [--model ID_OR_FOLDER] [--side PIXELS] [--precise]

It needs torch and transformers, which `make test` installs. Every time is the host's, and the best of its repeats.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time

from encoder_runs import PHOTO, THREAD_COUNTS, ForwardPass, Seconds, Work, best_times, parse_options

from tilefuse import _core
from tilefuse.session import Session
from tilefuse.vision.checkpoint import Checkpoint


def first_run(arguments: argparse.Namespace) -> tuple[Seconds, int]:
    """The whole command with an empty kernel cache: its time, compilers included, and its peak memory in bytes."""
    options = ["--model", arguments.model, "--size", str(arguments.side), *["--precise"] * arguments.precise]
    command = [sys.executable, "-m", "tilefuse", "embed", str(PHOTO), "--threads", str(THREAD_COUNTS[-1]), *options]
    with tempfile.TemporaryDirectory() as cache:
        started = time.perf_counter()
        process = subprocess.Popen(command, env=os.environ | {"TILEFUSE_CACHE_DIR": cache}, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit("tilefuse embed failed")
        return Seconds(time.perf_counter() - started, usage.ru_utime + usage.ru_stime), usage.ru_maxrss * 1024


def forward_passes(arguments: argparse.Namespace, threads: int) -> tuple[Work, Work]:
    """Ours and PyTorch's."""
    import torch
    import transformers

    ours = ForwardPass(arguments, Session(threads=threads).open_emulator())

    torch.set_grad_enabled(False)
    transformers.logging.disable_progress_bar()
    network = transformers.AutoModel.from_pretrained(arguments.model, dtype=torch.float32)
    batch = torch.from_numpy(ours.pixels).permute(2, 0, 1)[None].contiguous() / 255
    options = {"interpolate_pos_encoding": True} if network.config.model_type == "vit" else {}

    def theirs() -> None:
        torch.set_num_threads(threads)
        network(batch, **options)

    return ours, theirs


def main() -> None:
    arguments = parse_options(__doc__)
    checkpoint = Checkpoint(arguments.model)
    print(f"{arguments.model}: {len(checkpoint.weights)} tensors at hand; SIMD target {_core.simd_targets()[0]}")
    # Before torch is imported: a child process starts from its parent's peak memory.
    cold, peak_bytes = first_run(arguments)
    print(f"first run, empty kernel cache: {cold}, peak {peak_bytes / 1e9:.2f} GB")

    works = [work for threads in THREAD_COUNTS for work in forward_passes(arguments, threads)]
    times = best_times(works, arguments.repeats)
    for threads, ours, theirs in zip(THREAD_COUNTS, times[::2], times[1::2], strict=True):
        print(f"warm pass, {threads} thread(s): {ours} against PyTorch's {theirs}: {ours.times(theirs)}")
    ours_gain, their_gain = (one.wall / two.wall for one, two in zip(times[:2], times[2:], strict=True))
    print(f"two threads against one: {ours_gain:.2f} times as fast, and PyTorch {their_gain:.2f}")


if __name__ == "__main__":
    main()
