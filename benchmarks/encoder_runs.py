"""What the benchmarks of the encoder's forward pass share: their options, their photo and their clock."""

import argparse
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tilefuse import _core
from tilefuse.cli.commands.embed import DEFAULT_MODEL
from tilefuse.vision.checkpoint import Checkpoint
from tilefuse.vision.photo import Size, load_photo

PHOTO = Path(__file__).resolve().parents[1] / "examples" / "photos" / "astronaut.jpg"
THREAD_COUNTS = (1, 2)

Work = Callable[[], object]


class Seconds(NamedTuple):
    wall: float
    cpu: float

    def times(self, other: "Seconds") -> str:
        return f"{self.wall / other.wall:.2f} times ({self.cpu / other.cpu:.2f} in CPU time)"

    def __str__(self) -> str:
        return f"{self.wall:.3f} s ({self.cpu:.3f} CPU-s)"


def best_times(works: Sequence[Work], repeats: int) -> list[Seconds]:
    """After a first run that does not count. The works take turns, so that other load falls on all alike."""

    def measure(work: Work) -> Seconds:
        wall, cpu = time.perf_counter(), time.process_time()
        work()
        return Seconds(time.perf_counter() - wall, time.process_time() - cpu)

    rounds = [[measure(work) for work in works] for _ in range(1 + repeats)]
    return [Seconds(*best) for best in np.min(rounds[1:], axis=0)]


def parse_options(description: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--side", type=int, default=224, help="of the square image, in pixels")
    parser.add_argument("--precise", action="store_true")
    parser.add_argument("--repeats", type=int, default=5)
    return parser.parse_args()


class ForwardPass:
    """The encoder on the photo, with its weights loaded."""

    def __init__(self, options: argparse.Namespace, emulator: _core.Emulator) -> None:
        checkpoint, size = Checkpoint(options.model), Size(options.side, options.side)
        self.emulator = emulator
        self.pixels = np.array(checkpoint.framing.apply(load_photo(PHOTO), size))
        config = checkpoint.encoder_config(options.precise)
        self._encoder = _core.Encoder(emulator, config, *size, checkpoint.weights.read)

    def __call__(self) -> None:
        self._encoder.forward(self.pixels)
