"""Calls of the unpacker, matrix unit and packer, with their results in NumPy.

The inputs are small integers, so every right result is exact.
"""

from dataclasses import dataclass, field

import numpy as np
from compute_rig import Kernel, from_faces, in_dest, to_faces, truncated

BUFFERS = {
    "A": (0, "Float16_b"),
    "B": (1, "Float16_b"),
    "WIDE": (2, "Float32"),
    "EXACT": (3, "Float32"),
    "SCALER": (4, "Float16_b"),
    "INTS": (5, "Int32"),
    "SHORTS": (6, "UInt16"),
    "BYTES": (7, "UInt8"),
    "OUT": (16, "Float32"),
    "OUT_BF16": (17, "Float16_b"),
    "OUT_INTS": (18, "Int32"),
    "OUT_SHORTS": (19, "UInt16"),
    "OUT_BYTES": (20, "UInt8"),
}

_random = np.random.default_rng(1)
A, B, WIDE = _random.integers(-7, 8, (3, 8, 32, 32)).astype(np.float32)
EXACT = _random.standard_normal((8, 32, 32), np.float32)
INTS = _random.integers(-(2**31), 2**31, (8, 32, 32), np.int32)
SHORTS = _random.integers(0, 2**16, (8, 32, 32), np.uint16)
BYTES = _random.integers(0, 2**8, (8, 32, 32), np.uint8)
SCALER = np.zeros((8, 32, 32), np.float32)
SCALER[0, ::16], SCALER[1, ::16] = 1, 0.5
SCALER[6], WIDE[6], WIDE[7] = 1, 1, EXACT[7]
#: Values that seldom repeat, for maxima.
SCALER[2:5], SCALER[5] = _random.integers(-255, 256, (3, 32, 32)), _random.integers(240, 256, (32, 32))
INPUTS = dict(enumerate([A, B, WIDE, EXACT, SCALER, INTS, SHORTS, BYTES]))

START = "compute_kernel_hw_startup(A, B, OUT);"
START_MATMUL = "compute_kernel_hw_startup<SrcOrder::Reverse>(A, B, OUT);"
OPERATIONS = {"add": np.add, "sub": np.subtract, "mul": np.multiply}
BROADCASTS = {"rows": ("ROW", np.s_[:1]), "cols": ("COL", np.s_[:, :1]), "scalar": ("SCALAR", np.s_[:1, :1])}


def full(part):
    return np.broadcast_to(part, (32, 32))


def padded(part):
    return np.pad(part, [(0, 32 - part.shape[0]), (0, 32 - part.shape[1])])


def tilized(row_major, width):
    """What a buffer's bytes hold when they are read as rows of `width` tiles."""
    return to_faces(row_major).reshape(-1, 32, width, 32).swapaxes(1, 2).reshape(-1, 32, 32)


def untilized(tiles, width):
    return from_faces(np.reshape(tiles, (-1, width, 32, 32)).swapaxes(1, 2))


@dataclass
class Table:
    headers: list[str]
    config: dict
    preamble: str = ""
    code: dict = field(default_factory=dict)
    results: dict = field(default_factory=dict)

    def add(self, name, code, expected, output="OUT"):
        assert name not in self.code
        self.code[name] = code
        self.results[name] = (BUFFERS[output][0], np.reshape(expected, (-1, 32, 32)))

    def kernel(self):
        names = ", ".join(f"{name} = {index}" for name, (index, _) in BUFFERS.items())
        preamble = f"#include <cstdint>\nnamespace cb {{ constexpr uint32_t {names}; }}\n{self.preamble}"
        cases = {name: f"using namespace cb; {code}" for name, code in self.code.items()}
        return Kernel(self.headers, dict(BUFFERS.values()), cases, self.config, (BUFFERS["EXACT"][0],), preamble)


def copied(buffer, tile=0, output="OUT"):
    return f"copy_init({buffer});" + in_dest(f"copy_tile({buffer}, {tile}, 0);", output=output)


