"""Times the encoder's forward pass with and without the timing model, in one run and with the same threads.

    .venv/bin/python benchmarks/profile_cost.py [--model ID_OR_FOLDER] [--side PIXELS] [--precise]

Every time is the host's, and the best of its repeats.
"""

import argparse
from functools import partial

from encoder_runs import THREAD_COUNTS, ForwardPass, Seconds, best_times, parse_options

from tilefuse.profiling import timed
from tilefuse.session import Session


def profile(forward: ForwardPass) -> None:
    with timed(forward.emulator):
        forward()


def compare(arguments: argparse.Namespace, threads: int) -> list[Seconds]:
    """Running, profiling, and profiling without tile arithmetic."""
    whole, skipping = (
        ForwardPass(arguments, Session(threads=threads).open_emulator(skip_tile_arithmetic=skips))
        for skips in (False, True)
    )
    return best_times([whole, partial(profile, whole), partial(profile, skipping)], arguments.repeats)


def main() -> None:
    arguments = parse_options(__doc__)
    for threads in THREAD_COUNTS:
        plain, *others = compare(arguments, threads)
        print(f"{threads} thread(s): running takes {plain}")
        for name, seconds in zip(("profiling", "profiling without tile arithmetic"), others, strict=True):
            print(f"  {name}: {seconds.times(plain)}")


if __name__ == "__main__":
    main()
