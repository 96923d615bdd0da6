"""Which release of ttnn the emulator follows, and what changes with it."""

import json

import numpy as np
import pytest
from compute_rig import Kernel, Rig, in_dest, truncated

import tilefuse
from tilefuse import ops, ttnn
from tilefuse.checking import Checking
from tilefuse.cli.main import main
from tilefuse.session import Session

DATA, SCALER, INTS, OUT, OUT_INTS = 0, 1, 2, 16, 17
SUM = "<PoolType::SUM, ReduceDim::REDUCE_ROW{}>"


def headers(names):
    return [f"api/compute/{name}.h" for name in names.split()]


def sum_of_rows(src_a, src_b, more=""):
    how = SUM.format(more)
    code = f"compute_kernel_hw_startup({src_a}, {src_b}, {OUT}); reduce_init{how}({DATA}, {SCALER}, {OUT});"
    tiles = "".join(f"reduce_tile{how}({DATA}, {SCALER}, {tile}, 0, 0);" for tile in range(2))
    return code + in_dest(tiles) + "reduce_uninit();"


def on_floats(code):
    return f"init_sfpu({DATA}, {OUT});" + in_dest(f"copy_tile({DATA}, 0, 0); copy_tile({DATA}, 1, 1); {code}")


def on_integers(code):
    copies = f"copy_tile({INTS}, 0, 0); copy_tile({INTS}, 1, 1);"
    return f"init_sfpu({INTS}, {OUT_INTS});" + in_dest(copies + code, output=OUT_INTS)


_random = np.random.default_rng(5)
X = _random.integers(-255, 256, (2, 32, 32)).astype(np.float32) / 4
N = _random.integers(0, 8, (2, 32, 32), np.int32)
ONES = np.zeros((1, 32, 32), np.float32)
ONES[0, ::16] = 1
INPUTS = {DATA: X, SCALER: ONES, INTS: N}
LEFT = np.arange(32) < 16
COMPARISONS = {"lt": np.less, "le": np.less_equal, "gt": np.greater, "ge": np.greater_equal}

#: As 0.68 spells them, with the result and its relative tolerance.
SPELLINGS = {
    # The third argument is the scale of the fast routine, which later came second.
    on_floats(
        "exp_tile_init<true, true, 0x3D800000, InputClamping::None>();"
        "exp_tile<true, true, false, false, InputClamping::None, 32>(0, VectorMode::None);"
    ): (np.exp(X[0] / 16), 0.04),
    on_floats("exp_tile_init<true, false>(); exp_tile<true, false, true>(0, VectorMode::RC, 0x3D80);"): (
        np.exp(X[0] / 16),
        0.04,
    ),
    on_floats("binary_max_tile_init(); constexpr int mode = VectorMode::C; binary_max_tile(0, 1, 0, mode);"): (
        np.where(LEFT, X.max(0), X[0]),
        0,
    ),
    on_floats("fmod_tile_init(0x40000000, 0x3F000000); fmod_tile(0, 0x40000000, 0x3F000000);"): (np.fmod(X[0], 2), 0),
    on_floats(
        f"reconfig_data_format_srca<false, true>({SCALER}); copy_init({SCALER}); copy_tile({SCALER}, 0, 0);"
        f"llk_pack_mop_config<false, false, false>({OUT}, 1);"
    ): (ONES[0], 0),
    f"mm_init({SCALER}, {SCALER}, {OUT}); mm_no_mop_reinit_after_sub({SCALER}, {SCALER}, true);"
    + in_dest(f"matmul_tiles({SCALER}, {SCALER}, 0, 0, 0);"): (ONES[0] @ ONES[0].T, 0),
    on_integers("left_shift_tile_init(); left_shift_tile(0, 3);"): (N[0] << 3, 0),
    **{
        on_integers(f"{name}_int32_tile_init(); {name}_int32_tile(0, 1, 0);"): (compare(*N), 0)
        for name, compare in COMPARISONS.items()
    },
}
FORMATS = {DATA: "Float32", SCALER: "Float16_b", INTS: "Int32", OUT: "Float32", OUT_INTS: "Int32"}
START = f"compute_kernel_hw_startup({DATA}, {DATA}, {OUT});"
KERNELS = {
    "sums": Kernel(
        headers("reduce"),
        FORMATS,
        {
            "data in SrcA": sum_of_rows(DATA, SCALER),
            "data in SrcB": sum_of_rows(SCALER, DATA),
            "in fp32": sum_of_rows(DATA, SCALER, ", true"),
        },
        {"fp32_dest_acc_en": True},
    ),
    "spellings": Kernel(
        headers(
            "binary_comp binary_max_min eltwise_unary/eltwise_unary eltwise_unary/exp"
            " eltwise_unary/fmod eltwise_unary/left_shift experimental/matmul_custom"
        ),
        FORMATS,
        {code: code for code in SPELLINGS},
        {"fp32_dest_acc_en": True},
    ),
    "shorts": Kernel(
        headers("binary_comp eltwise_unary/eltwise_unary"),
        {INTS: "UInt16", OUT_INTS: "UInt16"},
        {name: on_integers(f"{name}_uint16_tile_init(); {name}_uint16_tile(0, 1, 0);") for name in ["lt", "gt"]},
    ),
    "only Float32": Kernel(
        headers("eltwise_binary eltwise_unary/eltwise_unary eltwise_unary/negative matmul"),
        {DATA: "Float32", OUT: "Float32"},
        {
            "copy": on_floats(""),
            "multiply": START + f"mul_init({DATA}, {DATA});" + in_dest(f"mul_tiles({DATA}, {DATA}, 0, 0, 0);"),
            "matmul": START + f"matmul_init({DATA}, {DATA});" + in_dest(f"matmul_tiles({DATA}, {DATA}, 0, 0, 0);"),
            "SFPU": on_floats("negative_tile_init(); negative_tile(0);"),
        },
    ),
}