def add_copies(table):
    table.add("copy", START + copied("A", 3), A[3])
    table.add("copy_block", START + "copy_init(A);" + in_dest("copy_block(A, 2, 1, 3);", 4), [0 * A[0], *A[2:5]])
    table.add("fp32 through SrcA", "init_sfpu(WIDE, OUT);" + copied("WIDE", 7), truncated(WIDE[7], 10))
    table.add("fp32 to DEST", "unary_op_init_common(EXACT, OUT);" + in_dest("copy_tile(EXACT, 1, 0);"), EXACT[1])
    for name, values in [("INTS", INTS), ("SHORTS", 0 * SHORTS), ("BYTES", BYTES)]:  # UInt16 needs a 16-bit DEST
        start = f"compute_kernel_hw_startup({name}, OUT_{name});"
        table.add(f"copy {name}", start + copied(name, 1, f"OUT_{name}"), values[1], f"OUT_{name}")

    for name, format_value, expected in [("EXACT", 0, np.floor(EXACT[0] + 0.5)), ("INTS", 8, INTS[0])]:
        how = f"<{format_value}, uint32_t(DataFormat::UInt16)>"
        math = f"copy_tile({name}, 0, 0); typecast_tile_init{how}(); typecast_tile{how}(0);"
        code = f"init_sfpu({name}, OUT_SHORTS);" + in_dest(math, output="OUT_SHORTS")
        table.add(f"typecast of {name} to UInt16", code, np.clip(expected, 0, 2**16 - 1), "OUT_SHORTS")

    faces = A[0].reshape(2, 16, 2, 16)
    for flags, axes in [("1, 1", (2, 3, 0, 1)), ("1, 0", (2, 1, 0, 3)), ("0, 1", (0, 3, 2, 1))]:
        code = START + f"copy_init(A, {flags});" + in_dest("copy_tile(A, 0, 0);")
        table.add(f"copy_init({flags})", code, faces.transpose(axes))
    for name, values in [("A", A), ("EXACT", EXACT)]:
        start = f"compute_kernel_hw_startup({name}, OUT);"
        math = f"transpose_tile({name}, 0, 0); transpose_block({name}, 1, 1, 2);"
        table.add(f"transpose {name}", start + f"transpose_init({name});" + in_dest(math, 3), values[:3].swapaxes(1, 2))
        for kind, part in list(BROADCASTS.values())[name == "A" :]:  # a 16-bit row is refused in an fp32 DEST
            how = f"<BroadcastType::{kind}>"
            code = f"unary_bcast_init{how}({name});" + in_dest(f"unary_bcast{how}({name}, 1, 0);")
            table.add(
                f"unary_bcast {kind} {name}", start + code + f"unary_bcast_uninit{how}({name});", full(values[1][part])
            )
    math = "copy_tile(EXACT, 0, 0); transpose_dest_init<true>(); transpose_dest<true>(0);"
    table.add("transpose_dest", "init_sfpu(EXACT, OUT);" + in_dest(math), EXACT[0].T)

    value = "fill_tile_init();" + in_dest("fill_tile_bitcast(0, read_tile_value(EXACT, 2, 17));")
    table.add("read_tile_value", START + value, full(EXACT[2, 1, 1]))
    distance = "get_tile_address(A, 3) - get_tile_address(A, 0)"
    table.add("get_tile_address", START + "fill_tile_init();" + in_dest(f"fill_tile(0, {distance});"), full(3 * 2048))


def add_reconfigurations(table):
    """Each starts from bf16 operands and must leave the unpackers ready for fp32 in SrcA, SrcB or both."""
    for family, tail in [
        ("reconfig_data_format", ""),
        ("reconfig_data_format", "_skip_int8"),
        ("reconfig_full_operand", ""),
    ]:
        for call, first, second in [
            (f"{family}{tail}(WIDE, B)", "WIDE", "B"),
            (f"{family}{tail}<SrcOrder::Reverse>(WIDE, A)", "A", "WIDE"),
            (f"{family}{tail}(A, WIDE, B, WIDE)", "WIDE", "WIDE"),
            (f"{family}{tail}<SrcOrder::Reverse>(B, WIDE, A, A)", "A", "WIDE"),
            (f"{family}_srca{tail}(WIDE)", "WIDE", "B"),
            (f"{family}_srca{tail}(A, WIDE)", "WIDE", "B"),
            (f"{family}_srcb{tail}(WIDE)", "A", "WIDE"),
            (f"{family}_srcb{tail}(B, WIDE)", "A", "WIDE"),
        ]:
            code = f"{call}; sub_init({first}, {second});" + in_dest(f"sub_tiles({first}, {second}, 0, 1, 0);")
            table.add(call, START + code, INPUTS[BUFFERS[first][0]][0] - INPUTS[BUFFERS[second][0]][1])
    idle = "reconfig_tile_shape(A, B); reconfig_tile_shape_srca(A); reconfig_tile_shape_srcb(A, B); dummy_pack(OUT);"
    table.add(
        "calls that change nothing",
        START
        + idle
        + "dbg_halt(); dbg_unhalt(); dummy_unpack(A); UNPACK(get_tile_l1_byte_address(A, 0));"
        + copied("A"),
        A[0],
    )
    for call in ["(OUT_BF16)", "(OUT, OUT_BF16)", "<true>(OUT_BF16)"]:
        code = START + f"pack_reconfig_data_format{call}; pack_init(OUT_BF16);" + copied("A", output="OUT_BF16")
        table.add(f"pack_reconfig_data_format{call}", code, A[0], "OUT_BF16")


