"""Walks a model's nodes in order. Each is computed now, if it depends on no input's values, or added to the graph.

A node that cannot be read does not end the walk, so that one error can list them all.
"""

from __future__ import annotations

import collections
import dataclasses
import enum
import heapq
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

from tilefuse.errors import InvalidInput
from tilefuse.onnx_reader import (  # noqa: F401 (they register operators)
    attention,
    constants,
    elementwise,
    indexing,
    layers,
    layout,
    reductions,
    resize,
    shape_values,
    varying,
)
from tilefuse.onnx_reader.call import OPERATORS, Call, Dynamic, NotConstant, Operand, attributes_of
from tilefuse.onnx_reader.context import Context, element_type
from tilefuse.onnx_reader.lengths import BetterCapacity, Count, Extent, Length
from tilefuse.onnx_reader.model_file import MAX_WEIGHTS, ModelFile
from tilefuse.onnx_reader.ports import Port, shape_text
from tilefuse.onnx_reader.readout import Readout
from tilefuse.text import printable

READ_AT_LOAD = ("Constant", "ConstantOfShape", "If", "Range", "Shape", "Size")
#: Their results differ from run to run, or they may never end.
_NEVER_CONSTANT = ("Random", "Bernoulli", "Multinomial", "Loop", "Scan")


class _Unknown(enum.Enum):
    """What stands for a tensor behind a node that could not be read."""

    CONSTANT = enum.auto()
    DYNAMIC = enum.auto()


class Refusal(InvalidInput):
    """Lists all that cannot run."""

    #: The inputs behind operands that would have to be constant.
    inputs_to_fix: frozenset[str] = frozenset()


def read(
    file: ModelFile, inputs: Sequence[Port], fixed: Mapping[str, NDArray[Any]], capacities: Mapping[str, int]
) -> Reader:
    """`capacities` are those of integer tensors that are lengths. The inputs' shapes have those of open dimensions."""
    settled = {printable(name): capacity for name, capacity in capacities.items()}
    while True:
        try:
            reader = Reader(file, inputs, fixed, settled)
            break
        except BetterCapacity as better:
            settled[better.name] = better.capacity
    if unused := [name for name in settled if name not in reader.counts]:
        raise InvalidInput(
            f"{', '.join(unused)} can have no capacity: it is no single integer that depends on an input"
        )
    return reader


