"""`tilefuse profile`, and `timed`."""

import functools
import itertools
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tilefuse import _core, ops
from tilefuse.cli.main import main
from tilefuse.errors import InvalidInput
from tilefuse.profiling import timed

SCRIPT = Path(__file__).with_name("script.py")
ZONE = '[bold]a "read"\\'
CORES, PAGES = 8, 32
ENDLESS = """
import ttnn
from tilefuse.session import Session
tensor = ttnn.zeros([1], device=ttnn.MeshDevice(Session.current().open_emulator(spin_limit=10_000_000)))
cores = ttnn.CoreRangeSet([ttnn.CoreRange((0, 0), LAST)])
source = "void kernel_main() { for (;;) cb_push_back(0, 1); }"
kernel = ttnn.KernelDescriptor(source, ttnn.KernelDescriptor.SourceType.SOURCE_CODE, cores)
buffer = ttnn.CBDescriptor(64, cores, [ttnn.CBFormatDescriptor(0, ttnn.uint32, 64)])
ttnn.generic_op([tensor, tensor], ttnn.ProgramDescriptor([kernel], [], [buffer]))
"""


@pytest.fixture
def profile(rigs, tmp_path, capsys):
    """`profile(*options, arguments=())`: the status, the output, and the report's programs."""

    def profile(*options, arguments=()):
        report = tmp_path / "report.json"
        status = main(["profile", "--report", str(report), *map(str, options), str(SCRIPT), *arguments])
        return status, capsys.readouterr().out, json.loads(report.read_text())["programs"]

    return profile


def test_the_table_and_the_report_say_what_bounds_a_program(profile):
    status, output, (first, second) = profile()
    assert status == 0
    assert first == second
    assert (first["cores"], first["dram_read_bytes"], first["limit"]) == (CORES, CORES * PAGES * 2048, "latency")
    # One read at a time, each a round trip to DRAM; and about two microseconds between programs.
    assert 400 * PAGES < first["cycles"] < 800 * PAGES
    assert 2400 < first["launch_cycles"] < 2800
    stall = first["stalls"][0]
    assert (stall["waits_for"], stall["line"], stall["processor"]) == ("reads", 9, "NCRISC")
    assert stall["cycles"] > 0.8 * first["cycles"]
    for words in ("Modelled time on a p150", f"{first['cycles'] / 1350:.2f}", "waits for reads", ZONE, "2 launches"):
        assert words in output


def test_the_trace_has_nested_slices_on_a_track_for_each_processor(profile, tmp_path):
    _, _, programs = profile("--trace", tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert [event["args"]["name"] for event in events if event["name"] == "thread_name"] == ["NCRISC"] * CORES
    slices = [event for event in events if event["ph"] == "X"]
    assert sum(event["name"] == ZONE for event in slices) == 2 * CORES * PAGES
    total = sum(program["cycles"] + program["launch_cycles"] for program in programs)
    assert max(event["ts"] + event["dur"] for event in slices) == pytest.approx(total / 1350, abs=0.002)

    spans = sorted((event["tid"], round(event["ts"] * 1e3), -round(event["dur"] * 1e3)) for event in slices)
    for _, track in itertools.groupby(spans, key=lambda span: span[0]):
        open_ends = []
        for _, start, negated_length in track:
            open_ends = [end for end in open_ends if end > start]
            assert all(start - negated_length <= end for end in open_ends)
            open_ends.append(start - negated_length)


def test_the_heat_map_shows_the_boards_banks(profile, tmp_path):
    pictures = []
    for board in ("p150", "p100"):
        profile("--board", board, "--heat-map", tmp_path / "map.png")
        pictures.append(np.asarray(Image.open(tmp_path / "map.png")))
    assert pictures[0].shape == pictures[1].shape
    assert (pictures[0] != pictures[1]).any()


def test_programs_before_a_fault_keep_their_times(profile):
    status, output, programs = profile(arguments=["hang"])
    assert status == 3
    assert ["cycles" in program for program in programs] == [True, True, False]
    assert "2 launches" in output


def test_time_depends_on_neither_threads_nor_arithmetic(open_device, upload, ttnn):
    def cycles(**options):
        device = open_device(**options)
        x, weight = (upload(np.ones(shape), ttnn.bfloat16, device=device) for shape in ((96, 512), (1, 512)))
        with timed(device) as timeline:
            ops.layernorm(x, weight, weight)
        [program] = timeline.programs
        assert program.cycles > program.roofline.cycles > 0
        return program.cycles

    assert cycles(threads=1) == cycles(threads=2) == cycles(skip_tile_arithmetic=True)


def test_a_launch_past_the_limit_is_refused_and_the_next_is_timed(open_device, upload, ttnn):
    device, profiler = open_device(), _core.Profiler(step_limit=3000)
    device.emulator.attach(profiler)
    small, large, weight = (upload(np.ones((rows, 512)), ttnn.bfloat16, device=device) for rows in (32, 3200, 1))
    with pytest.raises(InvalidInput, match="more than 3000 API calls"):
        ops.layernorm(large, weight, weight)
    ops.layernorm(small, weight, weight)
    assert len(profiler.take()) == 1


@pytest.mark.parametrize(("cores", "status", "words"), [((10, 9), 2, "more than 100000 API"), ((0, 0), 3, "runaway")])
def test_the_limit_cuts_a_launch_short_as_bad_input_but_hides_no_endless_loop(
    tmp_path, monkeypatch, capsys, cores, status, words
):
    monkeypatch.setattr(_core, "Profiler", functools.partial(_core.Profiler, step_limit=100_000))
    (tmp_path / "script.py").write_text(ENDLESS.replace("LAST", str(cores)))
    assert main(["profile", str(tmp_path / "script.py")]) == status
    errors = capsys.readouterr().err
    assert words in errors
    assert (errors.count("\n") == 1) == (status == 2)


def test_a_program_that_declares_too_many_calls_is_refused_before_it_runs(open_device):
    emulator, program, kernel = open_device().emulator, _core.Program(), _core.KernelDescriptor()
    kernel.kernel_source, kernel.source_type = (
        "void kernel_main() { for (;;) noc_async_read_barrier(); }",
        _core.SourceType.SourceCode,
    )
    kernel.core_ranges = [_core.CoreRange(_core.CoreCoord(0, 0), _core.CoreCoord(0, 0))]
    program.kernels, program.least_calls = [kernel], 64_000_001
    with pytest.raises(InvalidInput, match="more than 64000000 API calls"), timed(emulator):
        emulator.launch(program, [])


def test_only_an_emulated_device_can_be_timed():
    with pytest.raises(InvalidInput, match="only an emulated device"), timed(object()):
        pass


def test_attention_past_the_limit_is_refused_before_it_runs_and_never_too_early(open_device, ttnn):
    device = open_device(skip_tile_arithmetic=True)
    large, small = (ttnn.empty([1, 16, tokens, 64], layout=ttnn.TILE_LAYOUT, device=device) for tokens in (16384, 512))
    with pytest.raises(InvalidInput, match="more than 64000000 API calls"), timed(device):
        ops.attention(large, large, large)
    # A limit of just what the plan declares lets the launch start, and it then proves to be longer.
    device.emulator.attach(_core.Profiler(step_limit=16 * 16 * (512 // 32) ** 2))
    with pytest.raises(InvalidInput, match="API calls"):
        ops.attention(small, small, small)
