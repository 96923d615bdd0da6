"""What the checker costs on the host, in one run: the encoder with and without it, and a tenfold stream of events.

    .venv/bin/python benchmarks/check_cost.py [--model ID_OR_FOLDER] [--side PIXELS]

Every time is the best of its repeats. Each pass of the encoder has a process of its own, for its peak memory.
"""

import argparse
import multiprocessing
import resource
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from embed import PHOTO, THREAD_COUNTS, Seconds, measure

from tilefuse import _core, ops, ttnn
from tilefuse.checking import Checking
from tilefuse.cli.commands.embed import DEFAULT_MODEL
from tilefuse.conformance.inputs import Inputs
from tilefuse.session import Session
from tilefuse.vision.checkpoint import Checkpoint
from tilefuse.vision.photo import Size, load_photo

ROW_COUNTS = (16_000, 160_000)


def new_session(checked: bool) -> Session:
    session = Session(threads=THREAD_COUNTS[-1])
    if checked:
        session.add(Checking())
    return session


def encoder_cost(arguments: argparse.Namespace, checked: bool) -> tuple[Seconds, int, int]:
    """The warm pass's time, the peak memory in bytes, and the number of findings."""
    checkpoint, size, session = Checkpoint(arguments.model), Size(arguments.side, arguments.side), new_session(checked)
    pixels = np.array(checkpoint.framing.apply(load_photo(PHOTO), size))
    config = checkpoint.encoder_config(precise=False)
    encoder = _core.Encoder(session.open_emulator(), config, *size, checkpoint.weights.read)
    passes = [measure(lambda: encoder.forward(pixels)) for _ in range(1 + arguments.repeats)]
    return min(passes[1:]), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024, len(session.findings())


def linear_cost(rows: int, repeats: int) -> Seconds:
    """A checked linear's events grow as its rows. Tile arithmetic is skipped, so that they are what is timed."""
    inputs = Inputs(ttnn.MeshDevice(new_session(checked=True).open_emulator(skip_tile_arithmetic=True)))
    x, weight = inputs.gaussian([rows, 128]), inputs.weight(128, 128)
    return min([measure(lambda: ops.linear(x, weight)) for _ in range(1 + repeats)][1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--side", type=int, default=224, help="of the square image, in pixels")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()

    costs = []
    for checked in (False, True):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            costs.append(process.submit(encoder_cost, arguments, checked).result())
    (plain, plain_bytes, _), (checking, checking_bytes, findings) = costs
    print(f"running the encoder: {plain.wall:.3f} s ({plain.cpu:.3f} CPU-s), peak {plain_bytes / 1e9:.2f} GB")
    print(
        f"checking it: {checking.wall / plain.wall:.2f} times the time ({checking.cpu / plain.cpu:.2f} in CPU time), "
        f"{checking_bytes / plain_bytes:.2f} times the memory, {findings} findings"
    )
    few, many = (linear_cost(rows, arguments.repeats) for rows in ROW_COUNTS)
    print(
        f"a checked linear on ten times the rows: {many.wall / few.wall:.1f} times the time "
        f"({many.cpu / few.cpu:.1f} in CPU time)"
    )


if __name__ == "__main__":
    main()