@pytest.fixture
def under(download):
    def under(release):
        session = Session(ttnn_release=release)
        session.add(Checking())
        return Rig(ttnn, ttnn.MeshDevice(session.open_emulator()), download), session

    return under


@pytest.mark.parametrize(("release", "right", "wrong"), [("0.73.1", "A", "B"), ("0.74.0", "B", "A")])
def test_the_operands_of_a_sum_of_rows_changed_places(under, release, right, wrong):
    rig, session = under(release)
    sums = rig.run(KERNELS["sums"], f"data in Src{right}", INPUTS, OUT)[0, :, 0]
    # Before 0.74 the running sum passes through SrcA after each tile.
    cut = (lambda values: truncated(values, 7)) if right == "A" else (lambda values: values)
    np.testing.assert_array_equal(sums, cut(cut(X[0].sum(1)) + X[1].sum(1)))
    assert session.findings() == []
    rig.run(KERNELS["sums"], f"data in Src{wrong}", INPUTS, OUT)
    assert "missing-reconfig" in {finding.kind for finding in session.findings()}


def test_an_earlier_sum_can_stay_in_fp32(under):
    sums = under("0.73.1")[0].run(KERNELS["sums"], "in fp32", INPUTS, OUT)[0, :, 0]
    np.testing.assert_array_equal(sums, X.sum((0, 2)))


@pytest.mark.parametrize("code", SPELLINGS, ids=range(len(SPELLINGS)))
def test_spellings_of_0_68(under, code):
    expected, tolerance = SPELLINGS[code]
    output = OUT if expected.dtype.kind == "f" else OUT_INTS
    np.testing.assert_allclose(under("0.68")[0].run(KERNELS["spellings"], code, INPUTS, output)[0], expected, tolerance)


@pytest.mark.parametrize("name", KERNELS["shorts"].cases)
def test_spellings_of_0_69(under, name):
    result = under("0.69")[0].run(KERNELS["shorts"], name, {INTS: N}, OUT_INTS)[0]
    np.testing.assert_array_equal(result, COMPARISONS[name](*N))


#: The largest error over the largest result, as Moritz Thuening's tt-bio recorded it on a card with ttnn 0.68.0.
ON_A_CARD = {"copy": 0.000698946425365427, "multiply": 0.0023632439003152803, "matmul": 0.0020337401954783076}