def add_products(table):
    twice = in_dest("matmul_tiles(A, B, 0, 1, 0); matmul_tiles(A, B, 2, 3, 0);") + "mm_uninit(A, B);"
    table.add("matmul_tiles", START_MATMUL + "matmul_init(A, B);" + twice, A[0] @ B[1] + A[2] @ B[3])
    table.add("matmul transposed", START_MATMUL + "matmul_init(A, B, 1);" + twice, A[0] @ B[1].T + A[2] @ B[3].T)
    for rows, columns in [(1, 4), (2, 2), (4, 1), (3, 1)]:
        shape = f"0, {columns}, {rows}, 2"
        math = "".join(f"matmul_block(A, B, {k}, {k * columns}, 0, {shape});" for k in range(2))
        left, right = A[: rows * 2].reshape(rows, 2, 32, 32), B[: 2 * columns].reshape(2, columns, 32, 32)
        code = START_MATMUL + f"matmul_block_init(A, B, {shape});" + in_dest(math, rows * columns)
        table.add(f"matmul_block {rows}x{columns}", code, np.einsum("rkij,kcjl->rcil", left, right))
    mixed = "compute_kernel_hw_startup<SrcOrder::Reverse>(A, WIDE, OUT); matmul_init(A, WIDE);"
    table.add("matmul of two formats", mixed + in_dest("matmul_tiles(A, WIDE, 0, 1, 0);"), A[0] @ WIDE[1])


def add_elementwise(table):
    for name, operation in OPERATIONS.items():
        init, first = f"{name}_init(A, B);", f"{name}_tiles(A, B, 0, 1, 0);"
        code = START + init + in_dest(first + f"{name}_block(A, B, 2, 4, 1, 2);", 3)
        table.add(name, code, operation(A[[0, 2, 3]], B[[1, 4, 5]]))
        twice = in_dest(first + f"{name}_tiles(A, B, 2, 3, 0);")
        earlier, later = operation(A[0], B[1]), operation(A[2], B[3])
        table.add(f"{name} twice", START + init + twice, later + earlier * (name == "mul"))
        accumulating = f"binary_tiles_init<true, EltwiseBinaryType::ELW{name.upper()}>(A, B, true);"
        table.add(f"{name} accumulating", START + accumulating + twice, earlier + later)

        for source, expected in [("A", operation(A[0], B[1])), ("B", operation(B[1], A[0]))]:
            how = f"<EltwiseBinaryReuseDestType::DEST_TO_SRC{source}>"
            math = f"copy_init(A); copy_tile(A, 0, 0); {name}_reuse_dest_init{how}(B);"
            math += f"{name}_reuse_dest_tiles{how}(B, 1, 0);"
            table.add(f"{name} reusing DEST as Src{source}", START + in_dest(math), expected)

        for suffix, (kind, part) in BROADCASTS.items():
            how = f"<EltwiseBinaryType::ELW{name.upper()}, BroadcastType::{kind}>"
            math = f"{name}_bcast_{suffix}_init(A, B); {name}_tiles_bcast_{suffix}(A, B, 0, 1, 0);"
            math += f"bcast_init{how}(A, B); any_tiles_bcast{how}(A, B, 0, 1, 1);"
            math += f"{name}_tiles_bcast<BroadcastType::{kind}>(A, B, 0, 1, 2);"
            table.add(f"{name} broadcast {suffix}", START + in_dest(math, 3), [operation(A[0], B[1][part])] * 3)
    for source, mantissa_bits in [("A", 10), ("B", 7)]:
        how, other = f"<EltwiseBinaryReuseDestType::DEST_TO_SRC{source}>", "SCALER" if source == "A" else "WIDE"
        math = f"copy_init(WIDE); copy_tile(WIDE, 7, 0); mul_reuse_dest_init{how}({other});"
        code = "compute_kernel_hw_startup(WIDE, SCALER, OUT);" + in_dest(
            math + f"mul_reuse_dest_tiles{how}({other}, 6, 0);"
        )
        # The multiplier leaves out the last of SrcA's ten bits.
        table.add(f"DEST is cut to the format of Src{source}", code, truncated(WIDE[7], min(mantissa_bits, 9)))
    code = START + "add_bcast_rows_init(A, B);" + in_dest("add_tiles_bcast_rows(A, B, 0, 1, 0, 21);")
    table.add("broadcast of a chosen row", code, A[0] + B[1, 21])


