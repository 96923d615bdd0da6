"""Small ONNX models with seeded weights, and their results on a device and in ONNX Runtime."""

from pathlib import Path

import ml_dtypes
import numpy as np
import onnx
import onnxruntime
from formulas import assert_close

import tilefuse
from tilefuse import _core
from tilefuse.proof.bench.networks.builder import Builder
from tilefuse.proof.conformance.inputs import stand_in_device


def rounded(values):
    """Values that bf16 holds exactly, so that only the arithmetic is measured."""
    return np.asarray(values, np.float32).astype(ml_dtypes.bfloat16).astype(np.float32)


def cores_of(program):
    return sum(
        (each.end.x - each.start.x + 1) * (each.end.y - each.start.y + 1) for each in program.kernels[0].core_ranges
    )


class Model(Builder):
    def gaussian(self, *shape, scale=1.0):
        return rounded(self.random.standard_normal(shape) * scale)

    def proto(self, *outputs, kind=onnx.TensorProto.FLOAT):
        return self.model([onnx.helper.make_tensor_value_info(name, kind, None) for name in outputs])

    def reference(self, *outputs, **options):
        settings = onnxruntime.SessionOptions()
        settings.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        settings.intra_op_num_threads, settings.log_severity_level = 1, 3
        return onnxruntime.InferenceSession(self.proto(*outputs, **options).SerializeToString(), settings).run(
            None, self.arrays
        )

    def check(self, device, *outputs, tolerance=8e-3, precision="default", **options):
        """Holds each element to ONNX Runtime's, with poison in all padding.

        Returns the names of the programs, and leaves the specs of what they made in `results`.
        """
        backend = PoisonedPadding(device.emulator)
        self.results = backend.results
        network = tilefuse.compile(
            self.proto(*outputs, **options), precision=precision, device=stand_in_device(backend)
        )
        backend.poisons_writes = True
        for actual, expected in zip(
            network.run(self.arrays).values(), self.reference(*outputs, **options), strict=True
        ):
            assert actual.dtype == expected.dtype
            if tolerance == 0:
                np.testing.assert_array_equal(actual, expected, strict=True)
            else:
                assert_close(actual, expected, tolerance)
        return [program.name.partition(" ")[0] for program in network.programs()]

    def families(self, device, *outputs):
        """The folders that the programs' kernels come from."""
        programs = tilefuse.compile(self.proto(*outputs), device=device).programs()
        return {Path(program.kernels[0].kernel_source).parents[1].name for program in programs}


class _Buffer(_core.Buffer):
    def __init__(self, backend, inner):
        super().__init__()
        self._backend, self.inner = backend, inner

    def backend(self):
        return self._backend

    def address(self):
        return self.inner.address()

    def is_allocated(self):
        return self.inner.is_allocated()

    def deallocate(self):
        self.inner.deallocate()


class PoisonedPadding(_core.Backend):
    """An emulator on which the padding of each program's last result is NaN, and later that of what the host writes."""

    def __init__(self, emulator):
        super().__init__(emulator.board())
        self.emulator, self.poisons_writes = emulator, False
        #: For each launch, the addresses of its tensors, and the spec of the last one.
        self.addresses, self.results = [], []

    def allocate(self, spec):
        return _core.Tensor(spec, _Buffer(self, self.emulator.allocate(spec).buffer))

    def write(self, tensor, pages):
        self.emulator.write(_inner(tensor), pages)
        if self.poisons_writes:
            self._poison(_inner(tensor))

    def read(self, tensor, pages):
        self.emulator.read(_inner(tensor), pages)

    def launch(self, program, tensors):
        self.addresses.append([tensor.address() for tensor in tensors])
        self.results.append(tensors[-1].spec)
        self.emulator.launch(program, [_inner(tensor) for tensor in tensors])
        if tensors[-1].format != _core.DataFormat.Bfp8_b:
            self._poison(_inner(tensors[-1]))

    def l1_limit(self):
        return self.emulator.l1_limit()

    def _poison(self, tensor):
        pages = np.empty(tensor.spec.packed_bytes(), np.uint8)
        self.emulator.read(tensor, pages)
        self.emulator.write(tensor, _core.to_pages(tensor.spec, _core.from_pages(tensor.spec, pages)))


def _inner(tensor):
    return _core.Tensor(tensor.spec, tensor.buffer.inner)
