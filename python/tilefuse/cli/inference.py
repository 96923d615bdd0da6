"""The work of `tilefuse infer`."""

from __future__ import annotations

import argparse
import contextlib
import dataclasses
import math
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilefuse import _core
from tilefuse.cli.input_files import read_capacity, read_inputs
from tilefuse.cli.model_options import describe_backend, open_backend, refuse_overwriting
from tilefuse.cli.progress import Progress
from tilefuse.cli.status import Status
from tilefuse.comparison import Comparison
from tilefuse.errors import InvalidInput
from tilefuse.files import replacing
from tilefuse.network import Network
from tilefuse.onnx_reader.model_file import ModelFile
from tilefuse.onnx_reader.ports import fix_shapes, input_ports, shape_text
from tilefuse.onnx_reader.reader import read
from tilefuse.session import Session
from tilefuse.text import printable
from tilefuse.vision.image_input import axes_of
from tilefuse.vision.output_picture import Grid, draw_outputs, grid_of
from tilefuse.vision.photo import Size, allow_large_photos
from tilefuse.vision.picture import save_picture

_LOGGED_STEPS = 10
#: The programs whose time depends on indices that others have computed.
_INDEXED = ("embedding", "grid_sample", "index_reduce")


def infer(arguments: argparse.Namespace, session: Session) -> Status:
    allow_large_photos()
    file = ModelFile(arguments.model)
    with contextlib.ExitStack() as stack:
        progress = stack.enter_context(Progress())
        try:
            given = read_inputs(arguments, input_ports(file.proto))
        except InvalidInput:
            if not (arguments.fixed or arguments.capacity):
                _refuse_unsupported(file)
            raise
        refuse_overwriting(arguments, [*given.paths, *file.weight_files])
        network = Network(
            file,
            given.shapes,
            arguments.precision,
            lambda: stack.enter_context(open_backend(arguments.backend, session)),
            progress.show,
            fixed=given.fixed,
            capacity=read_capacity(arguments.capacity, input_ports(file.proto)),
            node_precision=dict(arguments.node_precision),
        )
        stack.callback(network.close)  # its tensors must go before their device does
        grids = _grids_of(network) if arguments.picture else {}
        inputs = {
            port.name: np.zeros(tuple(map(int, port.shape or ())), port.dtype) for port in network.inputs
        } | given.arrays
        comparison = None
        if arguments.compare:
            progress.show("Running ONNX Runtime", 0, None)
            comparison = Comparison(file, network, inputs | given.fixed, arguments.threads)
        del file
        outputs = _run(network, inputs, comparison, session, progress)
        summary = (
            f"{len(network.nodes)} programs on {describe_backend(network.backend)}, {network.forward_seconds:.2f} s"
        )

    if arguments.out:
        _save(outputs, arguments.out)
    if arguments.picture:
        save_picture(draw_outputs(outputs, grids, given.photo), arguments.picture)
    print(
        *given.notes,
        *(_describe(name, values, not arguments.skip_arithmetic) for name, values in outputs.items()),
        summary,
        sep="\n",
    )
    if comparison:
        comparison.finish(outputs)
        session.fields["comparison"] = {"outputs": _as_json(comparison.outputs), "layers": _as_json(comparison.layers)}
        print(f"\n{comparison}")
    indexed = sum(program["name"] in _INDEXED for program in session.programs)
    if arguments.profile and arguments.skip_arithmetic and indexed:
        print(f"Without arithmetic, {indexed} programs get meaningless indices, so their times may be far off.")
    if arguments.profile:
        print()
    return Status.FINE


def _refuse_unsupported(file: ModelFile) -> None:
    """Somebody who only tries whether a model runs should hear of its nodes before being asked for its inputs."""
    try:
        ports = fix_shapes(input_ports(file.proto), {})
    except InvalidInput:
        return
    read(file, ports, {}, {})


def _grids_of(network: Network) -> dict[str, Grid]:
    images = [(axes, port.shape) for port in network.inputs if port.shape and (axes := axes_of(port.shape))]
    seen = next((Size(int(shape[axes.index("H")]), int(shape[axes.index("W")])) for axes, shape in images), None)
    grids = {port.name: grid for port in network.outputs if (grid := grid_of(tuple(map(int, port.shape or ())), seen))}
    if not grids:
        raise InvalidInput(
            f"--picture has nothing to draw: none of {', '.join(map(str, network.outputs))} is shaped like an image"
        )
    return grids


def _run(
    network: Network,
    inputs: Mapping[str, NDArray[Any]],
    comparison: Comparison | None,
    session: Session,
    progress: Progress,
) -> dict[str, NDArray[Any]]:
    def count(stage: str, done: int, total: int | None) -> None:
        assert total is not None
        is_logged = done == total or done % math.ceil(total / _LOGGED_STEPS) == 0
        (progress.log if is_logged else progress.show)(stage, done, total)

    if not isinstance(network.backend, _core.Emulator):
        network.run(inputs)  # ttnn compiles a kernel at its first launch
        session.programs += [{"name": program.name} for program in network.programs()]
    try:
        outputs = network.run(inputs, progress=count, watch=comparison.watch if comparison else None)
    finally:
        for program, nodes in zip(session.programs, network.nodes, strict=False):
            program.update(name=program["name"].partition(" ")[0], nodes=nodes)
    session.fields["forward_seconds"] = network.forward_seconds
    return outputs


def _save(outputs: Mapping[str, NDArray[Any]], path: Path) -> None:
    """As `numpy.savez` does, which cannot take every name as a keyword."""
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, values in outputs.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, values, allow_pickle=False)


def _describe(name: str, values: NDArray[Any], is_computed: bool) -> str:
    text = f"{printable(name)}: {values.dtype} {shape_text(values.shape)}"
    if not (is_computed and values.size and values.dtype.kind in "fiub"):
        return text
    position = [int(each) for each in np.unravel_index(values.argmax(), values.shape)]
    return f"{text}, from {float(values.min()):.4g} to {float(values.max()):.4g}, the largest at {position}"


def _as_json(records: Iterable[Any]) -> list[dict[str, Any]]:
    """JSON has no infinity."""
    fields = [dataclasses.asdict(record) for record in records]
    return [{key: None if value == math.inf else value for key, value in each.items()} for each in fields]
