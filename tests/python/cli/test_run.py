"""`tilefuse run`: exit statuses, options and the report."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tilefuse import __version__
from tilefuse.files import replacing
from tilefuse.upstream import find_upstream_root

pytestmark = pytest.mark.usefixtures("porter")


def script(body):
    Path("script.py").write_text(f"import sys, ttnn\nfrom increment import *\ndevice = ttnn.CreateDevice(0)\n{body}\n")
    return "script.py"


def report():
    return json.loads(Path("report.json").read_text())


def test_a_script_runs_with_its_own_arguments(tilefuse):
    body = "print(sys.argv[1:], __name__, device.core_grid.x, increment(device)[-1], increment(device)[0])"
    result = tilefuse("run", "--board", "p150-13x10", "--report", "report.json", script(body), "--board", "-h", "--")
    assert result == (0, "['--board', '-h', '--'] __main__ 13 16 1\n", "")
    programs = [{"name": "increment"}] * 2
    fields = report()
    assert fields.pop("ttnn_release")["known"]
    assert fields == {"version": __version__, "board": "p150-13x10", "findings": [], "programs": programs}


@pytest.mark.parametrize(
    ("body", "status", "last_line"),
    [
        ("sys.exit(0)", 0, ""),
        ("sys.exit(3)", 1, ""),
        ("sys.exit('gave up')", 1, "gave up"),
        ("assert increment(device) == []", 1, "AssertionError"),
        ("def broken(:", 1, "SyntaxError"),
        ("ttnn.conv2d", 1, "ttnn.conv2d is not emulated"),
        ("import ttnn.tracer", 1, "ttnn.tracer is not emulated"),
        ("from ttnn.device import is_blackhole", 0, ""),
    ],
)
def test_how_a_script_ends_is_status_0_or_1(tilefuse, body, status, last_line):
    actual, _, errors = tilefuse("run", "--report", "report.json", script(f"import os; os.chdir('..')\n{body}"))
    assert actual == status
    assert last_line in errors.strip().rpartition("\n")[2]
    assert "runpy" not in errors
    assert json.loads(next(Path("..").rglob("mes*/report.json")).read_text())["findings"] == []


@pytest.mark.parametrize("handling", ["{}", "try: {}\nexcept Exception: sys.exit(0)"])
def test_a_kernel_fault_is_status_3_even_if_caught(tilefuse, handling):
    status, _, errors = tilefuse(
        "run", "--report", "report.json", script(handling.format("increment(device, DEADLOCK)"))
    )
    assert status == 3
    assert errors.count("// nobody pushes") == 1
    (finding,) = report()["findings"]
    assert (finding["kind"], finding["severity"]) == ("deadlock", "error")
    location = finding["locations"][0]
    assert (location["core"], location["processor"]) == ([2, 1], "NCRISC")
    assert "nobody pushes" in Path(location["file"]).read_text().splitlines()[location["line"] - 1]


@pytest.mark.parametrize(
    ("source", "cause"), [(None, "other.cpp"), (b"// caf\xe9\nint x = y; // \xff\n", "other.cpp:2")]
)
def test_a_refused_program_is_status_3_even_if_caught(tilefuse, source, cause):
    if source:
        Path("other.cpp").write_bytes(source)
    body = "try: increment(device, kernel='other.cpp')\nexcept RuntimeError: pass"
    status, _, errors = tilefuse("run", "--report", "report.json", script(body))
    assert (status, len(report()["findings"]), report()["programs"]) == (3, 1, [])
    assert cause in errors


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run"], "script is required"),
        (["run", "absent.py"], "No such file"),
        (["run", "kernels"], "Is a directory"),
        (["run", "--board", "n150", "increment.py"], "p100"),
        (["run", "--threads", "0", "increment.py"], "from 1 to"),
        (["run", "--report", "absent/report.json", "increment.py"], "no folder"),
        (["run", "--report", "kernels", "increment.py"], "is a folder"),
        (["run", "--report", "increment.py", "increment.py"], "same file"),
        (["walk"], "invalid choice"),
    ],
)
def test_bad_usage_is_one_line_and_status_2(refusal, arguments, cause):
    assert cause in refusal(*arguments)


def test_ctrl_c_ends_a_launch_and_the_report_is_written(checkout):
    body = "increment(device); print(flush=True); increment(device, SPIN)"
    command = [sys.executable, "-m", "tilefuse", "run", "--report", "report.json", script(body)]
    environment = os.environ | {"PYTHONPATH": str(checkout / "python")}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.3)
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (130, b"tilefuse: interrupted\n")
    assert report()["findings"] == []


def test_an_installed_ttnn_gives_its_kernels_without_being_imported(tilefuse, tmp_path, monkeypatch):
    wheel = tmp_path / "site" / "ttnn"
    (wheel / "tt_metal").mkdir(parents=True)
    (wheel / "__init__.py").write_text("raise SystemExit('the real ttnn was imported')")
    Path("kernels/increment.cpp").rename(wheel / "tt_metal" / "stock.cpp")
    monkeypatch.syspath_prepend(wheel.parent)
    monkeypatch.delenv("TT_METAL_HOME", raising=False)
    assert tilefuse("run", script("print(increment(device, kernel='tt_metal/stock.cpp')[0])")) == (0, "1\n", "")
    monkeypatch.setenv("TT_METAL_HOME", str(tmp_path))
    assert find_upstream_root() == tmp_path


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "out" / "features.npy"
    path.parent.mkdir()
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [each.read_text() for each in path.parent.iterdir()] == ["old"]
