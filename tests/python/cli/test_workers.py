"""Launches in a script's other processes and threads."""

import json
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("porter")

SCRIPT = """
import multiprocessing, os, subprocess, sys, threading, time, ttnn
from concurrent.futures import ProcessPoolExecutor
from increment import *

def work(mode):
    device = ttnn.open_device(device_id=0)
    assert device.dram_grid_size().x == 7
    return increment(device, mode)[0]

if __name__ == "__main__":
    work(FINE)
    {body}
"""
WAYS = {
    "fork": "with multiprocessing.get_context('fork').Pool(1) as pool: assert pool.map(work, [{mode}]) == [1]",
    "spawn, never joined": "multiprocessing.get_context('spawn').Process(target=work, args=[{mode}]).start()",
    "forkserver, left open": "ProcessPoolExecutor(1, multiprocessing.get_context('forkserver')).submit(work, {mode})",
    "subprocess": "subprocess.run([sys.executable, '-c', 'from script import *; work({mode})'], check=True)",
    "os.fork": "os.wait() if os.fork() else work({mode})",
    "late thread": "threading.Thread(target=lambda: (threading.main_thread().join(), work({mode}))).start()",
}


@pytest.fixture
def command(run_python):
    def command(name, way, mode, *options):
        Path("script.py").write_text(SCRIPT.format(body=WAYS[way].format(mode=mode)))
        result = run_python("-m", "tilefuse", name, "--board=p100", "--report=report.json", *options, "script.py")
        return result, json.loads(Path("report.json").read_text())

    return command


@pytest.mark.parametrize("way", WAYS)
def test_check_finds_a_fault_wherever_it_is_launched(command, way):
    result, report = command("check", way, "NO_BARRIER_AT_EXIT")
    assert result.returncode == 3, result.stderr
    assert result.stderr.count("error[write-in-flight-at-exit]") == 1
    errors = [finding["kind"] for finding in report["findings"] if finding["severity"] == "error"]
    assert (errors, len(report["programs"])) == (["write-in-flight-at-exit"], 2)


def test_a_pool_raises_its_workers_fault(command):
    result, report = command("run", "fork", "DEADLOCK")
    assert result.returncode == 3
    assert "A kernel fault ended the script" in result.stderr
    assert [finding["kind"] for finding in report["findings"]] == ["deadlock"]


@pytest.mark.parametrize("way", ["fork", "subprocess"])
def test_profile_times_a_workers_launch_as_it_does_its_own(command, way):
    result, report = command("profile", way, "FINE", "--trace=trace.json")
    assert (result.returncode, result.stderr) == (0, "")
    own, workers = report["programs"]
    assert own == workers
    assert "2 launches" in result.stdout
    events = json.loads(Path("trace.json").read_text())["traceEvents"]
    assert sum(event.get("cat") == "kernel" for event in events) == 2


@pytest.mark.parametrize("work", ["increment(device, SPIN)", "while True: ops.softmax(x)"])
def test_python_exits_while_a_daemon_thread_launches(run_python, work):
    Path("script.py").write_text(f"""
import threading, time
from tilefuse import ops, standin, ttnn
standin.replace_ttnn()
from increment import *
device = ttnn.open_device(device_id=0)
x = ttnn.zeros([512, 512], layout=ttnn.TILE_LAYOUT, device=device)
ops.softmax(x), increment(device)
def work():
    {work}
for _ in range(2):
    threading.Thread(target=work, daemon=True).start()
time.sleep(0.1)
""")
    result = run_python("script.py")
    assert (result.returncode, result.stderr) == (0, "")
