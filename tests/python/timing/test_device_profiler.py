"""Modelled times through ttnn's own profiler, and the note for a script that reads the host's clock instead."""

import numpy as np
import pytest

from tilefuse import Session, ops
from tilefuse.cli.main import main
from tilefuse.profiling import timed

pytestmark = pytest.mark.usefixtures("rigs")

VARIABLES = ["TT_METAL_DEVICE_PROFILER", "TT_METAL_PROFILER_MID_RUN_DUMP", "TT_METAL_PROFILER_CPP_POST_PROCESS"]
DURATION = "DEVICE KERNEL DURATION [ns]"
SCRIPT = """import time, ttnn
from time import perf_counter
device = ttnn.CreateDevice(0)
tensor = ttnn.zeros([1], device=device)
cores = ttnn.CoreRangeSet([ttnn.CoreRange((0, 0), (0, 0))])
kernel = ttnn.KernelDescriptor("void kernel_main() {}", ttnn.KernelDescriptor.SourceType.SOURCE_CODE, cores)
def bench(work):
    started = CLOCK
    work()
bench(lambda: ttnn.generic_op([tensor, tensor], ttnn.ProgramDescriptor([kernel])))
ttnn.ReadDeviceProfiler(device)
[program] = ttnn.get_latest_programs_perf_data()[0]
print([key.split()[1] for key, result in program.program_analyses_results.items() if result.duration])
"""


@pytest.mark.parametrize(("variables", "profile"), [(VARIABLES, False), ([], True), (VARIABLES, True)])
def test_each_read_gives_the_launches_since_the_last(ttnn, upload, monkeypatch, capsys, variables, profile):
    for name in variables:
        monkeypatch.setenv(name, "1")
    with Session(profile=profile), ttnn.manage_device(0) as device, timed(device) as timeline:
        x, weight = (upload(np.ones(shape), ttnn.bfloat16, device=device) for shape in ((96, 512), (1, 512)))
        windows = []
        for launches in (1, 2, 0):
            for _ in range(launches):
                ops.layernorm(x, weight, weight)
            assert len(ttnn.get_all_programs_perf_data().get(0, [])) == sum(map(len, windows))
            ttnn.ReadDeviceProfiler(device)
            windows.append(ttnn.get_latest_programs_perf_data().get(0, []))
    assert list(map(len, windows)) == [1, 2, 0]
    programs = ttnn.profiler.get_all_programs_perf_data()[0]
    assert programs == windows[0] + windows[1] == sorted(programs)
    assert len({program.program_execution_uid for program in programs}) == 3
    for program, modelled in zip(programs, timeline.programs, strict=True):
        results = program.program_analyses_results
        assert results[DURATION].duration == round(modelled.cycles / 1.35)
        assert (program.core_count, program.num_available_cores) == (len(modelled.cores), 110)
        ends = [results[f"DEVICE {name} KERNEL DURATION [ns]"].end_timestamp for name in ("NCRISC", "TRISC2", "BRISC")]
        assert results[DURATION].start_timestamp < min(ends) < max(ends) == results[DURATION].end_timestamp
    assert results[DURATION].end_timestamp == timeline.cycles + timeline.launch_cycles
    assert capsys.readouterr().err.count("modelled, not measured") == 1


def test_there_are_no_times_unless_ttnn_would_have_them(ttnn, upload, monkeypatch, capsys):
    monkeypatch.setenv(VARIABLES[0], "1")
    with Session(), ttnn.manage_device(0) as device:
        x, weight = (upload(np.ones(shape), ttnn.bfloat16, device=device) for shape in ((96, 512), (1, 512)))
        ops.layernorm(x, weight, weight)
        ttnn.ReadDeviceProfiler(device)
    assert ttnn.get_latest_programs_perf_data() == {}
    assert VARIABLES[2] in capsys.readouterr().err


@pytest.mark.parametrize("clock", ["time.perf_counter()", "perf_counter()", "time.time()", "None"])
def test_a_script_is_told_that_its_clock_is_the_hosts(tmp_path, capsys, clock):
    (tmp_path / "bench.py").write_text(SCRIPT.replace("CLOCK", clock))
    assert main(["profile", str(tmp_path / "bench.py")]) == 0
    output = capsys.readouterr().out
    assert output.startswith("['KERNEL', 'KERNEL', 'NCRISC']")
    assert ("host's clock" in output) == ("bench.py:8 reads the host's clock" in output) == (clock != "None")
