"""tilefuse as a backend of ONNX's standard interface, which `onnx.backend.test` drives.

That interface gives the inputs only to `run`, and its models take weights, shapes and axes as inputs. So a model is
compiled when it first runs, with those inputs fixed that an operator needs as constants, and again if they change.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx.backend import base

from tilefuse import network
from tilefuse.errors import InvalidInput
from tilefuse.onnx_reader.model_file import ModelFile
from tilefuse.onnx_reader.ports import check_names, input_ports
from tilefuse.onnx_reader.reader import Refusal

Arrays = dict[str, NDArray[Any]]


class BackendRep(base.BackendRep):
    def __init__(self, model: onnx.ModelProto, precision: str, device: Any) -> None:
        self._model = ModelFile(model).proto
        self._ports = input_ports(self._model)
        self._precision, self._device = precision, device
        self._network: network.Network | None = None
        self._fixed: Arrays = {}

    def run(self, inputs: Any, **kwargs: Any) -> tuple[Any, ...]:
        """`inputs` is a list in the model's order, a dict, or one array. The outputs also answer to their names."""
        arrays = self._named(inputs)
        if self._network is None or not self._suits(self._network, arrays):
            self._network = None
            self._network = self._compile(arrays)
        outputs = self._network.run({name: array for name, array in arrays.items() if name not in self._fixed})
        names = [output.name for output in self._model.graph.output]
        return base.namedtupledict("Outputs", names)(*(outputs[name] for name in names))

    def _named(self, inputs: Any) -> Arrays:
        if not isinstance(inputs, Mapping):
            listed = inputs if isinstance(inputs, Sequence) else [inputs]
            if len(listed) != len(self._ports):
                raise InvalidInput(f"the model has {len(self._ports)} inputs, but got {len(listed)}")
            inputs = {port.name: array for port, array in zip(self._ports, listed, strict=True)}
        check_names(self._ports, inputs)
        if missing := [str(port) for port in self._ports if port.name not in inputs]:
            raise InvalidInput(f"the input {', '.join(missing)} is missing")
        return {name: np.asarray(array) for name, array in inputs.items()}

    def _suits(self, compiled: network.Network, arrays: Arrays) -> bool:
        return all(port.shape == arrays[port.name].shape for port in compiled.inputs) and all(
            np.array_equal(array, arrays[name]) for name, array in self._fixed.items()
        )

    def _compile(self, arrays: Arrays) -> network.Network:
        # An empty input has nothing to put on the device.
        fixed = {name for name, array in arrays.items() if array.size == 0}
        shapes = {name: array.shape for name, array in arrays.items()}
        while True:
            self._fixed = {name: arrays[name].copy() for name in fixed}
            try:
                return network.compile(self._model, shapes, self._precision, self._device, fixed=self._fixed)
            except Refusal as refusal:
                if refusal.inputs_to_fix <= fixed:
                    raise
                fixed |= refusal.inputs_to_fix


class Backend(base.Backend):
    @classmethod
    def supports_device(cls, device: str) -> bool:
        """ONNX knows only CPU and CUDA, and the emulator runs on the former."""
        return device.partition(":")[0] == "CPU"

    @classmethod
    def prepare(cls, model: onnx.ModelProto, device: str = "CPU", **kwargs: Any) -> BackendRep:
        """Takes `precision`, which is "precise" by default, and `ttnn_device`, a device of either ttnn."""
        if not cls.supports_device(device):
            raise InvalidInput(f"the device must be CPU, but is {device}; give a card as ttnn_device")
        return BackendRep(model, kwargs.get("precision", "precise"), kwargs.get("ttnn_device"))

    @classmethod
    def run_node(
        cls,
        node: onnx.NodeProto,
        inputs: Any,
        device: str = "CPU",
        outputs_info: Sequence[tuple[np.dtype[Any], tuple[int, ...]]] | None = None,
        **kwargs: Any,
    ) -> tuple[Any, ...]:
        """Also takes `opset_version`. The outputs' types are inferred."""
        arrays = dict(zip(filter(None, node.input), map(np.asarray, inputs), strict=True))
        declared = [
            onnx.helper.make_tensor_value_info(name, onnx.helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
            for name, x in arrays.items()
        ]
        outputs = [onnx.ValueInfoProto(name=name) for name in node.output if name]
        opset = onnx.helper.make_opsetid("", kwargs.get("opset_version", onnx.defs.onnx_opset_version()))
        model = onnx.helper.make_model(onnx.helper.make_graph([node], "node", declared, outputs), opset_imports=[opset])
        return cls.run_model(onnx.shape_inference.infer_shapes(model), arrays, device, **kwargs)


# ONNX's test runner takes a module as well as a class.
is_compatible = Backend.is_compatible
prepare = Backend.prepare
run_model = Backend.run_model
run_node = Backend.run_node
supports_device = Backend.supports_device
