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

from encoder_runs import PHOTO, THREAD_COUNTS, ForwardPass, Seconds, best_times, parse_options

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


def warm_passes(arguments: argparse.Namespace, threads: int) -> list[Seconds]:
    """Ours and PyTorch's."""
    import torch
    import transformers

    ours = ForwardPass(arguments, Session(threads=threads).open_emulator())

    torch.set_num_threads(threads)
    torch.set_grad_enabled(False)
    transformers.logging.disable_progress_bar()
    network = transformers.AutoModel.from_pretrained(arguments.model, dtype=torch.float32)
    batch = torch.from_numpy(ours.pixels).permute(2, 0, 1)[None].contiguous() / 255
    options = {"interpolate_pos_encoding": True} if network.config.model_type == "vit" else {}
    return best_times([ours, lambda: network(batch, **options)], arguments.repeats)


def main() -> None:
    arguments = parse_options(__doc__)
    checkpoint = Checkpoint(arguments.model)
    print(f"{arguments.model}: {len(checkpoint.weights)} tensors at hand; SIMD target {_core.simd_targets()[0]}")
    # Before torch is imported: a child process starts from its parent's peak memory.
    cold, peak_bytes = first_run(arguments)
    print(f"first run, empty kernel cache: {cold}, peak {peak_bytes / 1e9:.2f} GB")

    wall_seconds = []
    for threads in THREAD_COUNTS:
        ours, theirs = warm_passes(arguments, threads)
        wall_seconds.append(ours.wall)
        print(f"warm pass, {threads} thread(s): {ours} against PyTorch's {theirs}: {ours.times(theirs)}")
    print(f"two threads against one: {wall_seconds[0] / wall_seconds[1]:.2f} times as fast")


if __name__ == "__main__":
    main()
