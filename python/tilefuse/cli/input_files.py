"""The files of `--input` and `--fixed` and the sizes of `--shape` and `--capacity`, as a model takes them."""

from __future__ import annotations

import argparse
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tilefuse.errors import InvalidInput
from tilefuse.onnx_reader.ports import Port, check_names, fix_shapes, shape_text
from tilefuse.text import printable
from tilefuse.vision.image_input import ImageInput
from tilefuse.vision.photo import load_photo

_NPY_MAGIC = b"\x93NUMPY"


@dataclass
class GivenInputs:
    paths: list[Path]
    shapes: dict[str, Sequence[int]]
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)
    fixed: dict[str, NDArray[Any]] = field(default_factory=dict)
    #: What was done to each image.
    notes: list[str] = field(default_factory=list)
    #: The first image, as the model sees it.
    photo: Image.Image | None = None


def read_inputs(arguments: argparse.Namespace, ports: Sequence[Port]) -> GivenInputs:
    changing, fixed = _by_name("--input", arguments.input, ports), _by_name("--fixed", arguments.fixed, ports)
    if both := [printable(name) for name in fixed if name in changing]:
        raise InvalidInput(f"--input and --fixed are both given for {', '.join(both)}")
    paths = {name: Path(text) for name, text in (changing | fixed).items()}
    shapes = {name: _parse_shape("--shape", text) for name, text in _by_name("--shape", arguments.shape, ports).items()}
    given = GivenInputs(list(paths.values()), dict(shapes))
    if (missing := [str(port) for port in ports if port.name not in paths]) and not arguments.skip_arithmetic:
        raise InvalidInput(f"the input {', '.join(missing)} is missing: give it with --input")
    for port in (port for port in ports if port.name in paths):
        wanted = fix_shapes([port], {port.name: shapes[port.name]})[0] if port.name in shapes else port
        array = _load_array(paths[port.name])
        if array is None:
            photo = load_photo(paths[port.name])
            image = ImageInput(wanted, photo, arguments.mean, arguments.std)
            given.notes.append(f"{printable(port.name)}: {printable(str(paths[port.name]))}, {image.description}")
            array, given.photo = image.values, given.photo or image.photo
        is_fixed = port.name in fixed
        (given.fixed if is_fixed else given.arrays)[port.name] = wanted.checked(array, is_fixed=is_fixed)
        given.shapes[port.name] = array.shape
    if (arguments.mean or arguments.std) and not given.notes:
        raise InvalidInput("--mean and --std apply to images, and no input is one")
    return given


def read_capacity(entries: Sequence[str], ports: Sequence[Port]) -> dict[str, int | Sequence[int]]:
    capacity: dict[str, int | Sequence[int]] = {}
    for entry in entries:
        name, _, text = entry.rpartition("=")
        if not name and len(ports) != 1:
            raise InvalidInput(
                f"--capacity {printable(entry)} needs NAME= before it: the model has {', '.join(map(str, ports))}"
            )
        if (name := name or ports[0].name) in capacity:
            raise InvalidInput(f"--capacity is given twice for {printable(name)}")
        sizes = _parse_shape("--capacity", text)
        capacity[name] = sizes[0] if len(sizes) == 1 else sizes
    return capacity


def _by_name(option: str, entries: Sequence[str], ports: Sequence[Port]) -> dict[str, str]:
    """A name or a file may hold an equals sign too, so the model's own names decide where an entry is cut."""
    found: dict[str, str] = {}
    for entry in entries:
        name = max((port.name for port in ports if entry.startswith(f"{port.name}=")), key=len, default=None)
        if name is not None:
            text = entry[len(name) + 1 :]
        elif len(ports) == 1 and ("=" not in entry or Path(entry).exists()):
            name, text = ports[0].name, entry
        else:
            check_names(ports, [entry.partition("=")[0]] if "=" in entry else [])
            raise InvalidInput(
                f"{option} {printable(entry)} needs NAME= before it: the model has {', '.join(map(str, ports))}"
            )
        if name in found:
            raise InvalidInput(f"{option} is given twice for {printable(name)}")
        found[name] = text
    return found


def _parse_shape(option: str, text: str) -> tuple[int, ...]:
    sizes = re.split(r"\s*[xX,\N{MULTIPLICATION SIGN}]\s*", text.strip().strip("[]()"))
    if not all(re.fullmatch(r"[0-9]{1,20}", size) for size in sizes):
        raise InvalidInput(f"{option} needs sizes such as {shape_text((1, 3, 224, 224))}, not {text!r}")
    return tuple(map(int, sizes))


def _load_array(path: Path) -> NDArray[Any] | None:
    """None if it is no .npy file. It is mapped, so that a wrong shape is refused before any value is read."""
    try:
        with path.open("rb") as file:
            if file.read(len(_NPY_MAGIC)) != _NPY_MAGIC:
                if path.suffix.lower() in (".npy", ".npz"):
                    raise ValueError("it is not a single array as numpy.save writes it")
                return None
        array: NDArray[Any] = np.load(path, mmap_mode="r", allow_pickle=False)
    except Exception as error:  # a damaged header raises whatever its parser does
        raise InvalidInput(
            f"cannot read {printable(str(path))}: {getattr(error, 'strerror', None) or error}"
        ) from error
    return array
