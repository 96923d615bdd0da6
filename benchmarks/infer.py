"""Times a compiled network beside ONNX Runtime, in one run and with the same threads.

    .venv/bin/python benchmarks/infer.py [MODEL] [--repeats N]

It needs what `make test` installs. Every time is the host's, and a warm one is the best of its repeats.
"""

import argparse
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import onnxruntime
from encoder_runs import PHOTO, THREAD_COUNTS, Seconds, Work, best_times
from exported_models import DEFAULT_FOLDER, MODELS, exported

import tilefuse
from tilefuse import _core
from tilefuse.session import Session
from tilefuse.vision.image_input import ImageInput
from tilefuse.vision.photo import load_photo


def first_run(path: Path) -> tuple[Seconds, int]:
    """The whole command with an empty kernel cache: its time, compilers included, and its peak memory in bytes."""
    command = [sys.executable, "-m", "tilefuse", "infer", path, "--input", PHOTO, "--threads", str(THREAD_COUNTS[-1])]
    with tempfile.TemporaryDirectory() as cache:
        started = time.perf_counter()
        environment = os.environ | {"TILEFUSE_CACHE_DIR": cache}
        process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit("tilefuse infer failed")
        return Seconds(time.perf_counter() - started, usage.ru_utime + usage.ru_stime), usage.ru_maxrss * 1024


def forward_passes(path: Path, threads: int) -> tuple[Work, Work]:
    """Ours and ONNX Runtime's, with all its optimisations."""
    with Session(threads=threads):
        network = tilefuse.compile(path)
    inputs = {"pixels": np.ascontiguousarray(ImageInput(network.inputs[0], load_photo(PHOTO)).values)}
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Its threads spin during a run, as by default, but must not go on spinning through ours.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = onnxruntime.InferenceSession(path, options)
    return lambda: network.run(inputs), lambda: session.run(None, inputs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", nargs="?", choices=MODELS, default="resnet-50")
    parser.add_argument("--repeats", type=int, default=10)
    parser.add_argument("--folder", type=Path, default=DEFAULT_FOLDER, help="where the exported files are kept")
    arguments = parser.parse_args()
    # Torch stays out of this process: a child starts from its parent's peak memory.
    with multiprocessing.Pool(1) as pool:
        path = pool.apply(exported, (arguments.model, "torchscript", arguments.folder))
    print(f"{arguments.model}: a file of {path.stat().st_size / 1e9:.2f} GB; SIMD target {_core.simd_targets()[0]}")
    cold, peak_bytes = first_run(path)
    print(f"first run, empty kernel cache: {cold}, peak {peak_bytes / 1e9:.2f} GB")
    tilefuse.compile(path)
    started = time.perf_counter()
    subprocess.run([sys.executable, "-c", "import sys, tilefuse; tilefuse.compile(sys.argv[1])", path], check=True)
    print(f"a new process that loads it, warm kernel cache: {time.perf_counter() - started:.2f} s")
    times = best_times([work for threads in THREAD_COUNTS for work in forward_passes(path, threads)], arguments.repeats)
    for threads, ours, theirs in zip(THREAD_COUNTS, times[::2], times[1::2], strict=True):
        print(f"warm pass, {threads} thread(s): {ours} against ONNX Runtime's {theirs}: {ours.times(theirs)}")


if __name__ == "__main__":
    main()
