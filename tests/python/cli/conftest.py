import shutil
import sys
from pathlib import Path

import pytest

from tilefuse.cli.main import main


@pytest.fixture
def porter(tmp_path, monkeypatch):
    """The working folder: a copy of a porter's project."""
    folder = shutil.copytree(Path(__file__).parent / "porter", tmp_path / "mes noyaux é")
    monkeypatch.chdir(folder)
    yield folder
    sys.modules.pop("increment", None)


@pytest.fixture
def tilefuse(capfd):
    """`tilefuse(*arguments)` runs the command in this process: its status, output and error output."""

    def tilefuse(*arguments):
        capfd.readouterr()
        try:
            status = main(list(map(str, arguments)))
        except SystemExit as request:
            status = request.code
        return status, *capfd.readouterr()

    return tilefuse


@pytest.fixture
def refusal(tilefuse):
    """`refusal(*arguments)`: the one line with which the command refuses them."""

    def refusal(*arguments):
        status, output, errors = tilefuse(*arguments)
        assert (status, output, errors.count("\n")) == (2, "", 1), errors
        return errors

    return refusal
