"""The vectors from the vendor's simulator, each run as the kernel that made it, on every SIMD target."""

import json
from collections import defaultdict

import pytest
from compute_rig import Kernel, Rig

from tilefuse import _core

VECTOR_COUNT = 93
HEADERS = ["bcast", "eltwise_binary", "eltwise_unary/eltwise_unary", "matmul", "reduce", "tile_move_copy"]
CONFIG_KEYS = ["math_fidelity", "fp32_dest_acc_en", "dst_full_sync_en", "bfp8_pack_precise"]


@pytest.fixture(scope="module")
def vectors(shared):
    """Each vector's folder and description, and its kernel, which it shares with others of its formats and config."""
    groups = defaultdict(list)
    for path in sorted(shared.glob("arithmetic/*/case.json")):
        case = json.loads(path.read_text())
        formats = {operand["cb"]: operand["format"] for operand in [*case["inputs"], case["output"]]}
        formats.setdefault(1, formats[0])
        assert not case["unpack_to_dest_fp32"]
        groups[tuple(sorted(formats.items())), tuple((key, case[key]) for key in CONFIG_KEYS)].append(
            (path.parent, case)
        )

    vectors = []
    for (formats, config), members in groups.items():
        bodies = {case["name"]: "".join(f"{call};" for call in case["calls"]) for _, case in members}
        kernel = Kernel([f"compute_kernel_api/{name}.h" for name in HEADERS], dict(formats), bodies, dict(config))
        vectors += [(folder, case, kernel) for folder, case in members]
    return vectors


@pytest.mark.parametrize("target", _core.simd_targets())
def test_all_vectors_match_bit_for_bit(ttnn, open_device, download, vectors, target):
    rig = Rig(ttnn, open_device(simd_target=target), download)
    wrong = []
    for folder, case, kernel in vectors:
        contents = {operand["cb"]: (folder / operand["file"]).read_bytes() for operand in case["inputs"]}
        expected = (folder / case["output"]["file"]).read_bytes()
        if rig.run_bytes(kernel, case["name"], contents, case["output"]["cb"])[: len(expected)] != expected:
            wrong.append(case["name"])
    assert len(vectors) == VECTOR_COUNT
    assert wrong == []
