import json

import numpy as np
import onnx
import pytest
from formulas import assert_close
from onnx_models import Model
from PIL import Image


@pytest.fixture
def model(tmp_path, monkeypatch):
    """`m.onnx` and `x.npy` in the working folder. The outputs are a map and a vector."""
    monkeypatch.chdir(tmp_path)
    model = Model()
    x = model.input(1, 3, 24, 32, name="pixels", declared=[1, 3, "height", "width"])
    y = model.Relu(model.Conv(x, model.filter(8, 3, 3, 3), pads=[1] * 4, name="/stem/Conv"), name="/stem/Relu")
    model.outputs = [y, model.Flatten(model.GlobalAveragePool(y), name="file")]
    onnx.save(model.proto(*model.outputs), "m.onnx")
    np.save("x.npy", model.arrays[x])
    return model


def test_outputs_report_comparison_and_picture(tilefuse, model, tmp_path):
    options = ["--out", "o.npz", "--picture", "p.png", "--report", "r.json", "--compare", "--profile", "--check"]
    status, output, _ = tilefuse("infer", "m.onnx", "--input", "pixels=x.npy", *options)
    assert status == 0
    saved, report = np.load("o.npz"), json.loads((tmp_path / "r.json").read_text())
    assert list(saved) == model.outputs
    for name, expected, compared in zip(
        model.outputs, model.reference(*model.outputs), report["comparison"]["outputs"], strict=True
    ):
        assert saved[name].dtype == np.float32
        assert_close(saved[name], expected, 5e-3)
        assert compared["relative_rms"] == pytest.approx(
            np.linalg.norm(saved[name] - expected) / np.linalg.norm(expected)
        )
    assert report["programs"][0]["nodes"] == ["/stem/Conv", "/stem/Relu"]
    assert report["forward_seconds"] > 0
    assert report["modelled_seconds"] > 0
    assert "/stem/Conv" in output
    assert "modelled" in output.lower()
    assert np.ptp(np.asarray(Image.open("p.png"))) > 100


def test_named_nodes_get_another_precision(tilefuse, refusal, model):
    arguments = "infer", "m.onnx", "--input", "x.npy", "--out", "o.npz", "--node-precision"
    assert tilefuse(*arguments, "/stem/*=precise")[0] == 0
    assert_close(np.load("o.npz")[model.outputs[0]], *model.reference(model.outputs[0]), 5e-5)
    assert "no node that runs on the device is named /head" in refusal(*arguments, "/head=fast")
    assert "not '/stem/Conv'" in refusal(*arguments, "/stem/Conv")


def test_arrays_as_people_save_them_give_the_same_result(tilefuse, model):
    x = model.arrays["pixels"]
    results = []
    for form in (x, x.astype(np.float64), np.asfortranarray(x), x.astype(">f8")):
        np.save("a=b é.npy", form)
        assert tilefuse("infer", "m.onnx", "--input", "a=b é.npy", "--out", "o.npz")[0] == 0
        results.append(np.load("o.npz")[model.outputs[0]])
        np.testing.assert_array_equal(results[-1], results[0])


def test_an_image_is_fitted_and_normalised(tilefuse, model):
    Image.new("RGB", (100, 70), (255, 0, 51)).save("flat.png")
    options = ["--shape", "1x3x24x32", "--mean", "0.5", "--std", "0.5,0.25,0.1", "--out", "o.npz"]
    status, output, _ = tilefuse("infer", "m.onnx", "--input", "flat.png", *options)
    assert status == 0
    assert "flat.png" in output
    assert "0.25" in output
    model.arrays["pixels"][:] = np.reshape([1, -2, -3], (3, 1, 1))
    assert_close(np.load("o.npz")[model.outputs[0]], model.reference(*model.outputs)[0], 5e-3)


def test_profiling_without_arithmetic_needs_no_input(tilefuse, model, tmp_path):
    seconds = []
    for options in (["--input", "x.npy"], ["--shape", "pixels=1x3x24x32", "--skip-arithmetic"]):
        assert tilefuse("infer", "m.onnx", "--profile", "--report", "r.json", *options)[0] == 0
        seconds.append(json.loads((tmp_path / "r.json").read_text())["modelled_seconds"])
    assert seconds[0] == seconds[1]


