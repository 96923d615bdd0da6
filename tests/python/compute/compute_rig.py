"""Runs a compute kernel by itself, on circular buffers that lie over the test's bytes.

One kernel holds many cases and a runtime argument picks among them, so that a table of tests costs one compilation.
"""

from dataclasses import dataclass, field

import numpy as np

FIRST_OUTPUT = 16
BUFFER_COUNT = 64


@dataclass(frozen=True)
class Format:
    dtype: str
    tile_bytes: int
    element: type | None = None


FORMATS = {
    "Float16_b": Format("bfloat16", 2048, np.uint16),
    "Float32": Format("float32", 4096, np.float32),
    "Bfp8_b": Format("bfloat8_b", 1088),
    "Int32": Format("int32", 4096, np.int32),
    "UInt32": Format("uint32", 4096, np.uint32),
    "UInt16": Format("uint16", 2048, np.uint16),
    "UInt8": Format("uint8", 1024, np.uint8),
}


def to_faces(tiles, rows=32):
    """Row-major tiles in the order in which they lie in L1."""
    return np.asarray(tiles).reshape(-1, min(rows, 16), 2, 16).swapaxes(1, 2).reshape(-1, rows, 32)


def from_faces(tiles, rows=32):
    return np.asarray(tiles).reshape(-1, 2, min(rows, 16), 16).swapaxes(1, 2).reshape(-1, rows, 32)


def bits_of(value):
    return np.asarray(value, np.float32).view(np.uint32)


def truncated(values, mantissa_bits=7):
    return (bits_of(values) >> (23 - mantissa_bits) << (23 - mantissa_bits)).view(np.float32)


def nearest_bf16(values):
    bits = bits_of(values)
    return truncated((bits + np.uint32(0x7FFF) + (bits >> 16 & 1)).astype(np.uint32).view(np.float32))


def encode(tiles, format_name, rows=32):
    stored = to_faces(tiles, rows)
    if format_name == "Float16_b":
        stored = bits_of(stored) >> 16
    return stored.astype(FORMATS[format_name].element).tobytes()


def decode(data, format_name, rows=32):
    stored = np.frombuffer(data, FORMATS[format_name].element)
    if format_name == "Float16_b":
        stored = (stored.astype(np.uint32) << 16).view(np.float32)
    return from_faces(stored, rows)


@dataclass
class Kernel:
    """Buffers below FIRST_OUTPUT are pushed and waited for before a case begins, and the others are reserved."""

    headers: list[str]
    formats: dict[int, str]
    cases: dict[str, str]
    config: dict = field(default_factory=dict)
    to_dest: tuple[int, ...] = ()
    preamble: str = ""
    buffer_tiles: int = 8
    #: Of the buffers whose tiles have fewer than 32.
    rows: dict[int, int] = field(default_factory=dict)

    def source(self):
        lines = [self.preamble, *(f'#include "{header}"' for header in self.headers), "void kernel_main() {"]
        for index in self.formats:
            calls = (
                ["cb_reserve_back", "cb_push_back", "cb_wait_front"] if index < FIRST_OUTPUT else ["cb_reserve_back"]
            )
            lines += [f"{call}({index}, {self.buffer_tiles});" for call in calls]
        lines.append("switch (get_common_arg_val<uint32_t>(0)) {")
        lines += [f"case {number}: {{ {body} break; }}" for number, body in enumerate(self.cases.values())]
        return "\n".join([*lines, "}", "}"])


class Rig:
    def __init__(self, ttnn, device, download):
        self.ttnn, self.device, self.download = ttnn, device, download
        self.core = ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(0, 0), ttnn.CoreCoord(0, 0))])

    def run(self, kernel, case, tiles, output):
        """`tiles` holds arrays of tiles by buffer. Returns all the tiles of buffer `output`."""
        contents = {
            index: encode(values, kernel.formats[index], kernel.rows.get(index, 32)) for index, values in tiles.items()
        }
        return decode(
            self.run_bytes(kernel, case, contents, output), kernel.formats[output], kernel.rows.get(output, 32)
        )

    def run_bytes(self, kernel, case, contents, output):
        ttnn = self.ttnn
        tensors, buffers = {}, []
        for index, format_name in kernel.formats.items():
            tile = ttnn.Tile([kernel.rows.get(index, 32), 32])
            dtype = getattr(ttnn, FORMATS[format_name].dtype)
            tile_bytes = tile.get_tile_size(dtype)
            tensors[index] = self._shard(contents.get(index, b"").ljust(kernel.buffer_tiles * tile_bytes, b"\0"))
            buffer = ttnn.cb_descriptor_from_sharded_tensor(index, tensors[index])
            buffer.format_descriptors = [ttnn.CBFormatDescriptor(index, dtype, tile_bytes, ttnn.TileDescriptor(tile))]
            buffers.append(buffer)
        descriptor = ttnn.KernelDescriptor(
            kernel_source=kernel.source(),
            source_type=ttnn.KernelDescriptor.SourceType.SOURCE_CODE,
            core_ranges=self.core,
            common_runtime_args=[list(kernel.cases).index(case)],
            config=self._config(kernel),
        )
        ttnn.generic_op(
            list(tensors.values()), ttnn.ProgramDescriptor(kernels=[descriptor], semaphores=[], cbs=buffers)
        )
        return self.download(tensors[output]).tobytes()

    def _shard(self, data):
        ttnn = self.ttnn
        words = np.frombuffer(data, np.uint32).reshape(1, -1).copy()
        shard = ttnn.ShardSpec(self.core, list(words.shape), ttnn.ShardOrientation.ROW_MAJOR)
        memory = ttnn.MemoryConfig(ttnn.TensorMemoryLayout.HEIGHT_SHARDED, ttnn.BufferType.L1, shard)
        return ttnn.Tensor(
            tensor=words, data_type=ttnn.uint32, device=self.device, layout=ttnn.ROW_MAJOR_LAYOUT, mem_config=memory
        )

    def _config(self, kernel):
        ttnn = self.ttnn
        fidelity = getattr(ttnn.MathFidelity, kernel.config.get("math_fidelity", "HiFi4"))
        config = ttnn.ComputeConfigDescriptor(**kernel.config | {"math_fidelity": fidelity})
        modes = ttnn.UnpackToDestMode
        config.unpack_to_dest_mode = [
            modes.UnpackToDestFp32 if index in kernel.to_dest else modes.Default for index in range(BUFFER_COUNT)
        ]
        return config


def in_dest(math, tiles=1, output=FIRST_OUTPUT, pack=None):
    """Kernel code for one round through DEST, which packs its first `tiles` slots unless `pack` says otherwise."""
    if pack is None:
        pack = "".join(f"pack_tile({slot}, {output});" for slot in range(tiles))
    return f"tile_regs_acquire(); {math} tile_regs_commit(); tile_regs_wait(); {pack} tile_regs_release();"
