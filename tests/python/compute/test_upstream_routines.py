"""The calls that upstream's own headers serve, on the emulated SFPU, against NumPy."""

import math

import numpy as np
import pytest
from compute_rig import Kernel, Rig, in_dest

import tilefuse

DATA, OUT = 0, 16
HEADERS = (
    "cumsum eltwise_unary/eltwise_unary eltwise_unary/lgamma eltwise_unary/recip experimental/add_rsqrt topk welford"
)
X = np.random.default_rng(2).permutation(2048).reshape(2, 32, 32).astype(np.float32) / 64 + 1
COLUMNS = X.reshape(64, 32)
LOAD = f"copy_tile({DATA}, 0, 0); copy_tile({DATA}, 1, 1);"
NO_TABLE = "std::array<uint32_t, 0>{}"

#: The code, the part of the first two slots that it defines, and what that must hold.
CASES = {
    "cumsum": (
        "cumsum_tile_init(); cumsum_tile(0); cumsum_tile(1, false);",
        np.s_[:],
        COLUMNS.cumsum(0).reshape(X.shape),
    ),
    "add_rsqrt": ("add_rsqrt_tile_init(); add_rsqrt_tile(0, 0x40000000);", np.s_[0], (X[0] + 2) ** -0.5),
    "lgamma": ("lgamma_stirling_tile_init(); lgamma_stirling_tile(0);", np.s_[0], np.vectorize(math.lgamma)(X[0])),
    # As in stock attention: a routine that no header of the kernel's names, on the constants of the API's init.
    "reciprocal": (
        "recip_tile_init(); MATH(_llk_math_eltwise_unary_sfpu_params_([] { for (int i = 0; i < 8; ++i, sfpi::dst_reg++)"
        " sfpi::dst_reg[0] = sfpu::sfpu_reciprocal<false>(sfpi::dst_reg[0]); }, 0, VectorMode::RC));",
        np.s_[0],
        1 / X[0],
    ),
    "welford": (
        f"welford_init(); welford_update<0>(0, 0, {NO_TABLE}); welford_update<0>(1, 32, {NO_TABLE});"
        f"welford_finalize_to_row<0>(0, 63, {NO_TABLE});",
        np.s_[:, 0],
        [COLUMNS.mean(0), COLUMNS.var(0)],
    ),
    "topk": (
        f"copy_tile({DATA}, 0, 2); copy_tile({DATA}, 1, 3); topk_tile_init(); topk_local_sort(0, 0, 5);",
        np.s_[:],
        -np.sort(-COLUMNS, 0).reshape(X.shape),
    ),
}
KERNEL = Kernel(
    [f"api/compute/{name}.h" for name in HEADERS.split()],
    {DATA: "Float32", OUT: "Float32"},
    {name: f"init_sfpu({DATA}, {OUT});" + in_dest(LOAD + code, 2) for name, (code, _, _) in CASES.items()},
    {"fp32_dest_acc_en": True},
    to_dest=(DATA,),
)


@pytest.mark.usefixtures("upstream_root")
@pytest.mark.parametrize("case", CASES)
def test_result(rig, case):
    _, part, expected = CASES[case]
    tolerance = {"rtol": 0.01, "atol": 0.01} if case == "lgamma" else {"rtol": 1e-5}
    np.testing.assert_allclose(rig.run(KERNEL, case, {DATA: X}, OUT)[:2][part], expected, **tolerance)


def test_without_the_wheel_a_call_is_refused_by_name(ttnn, open_device, download, tmp_path):
    rig = Rig(ttnn, open_device(upstream_root=str(tmp_path)), download)
    kernel = Kernel(["api/compute/welford.h"], KERNEL.formats, {"clear": "welford_clear();"})
    with pytest.raises(tilefuse.KernelFault, match="TT_METAL_HOME, welford_clear is not emulated"):
        rig.run(kernel, "clear", {}, OUT)
