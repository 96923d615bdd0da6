"""The work of `tilefuse embed`."""

from __future__ import annotations

import argparse
import functools
import itertools
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tilefuse import _core
from tilefuse.cli.model_options import describe_backend, open_backend, refuse_overwriting
from tilefuse.cli.progress import Progress
from tilefuse.cli.status import Status
from tilefuse.files import replacing
from tilefuse.session import Session
from tilefuse.vision.checkpoint import Checkpoint
from tilefuse.vision.photo import Size, allow_large_photos, load_photo
from tilefuse.vision.picture import draw_beside, save_picture

_PICTURE_SIDE_PIXELS = 448  # a smaller image is magnified towards it


def embed(arguments: argparse.Namespace, session: Session) -> Status:
    allow_large_photos()
    photo = load_photo(arguments.image)
    checkpoint = Checkpoint(arguments.model)
    size = Size(*(arguments.size or checkpoint.preprocessor.size_for(Size(photo.height, photo.width))))

    def framed(magnification: int) -> Image.Image:
        if arguments.size:
            return checkpoint.framing.apply(photo, size, magnification)
        return checkpoint.preprocessor.apply(photo, magnification)

    with open_backend(arguments.backend, session) as backend, Progress() as progress:
        encoder = _load_encoder(backend, checkpoint, size, arguments.precise, progress)
        refuse_overwriting(arguments, checkpoint.paths)
        pixels = np.asarray(framed(1))
        programs = encoder.programs()
        if isinstance(backend, _core.Emulator):
            progress.show("Compiling kernels", 0, None)
            backend.precompile(programs)
        else:
            encoder.forward(pixels)  # ttnn compiles a kernel at its first launch
            session.programs += [{"name": program.name} for program in programs]
        started = time.perf_counter()
        features = encoder.forward(pixels, functools.partial(progress.log, "Layer"))
        session.fields["forward_seconds"] = seconds = time.perf_counter() - started
        where = describe_backend(backend)
        del encoder  # its tensors must go before their device does

    if arguments.out:
        with replacing(arguments.out) as file:
            np.save(file, features)
    if arguments.picture:
        _write_picture(arguments.picture, framed, checkpoint.patch_size, size, features)
    tokens, width = features.shape
    print(f"{tokens} tokens of width {width} from {size} pixels: {len(programs)} programs on {where}, {seconds:.2f} s")
    return Status.FINE


def _load_encoder(
    backend: _core.Backend, checkpoint: Checkpoint, size: Size, precise: bool, progress: Progress
) -> _core.Encoder:
    """The encoder checks the size before it asks for a weight, so a bad size starts no download."""
    counter = itertools.count(1)

    def read(name: str) -> NDArray[np.float32] | None:
        tensor = checkpoint.weights.read(name)
        if tensor is not None:
            progress.show("Loading weights", next(counter), len(checkpoint.weights))
        return tensor

    return _core.Encoder(backend, checkpoint.encoder_config(precise), size.height, size.width, read)


def _write_picture(
    path: Path, framed: Callable[[int], Image.Image], patch: int, size: Size, features: NDArray[np.float32]
) -> None:
    magnification = max(_PICTURE_SIDE_PIXELS // max(size), 1)
    shown = framed(magnification)
    picture = draw_beside(shown, features[1:], Size(size.height // patch, size.width // patch), patch * magnification)
    save_picture(picture, path)