@pytest.mark.parametrize("case", ON_A_CARD)
def test_float32_buffers_alone_gave_an_fp16_dest(under, case):
    x = np.arange(1024, dtype=np.float32).reshape(32, 32) * np.float32(0.01) + np.float32(0.5)
    exact = {"copy": x, "multiply": x * x, "matmul": x @ x}[case]
    result = under("0.69.0")[0].run(KERNELS["only Float32"], case, {DATA: [x]}, OUT)[0]
    assert abs(result - exact).max() / exact.max() == pytest.approx(ON_A_CARD[case], rel=1e-3)


def test_fp16_saturates_and_flushes_and_is_gone_in_0_70(under):
    x = np.resize(np.float32([1e6, -1e6, 1e-5, 1 + 2**-10]), (1, 32, 32))
    fp16, bf16 = (
        under(release)[0].run(KERNELS["only Float32"], "copy", {DATA: x}, OUT)[:1] for release in ["0.69.0", "0.70.1"]
    )
    np.testing.assert_array_equal(fp16, np.resize([131008, -131008, 0, 1 + 2**-10], x.shape))
    np.testing.assert_array_equal(bf16, truncated(x))
    with pytest.raises(tilefuse.KernelFault, match=r"the SFPU on fp16.* is not emulated"):
        under("0.69.0")[0].run(KERNELS["only Float32"], "SFPU", {}, OUT)


def test_our_own_operations_do_not_change(open_device, upload, download):
    results = [
        download(ops.softmax(upload(X[0], ttnn.float32, device=open_device(ttnn_release=release))))
        for release in ["0.68.0", "0.81.1"]
    ]
    np.testing.assert_array_equal(*results)
    np.testing.assert_allclose(results[0], np.exp(X[0]) / np.exp(X[0]).sum(1, keepdims=True), rtol=1e-4, atol=1e-30)


@pytest.fixture
def reported(tmp_path, monkeypatch):
    """What a run's report says of the release, when these files lie beside and under TT_METAL_HOME."""

    def reported(files, *options):
        for name in ["ttnn/__init__.py", *files]:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).touch()
        (tmp_path / "script.py").write_text("import ttnn; ttnn.open_device(device_id=0)")
        monkeypatch.setenv("TT_METAL_HOME", str(tmp_path / "ttnn"))
        assert main(["run", *options, "--report", str(tmp_path / "report.json"), str(tmp_path / "script.py")]) == 0
        return tuple(json.loads((tmp_path / "report.json").read_text())["ttnn_release"].values())

    monkeypatch.delenv("TILEFUSE_TTNN_RELEASE", raising=False)
    return reported


@pytest.mark.filterwarnings("error")
def test_where_the_release_comes_from(reported, monkeypatch):
    assert reported([]) == ("0.81.1", "default", "0.81", True)
    assert reported(["ttnn-0.68.0.dist-info/METADATA"]) == ("0.68.0", "wheel", "0.68", True)
    monkeypatch.setenv("TILEFUSE_TTNN_RELEASE", "0.72.0")
    assert reported([]) == ("0.72.0", "option", "0.72", True)
    assert reported([], "--ttnn-release", "0.75") == ("0.75", "option", "0.75", True)


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("ttnn-0.90.0.dist-info/METADATA", ("0.90.0", "wheel", "0.81", False)),
        ("ttnn-0.65.0.dist-info/METADATA", ("0.65.0", "wheel", "0.68", False)),
        ("ttnn-0.74.0rc2.dist-info/METADATA", ("0.74.0rc2", "wheel", "0.74", False)),
        ("ttnn/tt_metal/hw/inc/api/compute/isclose.h", ("0.72", "headers", "0.72", False)),
    ],
)
def test_an_unknown_release_gives_a_warning(reported, file, expected):
    with pytest.warns(UserWarning, match=expected[2]):
        assert reported([file]) == expected


def test_the_newest_headers_are_told_from_their_files(upstream_root, tmp_path):
    (tmp_path / "tt_metal").symlink_to(upstream_root / "tt_metal")
    by_name, by_files = (Session().release(upstream_root=str(root)) for root in (upstream_root, tmp_path))
    assert (by_files.source.name, by_files.followed) == ("headers", by_name.followed)


def test_a_release_must_be_a_version(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["run", "--ttnn-release", "latest", "script.py"])
    assert "'latest' is not a release of ttnn" in capsys.readouterr().err
