"""`pytest --tilefuse[=check]`: `import ttnn` gives the stand-in, and `device` an emulated board.

pytest loads this module wherever tilefuse is installed, so without the option it imports and changes nothing.
"""

from __future__ import annotations

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("tilefuse")
    # Each spelling is an option of its own: with an optional value, `--tilefuse tests/` would swallow the path.
    modes = {
        "run": ("--tilefuse", "run on the emulator, with the stand-in as ttnn"),
        "check": ("--tilefuse=check", "the same, and fail each test whose kernels race or use never-written data"),
    }
    for mode, (option, description) in modes.items():
        group.addoption(option, dest="tilefuse", action="store_const", const=mode, help=description)
    group.addoption("--tilefuse-board", metavar="BOARD", help="the board to emulate (default: p150)")
    group.addoption("--tilefuse-threads", metavar="N", help="host threads (default: all)")
    group.addoption("--tilefuse-accept", metavar="FILE", help="known findings, which then fail no test")
    group.addoption("--tilefuse-ttnn-release", metavar="X.Y", help="the release to follow (default: the installed one)")
    group.addoption("--tilefuse-report", metavar="F.json", help="write findings and programs as JSON")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """Early, since a conftest.py may import ttnn."""
    if early_config.known_args_namespace.tilefuse:
        from tilefuse.pytest_session import EmulatedRun

        early_config.pluginmanager.register(EmulatedRun(early_config), "tilefuse-run")