def test_launches_that_are_replayed_while_others_run_keep_their_own_profiles(tilefuse, model, tmp_path):
    reports = []
    for threads in ("1", "3"):
        options = ["--input", "x.npy", "--profile", "--check", "--report", "r.json", "--threads", threads]
        assert tilefuse("infer", "m.onnx", *options)[0] == 0
        programs = json.loads((tmp_path / "r.json").read_text())["programs"]
        reports.append([(each["name"], each["nodes"], each["cycles"], each["stalls"]) for each in programs])
    assert len({cycles for _, _, cycles, _ in reports[0]}) > 1
    assert reports[0] == reports[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "is missing: give it with --input"),
        (["--input", "none.npy"], "none.npy"),
        (["--input", "other=x.npy"], "no input other"),
        (["--input", "x.npy", "--input", "x.npy"], "twice"),
        (["--input", "flat.npy"], "shape 3x24"),
        (["--input", "nan.npy"], "finite"),
        (["--input", "cut.npy"], "cannot read cut.npy"),
        (["--input", "pickle.npy"], "cannot read pickle.npy"),
        (["--input", "m.onnx"], "m.onnx"),
        (["--input", "x.npy", "--shape", "1x3x8x8"], "shape 1x3x24x32"),
        (["--input", "x.npy", "--shape", "big"], "--shape needs sizes"),
        (["--input", "x.npy", "--mean", "0.5"], "no input is one"),
        (["--input", "x.npy", "--skip-arithmetic"], "gives no results"),
    ],
)
def test_bad_input_is_refused_and_an_earlier_result_is_kept(refusal, model, tmp_path, arguments, cause):
    np.save("flat.npy", np.zeros((3, 24)))
    np.save("nan.npy", model.arrays["pixels"] * np.nan)
    np.save("pickle.npy", np.array([{}]))
    (tmp_path / "cut.npy").write_bytes((tmp_path / "x.npy").read_bytes()[:-9])
    (tmp_path / "o.npz").write_text("earlier")
    assert cause in refusal("infer", "m.onnx", "--out", "o.npz", *arguments)
    assert (tmp_path / "o.npz").read_text() == "earlier"


@pytest.mark.parametrize("victim", ["m.onnx", "x.npy"])
def test_no_output_overwrites_what_is_read(refusal, model, tmp_path, victim):
    before = (tmp_path / victim).read_bytes()
    assert victim in refusal("infer", "m.onnx", "--input", "x.npy", "--out", victim)
    assert (tmp_path / victim).read_bytes() == before


def test_unsupported_nodes_are_named_before_inputs_are_asked_for(refusal, tmp_path):
    model = Model()
    onnx.save(model.proto(model.Hardmax(model.Shrink(model.input(4, 4)))), tmp_path / "m.onnx")
    message = refusal("infer", tmp_path / "m.onnx")
    assert "Hardmax" in message
    assert "Shrink" in message


def test_a_fixed_input_may_be_a_filter(tilefuse, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = Model()
    y = model.Conv(model.input(1, 3, 24, 32, name="x"), model.input(8, 3, 3, 3, name="w"))
    onnx.save(model.proto(y), "m.onnx")
    for name, array in model.arrays.items():
        np.save(name, array)
    given = ["infer", "m.onnx", "--input", "x=x.npy", "--fixed", "w=w.npy"]
    assert tilefuse(*given, "--compare", "--out", "o.npz")[0] == 0
    assert_close(np.load("o.npz")[y], model.reference(y)[0], 5e-3)
    status, _, error = tilefuse(*given, "--input", "w=w.npy")
    assert status == 2
    assert "--input and --fixed are both given for w" in error


def test_a_capacity_and_an_index_out_of_range(tilefuse, refusal, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = Model()
    at = model.input(values=np.array([3, -9, 8]), name="at", declared=["n"])
    y = model.Gather(model.gaussian(9, 40), at, name="/table/Gather")
    onnx.save(model.proto(y), "m.onnx")
    np.save("at.npy", model.arrays[at])
    np.save("wrong.npy", [3, 9])
    for capacity in ("n=50", "at=50", "50"):
        assert (
            tilefuse("infer", "m.onnx", "--input", "at.npy", "--capacity", capacity, "--compare", "--out", "o.npz")[0]
            == 0
        )
        np.testing.assert_array_equal(np.load("o.npz")[y], model.reference(y)[0])
    status, output, _ = tilefuse("infer", "m.onnx", "--capacity", "n=50", "--skip-arithmetic", "--profile")
    assert status == 0
    assert "meaningless indices" in output
    assert "capacity is 1 to 2" in refusal("infer", "m.onnx", "--input", "at.npy", "--capacity", "n=2")
    status, output, errors = tilefuse("infer", "m.onnx", "--input", "wrong.npy", "--out", "wrong.npz")
    assert (status, output, (tmp_path / "wrong.npz").exists()) == (2, "", False)
    assert "node /table/Gather: an index is outside" in errors
