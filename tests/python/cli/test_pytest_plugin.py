"""`pytest --tilefuse` on a porter's suite."""

import json
from pathlib import Path

import pytest

SUITE = """
import pytest, ttnn
from increment import *

@pytest.mark.parametrize("device_params", [{"l1_small_size": 1024}], indirect=True)
def test_with_the_usual_fixture(device):
    assert increment(device) == list(range(1, 17))

def test_with_a_fixture_of_its_own(card):
    assert card.dram_grid_size().x == 7

@pytest.mark.parametrize("mesh_device", [(2, 4)], indirect=True)
@pytest.mark.parametrize("device_params", [{"fabric_config": ttnn.FabricConfig.FABRIC_1D}], indirect=True)
def test_for_many_chips(mesh_device):
    ttnn.all_gather

def test_that_passes_by_luck(card):
    assert increment(card, NO_BARRIER_AT_EXIT) == list(range(1, 17))

def test_that_hangs(device):
    increment(device, DEADLOCK)
"""
CONFTEST = """
import pytest, ttnn

@pytest.fixture(scope="module")
def card():
    with ttnn.manage_device(device_id=0) as device:
        yield device
"""


@pytest.fixture
def run_pytest(porter, run_python):
    Path("conftest.py").write_text(CONFTEST)
    Path("test_suite.py").write_text(SUITE)
    environment = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return lambda *options: run_python(
        "-m", "pytest", "-p", "tilefuse.pytest_plugin", *options, environment=environment
    )


def test_a_suite_runs_unmodified(run_pytest):
    result = run_pytest("--tilefuse-board=p100", "--tilefuse-report=report.json", "--tilefuse", "test_suite.py")
    assert "1 failed, 3 passed, 1 skipped" in result.stdout
    assert "// nobody pushes" in result.stdout
    assert [finding["kind"] for finding in json.loads(Path("report.json").read_text())["findings"]] == ["deadlock"]


def test_checking_fails_only_the_test_whose_kernel_is_at_fault(run_pytest):
    result = run_pytest("--tilefuse=check", "-k", "luck or usual")
    assert "1 failed, 1 passed" in result.stdout
    assert "FAILED test_suite.py::test_that_passes_by_luck" in result.stdout
    assert "noc_async_write(scratch" in result.stdout


MORE = """
import multiprocessing, ttnn
from increment import *

increment(ttnn.open_device(device_id=0))

def work():
    increment(ttnn.open_device(device_id=0), NO_BARRIER_AT_EXIT)

def test_with_a_faulty_worker():
    worker = multiprocessing.get_context("spawn").Process(target=work)
    worker.start()
    worker.join()
"""


def test_xdist_gives_the_same_report_and_a_tests_own_workers_count(run_pytest):
    Path("test_more.py").write_text(MORE)
    reports = []
    for options in ([], ["-p", "xdist.plugin", "-n", "2"]):
        result = run_pytest("--tilefuse=check", "--tilefuse-board=p100", "--tilefuse-report=report.json", *options)
        assert "3 failed, 2 passed, 1 skipped" in result.stdout
        assert "FAILED test_more.py::test_with_a_faulty_worker" in result.stdout
        reports.append(json.loads(Path("report.json").read_text()))
    assert reports[0] == reports[1]
    assert (len(reports[0]["programs"]), reports[0]["findings"][-1]["kind"]) == (6, "deadlock")


def test_the_plugin_does_nothing_unless_asked(run_pytest):
    assert "No module named 'ttnn'" in run_pytest().stderr