def add_reductions(table):
    for dimension, axis in [("ROW", 1), ("COL", 0), ("SCALAR", (0, 1))]:
        for pool, fold, scaler in [("SUM", np.sum, 0), ("AVG", np.sum, 1), ("MAX", np.max, 0)]:
            how = f"<PoolType::{pool}, ReduceDim::REDUCE_{dimension}>"
            math = f"reduce_block{how}(A, SCALER, 0, {scaler}, 0, 2); reduce_tile{how}(A, SCALER, 2, {scaler}, 0);"
            scale = SCALER[scaler, 0, 0] ** np.size(axis)
            parts = [fold(tile, axis, keepdims=True) * scale for tile in A[:3]]
            code = START + f"reduce_init{how}(A, SCALER, OUT);" + in_dest(math, 2) + "reduce_uninit();"
            expected = [padded(fold([parts[0], parts[2]], 0)), padded(parts[1]), A[0]]
            table.add(f"reduce {pool} {dimension}", code + copied("A"), expected)
    how = "<PoolType::SUM, ReduceDim::REDUCE_ROW>"
    code = f"compute_kernel_hw_startup(SCALER, WIDE, OUT); reduce_init{how}(WIDE, SCALER, OUT);"
    code += in_dest(f"reduce_tile{how}(WIDE, SCALER, 0, 0, 0);") + "reduce_uninit();"
    table.add("a row sum takes its data in SrcB", code, padded(WIDE[0].sum(1, keepdims=True)))


def add_packing(table):
    start, four = START + "copy_init(A);", "copy_block(A, 0, 0, 4);"
    table.add("pack_block", start + in_dest(four, pack="pack_tile(3, OUT); pack_block(1, OUT, 2);"), A[[3, 1, 2]])
    table.add("in order", start + in_dest(four, pack="pack_tile(0, OUT, 1); pack_tile(1, OUT, 0);"), A[:2])
    table.add(
        "out of order", start + in_dest(four, pack="pack_tile<true>(0, OUT, 1); pack_tile<true>(1, OUT, 0);"), A[[1, 0]]
    )
    for output in ["OUT", "OUT_BF16"]:
        pack = f"pack_tile<true>(0, {output}, 0); pack_reconfig_l1_acc(1); pack_tile<true>(1, {output}, 0);"
        pack += f"pack_reconfig_l1_acc(0); pack_tile<true>(2, {output}, 1);"
        code = f"init_sfpu(A, {output});" + in_dest(four, pack=pack)
        table.add(f"L1 accumulation in {output}", code, [A[0] + A[1], A[2]], output)
    for config, expected in [
        ("zero()", np.maximum(A[0], 0)),
        ("min_threshold(0x4040)", np.where(A[0] > 3, A[0], 0)),
        ("max_threshold(0x4040)", np.clip(A[0], 0, 3)),
    ]:
        code = f"pack_relu_config(ReluConfig::{config});" + copied("A") + "pack_relu_config(ReluConfig::none());"
        table.add(f"ReLU {config}", START + code + copied("A"), [expected, A[0]])

    table.add("release clears", start + in_dest(four, 0) + in_dest("", 0) + in_dest("", 4), np.zeros((4, 32, 32)))
    fill = "tile_regs_acquire(); copy_tile(A, {}, 0); tile_regs_commit();"
    drain = "tile_regs_wait(); pack_tile(0, OUT); tile_regs_release();"
    table.add(
        "math runs a half ahead", start + fill.format(0) + fill.format(1) + drain + fill.format(2) + 2 * drain, A[:3]
    )
    table.add("acquire_dst", start + "acquire_dst(); copy_tile(A, 1, 0); pack_tile(0, OUT); release_dst();", A[1])


