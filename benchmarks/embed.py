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
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tilefuse import _core
from tilefuse.cli.commands.embed import DEFAULT_MODEL
from tilefuse.session import Session
from tilefuse.vision.checkpoint import Checkpoint
from tilefuse.vision.photo import Size, load_photo

PHOTO = Path(__file__).resolve().parents[1] / "examples" / "photos" / "astronaut.jpg"
THREAD_COUNTS = (1, 2)


class Seconds(NamedTuple):
    wall: float
    cpu: float


def measure(work: Callable[[], object]) -> Seconds:
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return Seconds(time.perf_counter() - wall, time.process_time() - cpu)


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


def warm_passes(arguments: argparse.Namespace, checkpoint: Checkpoint, threads: int) -> tuple[Seconds, Seconds]:
    """Ours and PyTorch's. They take turns, so that other load on the machine falls on both alike."""
    import torch
    import transformers

    size = Size(arguments.side, arguments.side)
    pixels = np.array(checkpoint.framing.apply(load_photo(PHOTO), size))
    emulator = Session(threads=threads).open_emulator()
    encoder = _core.Encoder(emulator, checkpoint.encoder_config(arguments.precise), *size, checkpoint.weights.read)

    torch.set_num_threads(threads)
    torch.set_grad_enabled(False)
    transformers.logging.disable_progress_bar()
    network = transformers.AutoModel.from_pretrained(arguments.model, dtype=torch.float32)
    batch = torch.from_numpy(pixels).permute(2, 0, 1)[None].contiguous() / 255
    options = {"interpolate_pos_encoding": True} if network.config.model_type == "vit" else {}

    passes = (lambda: encoder.forward(pixels), lambda: network(batch, **options))
    rounds = [[measure(each) for each in passes] for _ in range(1 + arguments.repeats)]
    ours, theirs = np.min(rounds[1:], axis=0)
    return Seconds(*ours), Seconds(*theirs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--side", type=int, default=224, help="of the square image, in pixels")
    parser.add_argument("--precise", action="store_true")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()

    checkpoint = Checkpoint(arguments.model)
    print(f"{arguments.model}: {len(checkpoint.weights)} tensors at hand; SIMD target {_core.simd_targets()[0]}")
    # Before torch is imported: a child process starts from its parent's peak memory.
    cold, peak_bytes = first_run(arguments)
    print(f"first run, empty kernel cache: {cold.wall:.1f} s ({cold.cpu:.1f} CPU-s), peak {peak_bytes / 1e9:.2f} GB")

    wall_seconds = []
    for threads in THREAD_COUNTS:
        ours, theirs = warm_passes(arguments, checkpoint, threads)
        wall_seconds.append(ours.wall)
        print(
            f"warm pass, {threads} thread(s): {ours.wall:.3f} s ({ours.cpu:.3f} CPU-s) against PyTorch's "
            f"{theirs.wall:.3f} s ({theirs.cpu:.3f} CPU-s): {ours.wall / theirs.wall:.1f} times "
            f"({ours.cpu / theirs.cpu:.1f} in CPU time)"
        )
    print(f"two threads against one: {wall_seconds[0] / wall_seconds[1]:.2f} times as fast")


if __name__ == "__main__":
    main()
