"""Times the encoder's forward pass with and without the timing model, in one run and with the same threads.

    .venv/bin/python benchmarks/profile_cost.py [--model ID_OR_FOLDER] [--side PIXELS]

Every time is the host's, and the best of its repeats.
"""

import argparse

import numpy as np
from embed import PHOTO, THREAD_COUNTS, Seconds, measure

from tilefuse import _core
from tilefuse.cli.commands.embed import DEFAULT_MODEL
from tilefuse.profiling import timed
from tilefuse.session import Session
from tilefuse.vision.checkpoint import Checkpoint
from tilefuse.vision.photo import Size, load_photo


def compare(checkpoint: Checkpoint, size: Size, threads: int, repeats: int) -> list[Seconds]:
    """Running, profiling, and profiling without tile arithmetic. They take turns, so that other load falls on all."""
    pixels = np.array(checkpoint.framing.apply(load_photo(PHOTO), size))
    emulators = [Session(threads=threads).open_emulator(skip_tile_arithmetic=skips) for skips in (False, True)]
    config = checkpoint.encoder_config(precise=False)
    encoders = [_core.Encoder(emulator, config, *size, checkpoint.weights.read) for emulator in emulators]

    def profile(which: int) -> None:
        with timed(emulators[which]):
            encoders[which].forward(pixels)

    passes = (lambda: encoders[0].forward(pixels), lambda: profile(0), lambda: profile(1))
    rounds = [[measure(each) for each in passes] for _ in range(1 + repeats)]
    return [Seconds(*best) for best in np.min(rounds[1:], axis=0)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--side", type=int, default=224, help="of the square image, in pixels")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()

    checkpoint = Checkpoint(arguments.model)
    for threads in THREAD_COUNTS:
        plain, *others = compare(checkpoint, Size(arguments.side, arguments.side), threads, arguments.repeats)
        print(f"{threads} thread(s): running takes {plain.wall:.3f} s ({plain.cpu:.3f} CPU-s)")
        for name, seconds in zip(("profiling", "profiling without tile arithmetic"), others, strict=True):
            print(
                f"  {name}: {seconds.wall / plain.wall:.2f} times as long ({seconds.cpu / plain.cpu:.2f} in CPU time)"
            )


if __name__ == "__main__":
    main()
