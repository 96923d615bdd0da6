import os
import subprocess

import pytest


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    """`run(*command)` outside the checkout, with nothing that points into it. It must end with `status`."""
    folder = tmp_path_factory.mktemp("elsewhere")

    def run(*command, status=0, **variables):
        environment = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "TT_METAL_HOME")}
        result = subprocess.run(
            list(map(str, command)), cwd=folder, env=environment | variables, capture_output=True, text=True
        )
        assert result.returncode == status, result.stdout + result.stderr
        return result.stdout + result.stderr

    return run