def add_layouts(table):
    for init, prefix, uninit in [
        ("tilize_init(A, 3, OUT_BF16)", "", "tilize_uninit(A, OUT_BF16)"),
        ("fast_tilize_init(A, 3, OUT_BF16)", "fast_", "fast_tilize_uninit(A, OUT_BF16, 3)"),
        ("fast_tilize_init_skip_remap(A, 3, OUT_BF16)", "fast_", "fast_tilize_uninit(A, OUT_BF16, 3)"),
        (
            "reconfig_data_format_srca(WIDE); tilize_init_short_with_dt(WIDE, A, 3, OUT_BF16)",
            "",
            "tilize_uninit(A, OUT_BF16)",
        ),
        (
            "reconfig_data_format_srca(WIDE); fast_tilize_init_with_dt(A, 3, OUT_BF16)",
            "fast_",
            "fast_tilize_uninit(A, OUT_BF16, 3)",
        ),
        ("fast_tilize_init_with_dt_skip_remap(A, 3, OUT_BF16)", "fast_", "fast_tilize_uninit(A, OUT_BF16, 3)"),
    ]:
        blocks = f"{prefix}tilize_block(A, 3, OUT_BF16); {prefix}tilize_block(A, 3, OUT_BF16, 3, 3);"
        table.add(
            init, f"compute_kernel_hw_startup(A, OUT_BF16); {init}; {blocks} {uninit};", tilized(A[:6], 3), "OUT_BF16"
        )
    for name, values, output in [("EXACT", EXACT, "OUT"), ("INTS", INTS, "OUT_INTS"), ("BYTES", BYTES, "OUT_BYTES")]:
        start = f"compute_kernel_hw_startup({name}, {output});"
        code = f"tilize_init({name}, 2, {output}); tilize_block({name}, 2, {output}); tilize_uninit({name}, {output});"
        table.add(f"tilize {name}", start + code, tilized(values[:2], 2), output)
        code = f"pack_untilize_init<2>({name}, {output}); pack_untilize_block<2>({name}, 1, {output});"
        table.add(
            f"untilize {name}", start + code + f"pack_untilize_uninit({output});", untilized(values[:2], 2), output
        )

    code = "compute_kernel_hw_startup(EXACT, OUT); fast_tilize_init(EXACT, 2, OUT); fast_tilize_block(EXACT, 2, OUT);"
    table.add("fast tilize of fp32", code + "fast_tilize_uninit(EXACT, OUT, 2);", truncated(tilized(EXACT[:2], 2)))
    for init in ["fast_untilize_init", "fast_untilize_init_skip_remap"]:
        code = f"{init}<6>(A, OUT_BF16); fast_untilize_block<6>(A, OUT_BF16, 2); fast_untilize_uninit<6>(OUT_BF16);"
        table.add(init, "compute_kernel_hw_startup(A, OUT_BF16);" + code, untilized(A[2:], 6), "OUT_BF16")
    halves = "pack_untilize_block<3, 6>(A, 1, OUT, 0); cb_pop_front(A, 3); pack_untilize_block<3, 6>(A, 1, OUT, 1);"
    code = START + "pack_untilize_init_skip_remap<3, 6>(A, OUT);" + halves + "pack_untilize_uninit(OUT);"
    table.add("untilize in two blocks", code, untilized(A[:6], 6))
    code = "copy_init(A); pack_untilize_dest_init<2>(OUT);"
    code += in_dest("copy_block(A, 0, 0, 4);", pack="pack_untilize_dest<2>(OUT, 2);") + "pack_untilize_uninit(OUT);"
    table.add("pack_untilize_dest", START + code, untilized(A[:4], 2))
    code = "untilize_init(A); untilize_block(A, 3, OUT); cb_pop_front(A, 3);"
    code += "untilize_block(A, 3, OUT); untilize_uninit(A);"
    table.add("untilize_block", START + code, untilized(A[:6], 3))