class Reader:
    """The graph's inputs are the model's, and then the sizes of the `dimensions`."""

    def __init__(
        self, file: ModelFile, inputs: Sequence[Port], fixed: Mapping[str, NDArray[Any]], capacities: Mapping[str, int]
    ) -> None:
        self._context = Context(file.opset, capacities)
        self.graph, self.exact_nodes = self._context.graph, self._context.exact_nodes
        #: By name, the inputs' dimensions that vary, and the computed integers that may be lengths.
        self.dimensions: dict[str, Count] = {}
        self.counts: dict[str, Count] = {}
        self.readout = Readout()
        self.outputs = self.readout.ports
        #: For each tensor that depends on an input, in order: the node that makes it, and the tensors that it reads.
        self.lineage: dict[str, tuple[str, list[str]]] = {}
        self._file = file
        self._tensors: dict[str, Operand | onnx.TensorProto | _Unknown] = dict(fixed)
        self._problems: dict[str, list[str]] = collections.defaultdict(list)
        self._computed_elements = 0
        self._not_constant: list[str] = []

        self._add_inputs(inputs)
        self._read(file.proto.graph)
        for output in file.proto.graph.output:
            self._add_output(Port.declared(output))
        if listed := [f"{problem} ({', '.join(names)})" for problem, names in self._problems.items()]:
            refusal = Refusal(f"cannot run {file.name}: " + "; ".join(listed))
            refusal.inputs_to_fix = frozenset(self._behind(self._not_constant) & {port.name for port in inputs})
            raise refusal
        self.readout.add_scalars(self.graph, self._context.checks)

    def _add_inputs(self, inputs: Sequence[Port]) -> None:
        tensors = []
        for port in inputs:
            shape = tuple(map(int, port.shape or ()))
            try:
                if port.dtype == np.uint8:
                    value = self.graph.byte_input(port.name, shape)
                else:
                    value = self.graph.input(port.name, shape, element_type(port.dtype))
                tensors.append(Dynamic(value, shape, port.dtype))
            except InvalidInput as error:
                raise InvalidInput(f"cannot run {self._file.name}: the input {port}: {error}") from error
        for port, x in zip(inputs, tensors, strict=True):
            extents = list[Extent](x.shape)
            for axis, name in port.varying:
                if name not in self.dimensions:
                    dtype = np.dtype(np.int64)
                    value = self.graph.input(f"the size of {name}", (), element_type(dtype))
                    self.dimensions[name] = Count(name, Dynamic(value, (), dtype), x.shape[axis], least=1)
                extents[axis] = Length(self.dimensions[name])
            varied = dataclasses.replace(x, extents=tuple(extents) if port.varying else None)
            self._tensors[port.name] = self._counting(port.name, varied, "")

    def _behind(self, names: list[str]) -> set[str]:
        """With all that their values depend on."""
        found = set(names)
        for name, (_, operands) in reversed(self.lineage.items()):
            found.update(operands if name in found else ())
        return found

    def _read(self, graph: onnx.GraphProto) -> None:
        self._tensors.update({tensor.name: tensor for tensor in graph.initializer})
        needed = _needed_nodes(graph)
        uses = collections.Counter(name for _, node in needed for name in _reads(node))
        uses.update(output.name for output in graph.output)
        own = {tensor.name for tensor in graph.initializer} | {name for _, node in needed for name in node.output}
        for index, node in needed:
            origin = printable(node.name or f"{printable(node.op_type)}_{index}")
            try:
                self._read_node(node, origin, [name for name in node.output if uses[name]])
            except InvalidInput as error:
                self._not_constant += error.tensors if isinstance(error, NotConstant) else []
                self._refuse(node, origin, str(error))
            except (ValueError, IndexError, TypeError, KeyError, ArithmeticError) as error:
                self._refuse(
                    node, origin, f"its inputs or attributes are malformed ({printable(str(error)).partition('. ')[0]})"
                )
            # A constant that nothing else reads leaves the host.
            for name in _reads(node):
                uses[name] -= 1
                if uses[name] == 0 and name in own and isinstance(self._tensors.get(name), np.ndarray):
                    self._context.forget(self._tensors.pop(name))

    def _tensor(self, name: str) -> Operand | _Unknown:
        if name not in self._tensors:
            raise InvalidInput(f"{printable(name)} is made by no node, and is no input or weight")
        tensor = self._tensors[name]
        if isinstance(tensor, onnx.TensorProto):
            tensor = self._tensors[name] = self._file.values(tensor)
        return tensor

    def _read_node(self, node: onnx.NodeProto, origin: str, wanted: list[str]) -> None:
        if node.domain not in ("", "ai.onnx"):
            raise InvalidInput(f"operators of the domain {printable(node.domain)} are not supported")
        if not isinstance(node.op_type, str) or not onnx.defs.has(node.op_type, self._file.opset):
            raise InvalidInput(f"opset {self._file.opset} has no such operator")
        operands = [self._tensor(name) if name else None for name in node.input]
        known = [operand for operand in operands if not isinstance(operand, _Unknown)]
        is_known = len(known) == len(operands)
        is_dynamic = any(isinstance(each, Dynamic) or each is _Unknown.DYNAMIC for each in operands)
        call = Call(self._context, node, origin, known)
        results: Sequence[Operand | _Unknown]
        if node.op_type in ("Shape", "Size"):
            results = [shape_values.measure(call) if is_known else _Unknown.CONSTANT]
        elif node.op_type == "If" and not is_dynamic:
            results = self._branch(node, known[0]) if is_known else [_Unknown.DYNAMIC] * len(node.output)
        elif not is_dynamic and not node.op_type.startswith(_NEVER_CONSTANT):
            results = self._compute(node, known) if is_known else [_Unknown.CONSTANT] * len(node.output)
        elif node.op_type in varying.RULES and node.op_type in READ_AT_LOAD and is_known and varying.is_involved(call):
            results = varying.translate(call)
        elif node.op_type in READ_AT_LOAD:
            raise NotConstant("its inputs", *node.input)
        else:
            _check_support(node, wanted)
            results = self._translate(call) if is_known else [_Unknown.DYNAMIC] * len(node.output)
        for name, result in zip(node.output, results, strict=False):
            self._tensors[name] = result
            if isinstance(result, Dynamic):
                self.graph.label(result.value, printable(name))
                self._context.makers[name] = node.op_type
                self.lineage[name] = (origin, _reads(node))

    def _branch(self, node: onnx.NodeProto, condition: Operand | None) -> list[Operand | _Unknown]:
        branch = attributes_of(node)["then_branch" if np.asarray(condition).item() else "else_branch"]
        self._read(branch)
        return [self._tensor(output.name) for output in branch.output]

    def _compute(self, node: onnx.NodeProto, operands: Sequence[Operand | None]) -> list[Operand]:
        arrays = {name: each for name, each in zip(node.input, operands, strict=True) if isinstance(each, np.ndarray)}
        if node.op_type == "Identity":
            return list(arrays.values())
        if node.op_type == "Constant" and node.attribute[0].name == "value":
            return [self._file.values(node.attribute[0].t)]
        results = constants.evaluate(node, self._file.opset, arrays)
        self._computed_elements += sum(result.size for result in results.values())
        if self._computed_elements > 2 * MAX_WEIGHTS:
            raise InvalidInput(f"the model's constants pass the limit of {2 * MAX_WEIGHTS:,} computed elements")
        return [results.get(name, np.zeros(0)) for name in node.output]

    def _translate(self, call: Call) -> list[Operand]:
        followed = shape_values.follow(call) or []
        known = [x for x in (shape_values.as_constant(call, elements) for elements in followed) if x is not None]
        if followed and len(known) == len(followed):
            return list(known)
        with np.errstate(all="ignore"):
            results = varying.translate(call) if varying.is_involved(call) else call.translated()
            results[0] = indexing.with_unexpanded(call, results[0], varying.is_elementwise(call.node.op_type))
        if followed:
            results = list(map(shape_values.with_elements, results, followed))
        # The largest of some indices, or the number of some truths, may be a length of up to as many as there are.
        is_count = call.node.op_type in ("ReduceMax", "ReduceSum")
        room = math.prod(call[0].shape) if is_count else None
        return [self._counting(name, x, call.origin, room) for name, x in zip(call.node.output, results, strict=False)]

    def _counting(self, name: str, x: Operand, origin: str, room: int | None = None) -> Operand:
        """An integer that may be the length of an axis, if it has a capacity or `room`."""
        capacity = self._context.capacities.get(printable(name))
        is_number = x.dtype.kind in "iu" and x.dtype.itemsize >= 4 and math.prod(x.shape) == 1
        if not isinstance(x, Dynamic) or not is_number or (capacity is None and room is None):
            return x
        scalar = Dynamic(self.graph.add("reshape", [x.value], {"shape": []}, origin)[0], (), x.dtype)
        count = self.counts[printable(name)] = Count(printable(name), scalar, capacity, guess=room or capacity)
        return dataclasses.replace(x, elements=(Length(count),))

    def _refuse(self, node: onnx.NodeProto, origin: str, problem: str) -> None:
        """Notes the problem, and goes on with the shapes that the standard gives the node's outputs."""
        self._problems[f"{printable(node.op_type)}: {problem}"].append(origin)
        self._tensors.update(dict.fromkeys(node.output, _Unknown.DYNAMIC))
        types, arrays = {}, {}
        for name in filter(None, node.input):
            operand = self._tensors.get(name)
            if isinstance(operand, np.ndarray):
                types[name], arrays[name] = constants.type_of(operand.dtype, operand.shape), operand
            elif isinstance(operand, Dynamic) and not operand.extents:
                types[name] = constants.type_of(operand.dtype, operand.shape)
            else:
                return
        if not isinstance(node.op_type, str) or not isinstance(node.domain, str):
            return
        for name, (dtype, shape) in constants.infer_outputs(node, self._file.opset, types, arrays).items():
            try:
                stand_in = self.graph.input(f"{printable(name)} of {origin}", shape, element_type(dtype))
            except (InvalidInput, TypeError):
                continue
            self._tensors[name] = Dynamic(stand_in, shape, dtype)

    def _add_output(self, port: Port) -> None:
        try:
            tensor = self._tensor(port.name)
            if isinstance(tensor, _Unknown) or any(port.name == other.name for other in self.outputs):
                return
            if not port.accepts(tensor.shape) and not self._problems:
                raise InvalidInput(
                    f"it is declared as {shape_text(port.shape)}, but comes out as {shape_text(tensor.shape)}"
                )
            self.readout.add(self.graph, port, tensor)
        except InvalidInput as error:
            self._problems[f"output: {error}"].append(printable(port.name))


