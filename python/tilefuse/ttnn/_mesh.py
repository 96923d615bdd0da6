"""ttnn's mesh vocabulary, for scripts that treat their one chip as a mesh."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from tilefuse.ttnn._descriptors import ProgramDescriptor
from tilefuse.ttnn._missing import PartlyEmulated, refuse
from tilefuse.ttnn._tensor import Tensor
from tilefuse.ttnn.device import MeshDevice, MeshShape


class MeshCoordinate(MeshShape):
    """The position of a chip."""


@dataclass(frozen=True)
class MeshCoordinateRange(PartlyEmulated):
    """Made from two corners, or from the shape of a whole mesh. It can only hold the one chip."""

    def __init__(self, start: MeshShape, end: MeshCoordinate | None = None) -> None:
        last = [size - 1 for size in start] if end is None else list(end)
        if any(last):
            refuse(f"A chip at {last} of a mesh")

    def __iter__(self) -> Iterator[MeshCoordinate]:
        yield MeshCoordinate(0, 0)


class MeshProgramDescriptor(dict[MeshCoordinateRange, ProgramDescriptor]):
    """The program of each range of chips."""


def ReplicateTensorToMesh(mesh_device: MeshDevice) -> None:
    """One chip needs no mapper."""


def ConcatMeshToTensor(mesh_device: MeshDevice, dim: int) -> None:
    """One chip needs no composer."""


def get_device_tensors(tensor: Tensor) -> list[Tensor]:
    return [tensor]
