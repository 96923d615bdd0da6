"""Fixtures for all of the project's Python tests."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from formulas import ERRORS

from tilefuse import _core, interop
from tilefuse import ttnn as standin
from tilefuse.session import Session
from tilefuse.upstream import find_upstream_root

CHECKOUT = Path(__file__).resolve().parents[2]


def pytest_addoption(parser):
    parser.addoption("--backend", choices=["emulator", "ttnn"], default="emulator", help="what `device` opens")
    parser.addoption("--slow", action="store_true", help="also run the tests marked slow")
    parser.addoption("--tolerances", action="store_true", help="list each tolerance beside the error; not with -n")


def pytest_terminal_summary(terminalreporter, config):
    if config.getoption("tolerances"):
        # Below this, a result is exact, and the error is that of its reference in float64.
        inexact = {key: error for key, error in ERRORS.items() if error > 1e-14}
        rows = [(tolerance / error, tolerance, error, test) for (test, tolerance), error in inexact.items()]
        for ratio, tolerance, error, test in sorted(rows):
            terminalreporter.write_line(f"{ratio:10.1f} times: {tolerance:.1e} for {error:.1e} in {test}")


def pytest_collection_modifyitems(config, items):
    slow = [] if config.getoption("slow") else [item for item in items if item.get_closest_marker("slow")]
    config.hook.pytest_deselected(items=slow)
    items[:] = [item for item in items if item not in slow]


@pytest.fixture(scope="session")
def require():
    """`require(condition, reason)` skips a test whose material is absent; in CI it fails the test."""

    def require(condition, reason):
        if not condition:
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)

    return require


@pytest.fixture(scope="session")
def checkout():
    return CHECKOUT


@pytest.fixture(scope="session")
def shared(require):
    """The folder of third-party kernels, golden vectors and published timings."""
    folder = CHECKOUT.parent / "shared"
    require(folder.is_dir(), f"there is no shared folder at {folder}")
    return folder


@pytest.fixture(scope="session")
def upstream_root(require):
    """The `ttnn` folder of the wheel, with upstream's headers and stock kernels."""
    root = find_upstream_root()
    require(root is not None, "upstream's sources are absent: run `make test`, set TT_METAL_HOME or install ttnn")
    return root


@pytest.fixture(scope="session")
def ttnn(pytestconfig):
    """The stand-in, or with `--backend=ttnn` the real one."""
    return importlib.import_module("ttnn") if pytestconfig.getoption("backend") == "ttnn" else standin


@pytest.fixture(scope="session")
def real_device(ttnn):
    with ttnn.manage_device(0) as device:
        yield device


@pytest.fixture
def open_device(ttnn):
    """`open_device(board="p100", threads=1, simd_target=...)`: an emulator with other options than the default."""

    def open_device(board=None, **options):
        if ttnn is not standin:
            pytest.skip("the test chooses the emulator's options")
        if board is not None:
            options["board"] = _core.board_named(board)
        return standin.MeshDevice(Session.current().open_emulator(**options))

    return open_device


@pytest.fixture
def device(request, ttnn, open_device):
    return open_device() if ttnn is standin else request.getfixturevalue("real_device")


@pytest.fixture
def upload(request, ttnn):
    """`upload(array, dtype, ...)`: a tiled tensor in the DRAM of `device`, unless the keywords say otherwise."""

    def upload(array, dtype=None, layout=None, memory_config=None, pad_value=None, device=None):
        return ttnn.Tensor(
            tensor=np.asarray(array, np.float32 if np.asarray(array).dtype == np.float64 else None, order="C"),
            data_type=dtype,
            device=device or request.getfixturevalue("device"),
            layout=layout or ttnn.TILE_LAYOUT,
            mem_config=memory_config or ttnn.DRAM_MEMORY_CONFIG,
            pad_value=pad_value,
        )

    return upload


@pytest.fixture(scope="session")
def download():
    """`download(tensor)`: its exact values as a NumPy array, float32 for every floating dtype."""

    def download(tensor):
        on_device = interop.unwrap(tensor)
        pages = np.empty(on_device.spec.packed_bytes(), np.uint8)
        on_device.backend().read(on_device, pages)
        return _core.from_pages(on_device.spec, pages)

    return download


@pytest.fixture(scope="session")
def torch(require):
    require(importlib.util.find_spec("torch"), "torch is not installed")
    return importlib.import_module("torch")


@pytest.fixture(scope="session")
def run_python():
    """`run_python("-m", "tilefuse", ..., cwd=folder)`: a Python process that imports this checkout's tilefuse."""

    def run_python(*arguments, environment=None, **options):
        environment = os.environ | {"PYTHONPATH": str(CHECKOUT / "python")} | (environment or {})
        command = [sys.executable, *map(str, arguments)]
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600, **options)

    return run_python