def add_earlier_names(table):
    product, block = in_dest("matmul_tiles(A, B, 0, 1, 0, 0);"), in_dest("matmul_block(A, B, 0, 1, 0, 0, 2, 1, 1);", 2)
    from_wide = "compute_kernel_hw_startup(WIDE, {}, OUT);"
    for init, code, expected in [
        ("mm_init(A, B, OUT);", product, A[0] @ B[1]),
        (START + "mm_init_short(A, B, 1);", product, A[0] @ B[1].T),
        (from_wide.format("A") + "mm_init_short_with_dt(A, B, WIDE);", product, A[0] @ B[1]),
        ("mm_block_init(A, B, OUT, 0, 2);", block, A[0] @ B[1:3]),
        (START + "mm_block_init_short(A, B, 0, 2);", block, A[0] @ B[1:3]),
        (from_wide.format("A") + "mm_block_init_short_with_dt(A, B, WIDE, 0, 2);", block, A[0] @ B[1:3]),
        (from_wide.format("WIDE") + "mm_block_init_short_with_both_dt(A, B, WIDE, WIDE, 0, 2);", block, A[0] @ B[1:3]),
        (START + "copy_tile_init(A);", in_dest("copy_tile(A, 0, 0);"), A[0]),
        (START + "copy_tile_to_dst_init_short(A);", in_dest("copy_block_matmul_partials(A, 1, 0, 2);", 2), A[1:3]),
        (
            from_wide.format("A") + "copy_tile_to_dst_init_short_with_dt(WIDE, A);",
            in_dest("copy_block(A, 0, 0, 4);", pack="pack_tile_block(2, OUT, 2); matmul_pack_tile(0, OUT, 2);"),
            A[[2, 3, 0, 1]],
        ),
        ("transpose_wh_init(A, OUT);", in_dest("transpose_wh_tile(A, 0, 0);"), A[0].T),
        (
            START + "transpose_wh_init_short(A);",
            in_dest("transpose_wh_tile(A, 0, 0); transpose_wh_dest_init_short<true>(); transpose_wh_dest<true>(0);"),
            A[0],
        ),
        (
            "unary_bcast_init<BroadcastType::ROW>(WIDE, OUT);",
            in_dest("unary_bcast<BroadcastType::ROW>(WIDE, 0, 0);"),
            full(WIDE[0, 0]),
        ),
        (
            "init_bcast<ELWSUB, BroadcastType::ROW>(A, B, OUT);",
            in_dest("sub_tiles_bcast_rows(A, B, 0, 1, 0);"),
            A[0] - B[1, 0],
        ),
        ("init_sfpu(A, OUT); llk_pack_relu_config(ReluType::ZERO_RELU);", copied("A"), np.maximum(A[0], 0)),
        ("tilize_init(A, 2, OUT);", "tilize_block(A, 2, OUT); tilize_uninit(A, OUT);", tilized(A[:2], 2)),
        (
            "compute_kernel_hw_startup(WIDE, OUT); tilize_init_short(WIDE, 1, OUT);",
            "tilize_block(WIDE, 1, OUT, 0, 1); tilize_uninit_with_dt(WIDE, A, OUT);" + copied("A"),
            [A[0], *tilized(WIDE[0], 1)],
        ),
        (
            "fast_tilize_init(A, 2, OUT);",
            "fast_tilize_block(A, 2, OUT); fast_tilize_uninit(A, OUT);",
            tilized(A[:2], 2),
        ),
        (
            "init_sfpu(A, OUT); pack_untilize_dest_init<2>(OUT, 16, 4);",
            in_dest("copy_block(A, 0, 0, 2);", pack="pack_untilize_dest<2>(OUT);"),
            untilized(A[:2], 2),
        ),
        ("untilize_init(A, OUT);", "untilize_block(A, 2, OUT);", untilized(A[:2], 2)),
        (START + "untilize_init_short(A);", "untilize_block(A, 2, OUT);", untilized(A[:2], 2)),
        ("pack_untilize_init_short<2>(A, OUT);", "pack_untilize_block<2>(A, 1, OUT);", untilized(A[:2], 2)),
        (
            "init_sfpu(A, OUT); pack_untilize_dst_init_short<2>(OUT);",
            in_dest("copy_block(A, 0, 0, 2);", pack="pack_untilize_dst<2>(OUT);"),
            untilized(A[:2], 2),
        ),
    ]:
        table.add(init, init + code, expected)

    for name, operation in OPERATIONS.items():
        how = f"<ELW{name.upper()}, EltwiseBinaryReuseDestType::DEST_TO_SRCA>"
        math = f"{name}_tiles_init(A, B); {name}_tiles(A, B, 0, 1, 0);"
        math += f"binary_dest_reuse_tiles_init{how}(B); binary_dest_reuse_tiles{how}(B, 2, 0);"
        table.add(name, "binary_op_init_common(A, B, OUT);" + in_dest(math), operation(operation(A[0], B[1]), B[2]))
        for suffix, (_, part) in BROADCASTS.items():
            infix = "_tiles" if suffix == "scalar" and name != "add" else ""
            code = f"{name}{infix}_bcast_{suffix}_init_short(A, B);" + in_dest(
                f"{name}_tiles_bcast_{suffix}(A, B, 0, 1, 0);"
            )
            table.add(f"{name} broadcast {suffix}", START + code, operation(A[0], B[1][part]))

    # The reduction is the one that REDUCE_OP and REDUCE_DIM name, and takes its data in SrcA.
    start, sums = "compute_kernel_hw_startup(WIDE, SCALER, OUT);", in_dest("reduce_tile(WIDE, SCALER, 0, 0, 0);")
    for init in [start + "reduce_init", start + "reduce_init_delta<false>", "reduce_init<true>"]:
        code = f"{init}(WIDE, SCALER, OUT); {sums} reduce_revert_delta(OUT);" + copied("WIDE")
        table.add(init, code, [padded(WIDE[0].sum(1, keepdims=True)), WIDE[0]])


