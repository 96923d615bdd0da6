"""Printing DEST, and choosing the compute threads that print."""

import numpy as np
import pytest
from compute_rig import FIRST_OUTPUT, Kernel, Rig, to_faces

from tilefuse import KernelFault

HEADERS = [
    *(f"api/compute/{name}.h" for name in ("common", "compute_kernel_hw_startup", "tile_move_copy")),
    "api/debug/dprint_tensix.h",
]
TILES = np.arange(2048).reshape(2, 32, 32)


def loaded(buffer, statements):
    """Slot 1 holds the buffer's second tile, in the second half of DEST."""
    section = "tile_regs_acquire(); copy_tile({}, {}, 1); {} tile_regs_commit(); tile_regs_wait(); tile_regs_release();"
    start = f"compute_kernel_hw_startup({buffer}, {FIRST_OUTPUT}); copy_init({buffer});"
    return start + section.format(buffer, 0, "") + section.format(buffer, 1, statements)


CASES = {
    "floats": loaded(0, "dprint_tensix_dest_reg(1);"),
    "by face": loaded(0, "dprint_tensix_dest_reg<true>(1);"),
    "integers": loaded(1, "dprint_tensix_dest_reg(1);"),
    "row of integers": loaded(1, "dprint_tensix_dest_reg_row_int32(get_logical_row_id(1, 2, 3));"),
    "past the end": loaded(0, "dprint_tensix_dest_reg(8);"),
    "threads": r"""DPRINT_UNPACK("u\n"); DPRINT_MATH(DPRINT << "m" << ENDL()); DPRINT_PACK("p\n"); DPRINT("all\n");""",
}
NARROW = Kernel(HEADERS, {0: "Float16_b", 1: "UInt16", FIRST_OUTPUT: "Float16_b"}, CASES)
THREADED = Kernel(HEADERS, NARROW.formats, CASES, preamble="#ifdef TRISC_MATH\n#endif")
WIDE = Kernel(HEADERS, {0: "Float32", 1: "Int32", FIRST_OUTPUT: "Float32"}, CASES, {"fp32_dest_acc_en": True}, (0,))


def lines_of(capsys):
    return [line.partition(": ")[2] for line in capsys.readouterr().out.splitlines()]


@pytest.mark.parametrize(
    ("kernel", "case", "buffer", "tiles"),
    [
        (NARROW, "floats", 0, (TILES % 251 - 100) / 4),
        (THREADED, "floats", 0, (TILES % 251 - 100) / 4),
        (NARROW, "integers", 1, TILES * 31),
        (WIDE, "by face", 0, (TILES / 7 - 200).astype(np.float32)),
    ],
)
def test_dest_is_printed_exactly_and_face_by_face(rig, capsys, kernel, case, buffer, tiles):
    rig.run(kernel, case, {buffer: tiles}, FIRST_OUTPUT)
    title, *rows = lines_of(capsys)
    assert title == "Tile ID = 1"
    assert [index for index, row in enumerate(rows) if not row] == ([16, 33, 50, 67] if case == "by face" else [])
    values = np.array([row.split() for row in rows if row], np.float32)
    np.testing.assert_array_equal(values, to_faces(tiles[1]).reshape(64, 16))


def test_a_row_of_a_wide_dest_as_integers(rig, capsys):
    rig.run(WIDE, "row of integers", {1: -TILES}, FIRST_OUTPUT)
    assert lines_of(capsys) == [" ".join(map(str, -TILES[1, 19, :16]))]


def test_a_slot_that_dest_lacks_is_a_fault_at_the_kernels_line(rig):
    with pytest.raises(KernelFault, match=r"(?s)uses DEST slot 8.*\| case 4") as raised:
        rig.run(NARROW, "past the end", {0: TILES}, FIRST_OUTPUT)
    assert raised.value.finding.kind == "dest-overflow"


@pytest.mark.parametrize("kernel", [NARROW, THREADED])
@pytest.mark.parametrize(("setting", "words"), [("TR0", "u all"), ("BR,TR1", "m all"), ("TR2", "p all"), ("NC", "")])
def test_a_variable_chooses_the_threads(ttnn, open_device, download, monkeypatch, capsys, kernel, setting, words):
    monkeypatch.setenv("TT_METAL_DPRINT_RISCVS", setting)
    Rig(ttnn, open_device(), download).run(kernel, "threads", {}, FIRST_OUTPUT)
    assert lines_of(capsys) == words.split()