def _reads(node: onnx.NodeProto) -> list[str]:
    """With all that the graphs inside it read."""
    inner = [each.g for each in node.attribute if each.HasField("g")]
    names = [*node.input, *(output.name for graph in inner for output in graph.output)]
    return [name for name in names if name] + [name for graph in inner for each in graph.node for name in _reads(each)]


def _needed_nodes(graph: onnx.GraphProto) -> list[tuple[int, onnx.NodeProto]]:
    """Those that lead to an output, with their numbers, each after those that it reads from."""
    nodes = list(graph.node)
    makers = {name: index for index, node in enumerate(nodes) for name in node.output if name}
    awaited: dict[int, set[int]] = {}
    readers = collections.defaultdict(list)
    pending = [makers[output.name] for output in graph.output if output.name in makers]
    while pending:
        if (index := pending.pop()) not in awaited:
            awaited[index] = {makers[name] for name in _reads(nodes[index]) if name in makers}
            pending += awaited[index]
            for maker in awaited[index]:
                readers[maker].append(index)
    ready = sorted(index for index, others in awaited.items() if not others)
    order = []
    while ready:
        order.append(index := heapq.heappop(ready))
        for reader in readers[index]:
            awaited[reader].remove(index)
            if not awaited[reader]:
                heapq.heappush(ready, reader)
    if len(order) < len(awaited):
        raise InvalidInput("the model's nodes form a cycle")
    return [(index, nodes[index]) for index in order]


def _check_support(node: onnx.NodeProto, wanted: Sequence[str]) -> None:
    """All that can be told without shapes."""
    if node.op_type not in OPERATORS:
        raise InvalidInput("not supported")
    operator = OPERATORS[node.op_type]
    problems = [
        f"the attribute {printable(name)} = {printable(str(value))[:80]} is not supported"
        for name, value in attributes_of(node).items()
        if name not in operator.attributes or value not in (operator.attributes[name] or [value])
    ]
    if operator.outputs is not None:
        extra = [printable(name) for name in node.output[operator.outputs :] if name in wanted]
        problems += [f"its further output {name} is not supported" for name in extra]
    if problems:
        raise InvalidInput(", and ".join(problems))