def add_low_level_calls(table):
    one = in_dest("llk_unpack_AB_matmul(WIDE, B, 0, 1); llk_math_matmul<MathFidelity::LoFi, MM_THROTTLE>(0);")
    code = "llk_unpack_reconfig_data_format<true, p_dim_stride_target::IGNORE>(B, WIDE); state_configure(B, WIDE);"
    code += "llk_math_reconfig_data_format<true>(B, WIDE); llk_unpack_AB_matmul_init(WIDE, B, 1);"
    code += "llk_math_matmul_init<MathFidelity::LoFi, MM_THROTTLE>(WIDE, B, 1);"
    table.add("llk matmul", START + code + one, WIDE[0] @ B[1].T)

    code = "llk_unpack_reconfig_data_format_srca<true, p_dim_stride_target::IGNORE>(A, WIDE);"
    code += "llk_math_reconfig_data_format_srca<true>(A, WIDE); llk_unpack_AB_init<BroadcastType::ROW>(WIDE, SCALER);"
    code += "llk_math_eltwise_binary_init<ELWMUL, BroadcastType::ROW, MathFidelity::LoFi>(WIDE, SCALER);"
    code += in_dest("mul_tiles_bcast_rows(WIDE, SCALER, 7, 0, 0);")
    table.add("an init's own fidelity: LoFi keeps four bits of SrcA", START + code, truncated(WIDE[7], 4))

    how = "PoolType::MAX, ReduceDim::REDUCE_COL"
    code = f"llk_unpack_AB_reduce_init<{how}>(A, SCALER); llk_math_reduce_init<{how}, true, MATH_FIDELITY>(A, SCALER);"
    code += "llk_pack_reduce_mask_config<ReduceDim::REDUCE_SCALAR>(OUT);"
    code += in_dest(f"reduce_tile<{how}>(A, SCALER, 0, 0, 0);") + "llk_pack_reduce_mask_clear();"
    table.add("llk reduce", START + code + copied("A"), [padded(A[0, :, :1].max(keepdims=True)), A[0]])

    code = "llk_unpack_A_init(1, 1, A); llk_math_eltwise_unary_datacopy_init<DataCopyType::A2D, true>(A);"
    code += "llk_math_reconfig_remap(true); llk_pack_hw_configure<true>(OUT); llk_pack_init(OUT_BF16);"
    code += "llk_pack_reconfig_data_format<true>(OUT_BF16);"
    pack = "llk_pack<true>(0, OUT_BF16); llk_pack_reconfig_l1_acc(1); llk_pack<true, true>(0, OUT_BF16, 0);"
    table.add("llk pack", START + code + in_dest("copy_tile(A, 0, 0);", pack=pack), 2 * A[0].T, "OUT_BF16")


def add_sixteen_bit_cases(table):
    table.add("UInt16", "init_sfpu(SHORTS, OUT_SHORTS);" + copied("SHORTS", 0, "OUT_SHORTS"), SHORTS[0], "OUT_SHORTS")
    row = "unary_bcast_init<BroadcastType::ROW>(A);" + in_dest("unary_bcast<BroadcastType::ROW>(A, 0, 0);")
    table.add("unary_bcast of a row", START + row, full(A[0, 0]))
    table.add("fp32 is cut to bf16", "init_sfpu(WIDE, OUT);" + copied("WIDE", 7), truncated(WIDE[7]))
    math = "copy_block(A, 0, 8, 8); copy_block(B, 0, 0, 8);"
    table.add(
        "sixteen slots",
        START + "copy_init(A);" + in_dest(math, pack="pack_block(7, OUT, 2); pack_tile(15, OUT);"),
        [B[7], A[0], A[7]],
    )
    math = "matmul_block(SCALER, B, 0, 0, 0, 0, 8, 2, 1);"
    code = START_MATMUL + "matmul_block_init(SCALER, B, 0, 8, 2, 1);" + in_dest(math, pack="pack_block(4, OUT, 8);")
    table.add("a block of sixteen", code, (SCALER[:2, None] @ B[None]).reshape(16, 32, 32)[4:12])
    product = "matmul_init(A, B);" + in_dest("matmul_tiles(A, B, 0, 0, 0);")
    for enter, leave in [
        ("enable_fp32_dest_acc", "disable_fp32_dest_acc"),
        ("set_fp32_dest_acc<true>", "restore_fp32_dest_acc<true>"),
    ]:
        code = START_MATMUL + f"{enter}();" + product + f"{leave}(); copy_init(A);"
        table.add(enter, code + in_dest("copy_tile(A, 0, 15);", pack="pack_tile(15, OUT);"), [A[0] @ B[0], A[0]])


def _headers(root, *more):
    names = [
        "common",
        "bcast",
        "eltwise_binary",
        "matmul",
        "pack_untilize",
        "reduce",
        "tile_move_copy",
        "tilize",
        "untilize",
    ]
    return [f"{root}/{name}.h" for name in [*names, "eltwise_unary/eltwise_unary", "eltwise_unary/fill", *more]]


def add_attention_calls(table):
    """What stock attention and the fused RMSNorm of upstream's models call."""
    start = "compute_kernel_hw_startup(A, SCALER, OUT);"
    by_template = "reduce_block_max_row<3>(SCALER, SCALER, 2, 0); reduce_block_max_row_uninit(A);"
    at_run_time = "reduce_block_max_row_runtime(SCALER, SCALER, 2, 0); reduce_block_max_row_uninit_runtime(A);"
    for init, code in [
        *((f"{name}<3>(OUT);", by_template) for name in ["init", "reinit_short", "reinit_minimal"]),
        ("init_runtime(OUT, 3, A, SCALER);", at_run_time),
        *((f"{name}_runtime(OUT, 3);", at_run_time) for name in ["reinit_short", "reinit_minimal"]),
    ]:
        # As in attention, it goes on from an earlier maximum. The packer keeps only the first column.
        earlier = "copy_init(SCALER, 0, 1); copy_tile(SCALER, 5, 0);"
        pack = "PACK((llk_pack_reduce_mask_config<ReduceDim::REDUCE_ROW>(OUT))); pack_tile(0, OUT); reduce_uninit();"
        expected = np.maximum(np.hstack(SCALER[2:5]).max(1), SCALER[5, :, 0])
        table.add(
            init, start + in_dest(f"{earlier} reduce_block_max_row_{init} {code}", pack=pack), padded(expected[:, None])
        )

    for init in ["init_short", "reinit_short", "init_short_fidelity", "reinit_short_fidelity"]:
        fidelity = "<MathFidelity::HiFi2>" * init.endswith("fidelity")
        code = f"mm_no_mop_{init}{fidelity}(A, B, true, 2); matmul_set_in1_column_stride(B, 1);"
        product = f"matmul_block_no_mop{fidelity and '_fidelity'}{fidelity}(A, B, 0, 1, 0, true, 2, 1, 1);"
        table.add(f"mm_no_mop_{init}", START_MATMUL + code + in_dest(product, 2), A[0] @ B[1:3].swapaxes(1, 2))

    code = "sub_bcast_cols_init_short_custom(A, B, 2); pack_block_contiguous_init(OUT); tile_regs_acquire_math_clear();"
    code += "sub_tiles_bcast_cols_custom(A, B, 1, 2, 0, 2); tile_regs_commit(); tile_regs_wait();"
    code += "pack_block_contiguous(0, OUT, 2); tile_regs_release_math_clear();"
    table.add("sub_tiles_bcast_cols_custom", START + code, A[1:3] - B[2, :, :1])

    # All faces are summed into one row, which passes through SrcA.
    total = full(truncated((A[:2] * B[:2]).reshape(-1, 16).sum(0) / 2).sum() / 2)
    for name, call in [
        ("mul_reduce_scalar_init", "mul_reduce_scalar_tile"),
        (
            "mul_reduce_scalar_init_fidelity<MathFidelity::HiFi2>",
            "mul_reduce_scalar_tile_fidelity<MathFidelity::HiFi2, MathFidelity::HiFi4, true>",
        ),
    ]:
        code = START + f"{name}(A, B);" + in_dest(f"{call}(A, B, OUT, 2, 0.5F);") + "mul_reduce_scalar_uninit();"
        table.add(name, code, padded(total[:1, :1]))
    for name, call, expected in [
        (
            "rmsnorm_mul_bcast_scalar_reuse_tiles_init<3>",
            "rmsnorm_mul_bcast_scalar_reuse_tiles<3, true>",
            A[2:5] * B[0, 0, 0],
        ),
        (
            "rmsnorm_bcast_scalar_reuse_tiles_init<EltwiseBinaryType::ELWSUB, 3>",
            "rmsnorm_bcast_scalar_reuse_tiles<EltwiseBinaryType::ELWSUB, 3>",
            A[2:5] - B[0, 0, 0],
        ),
    ]:
        code = f"copy_init(B); copy_tile(B, 0, 1); {name}(A); {call}(A, 2, 1, 0);"
        table.add(name, START + in_dest(code, 3), expected)


CURRENT = Table(
    _headers(
        "api/compute",
        "compute_kernel_api",
        "transpose",
        "transpose_dest",
        "experimental/fast_untilize",
        "eltwise_unary/typecast",
    ),
    {"fp32_dest_acc_en": True},
)
for _add in [add_copies, add_reconfigurations, add_products, add_elementwise, add_reductions, add_packing, add_layouts]:
    _add(CURRENT)

EARLIER = Table(
    _headers("compute_kernel_api", "transpose_wh", "transpose_wh_dest"),
    {"fp32_dest_acc_en": True},
    "#define REDUCE_OP PoolType::SUM\n#define REDUCE_DIM ReduceDim::REDUCE_ROW",
)
add_earlier_names(EARLIER)
add_low_level_calls(EARLIER)

SIXTEEN_BIT = Table(_headers("api/compute"), {"dst_full_sync_en": True})
add_sixteen_bit_cases(SIXTEEN_BIT)

_EXPERIMENTAL = ["matmul_custom", "sdpa_sub_custom", "rmsnorm", "pack_block", "reg_api"]
ATTENTION = Table(
    _headers("api/compute", "reduce_custom", *(f"experimental/{name}" for name in _EXPERIMENTAL)),
    {"fp32_dest_acc_en": True},
)
add_attention_calls(ATTENTION)

TABLES = {"current": CURRENT, "attention": ATTENTION, "earlier": EARLIER, "16-bit": SIXTEEN_BIT}
