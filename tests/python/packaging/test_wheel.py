"""The installed Python package, in an environment of its own and outside the checkout."""

import shutil
import sys

import numpy as np
import pytest

from tilefuse.cli.main import main


@pytest.fixture(scope="module")
def installed(run, checkout, tmp_path_factory):
    """The bin folder of an environment that holds the wheel, with NumPy 1 as the real ttnn needs, and no torch."""
    folder = tmp_path_factory.mktemp("wheel")
    run("make", "--directory", checkout, "wheel", f"DIST={folder}")
    (wheel,) = folder.glob("tilefuse-*-abi3-*.whl")
    numpy = "numpy<2" if sys.version_info < (3, 13) else "numpy"
    run(sys.executable, "-m", "venv", "--without-pip", folder / "env")
    run(checkout / ".venv/bin/uv", "pip", "install", "--python", folder / "env", wheel, numpy, "pytest")
    return folder / "env" / "bin"


@pytest.fixture
def embed(checkout, tmp_path):
    return ["embed", shutil.copy(checkout / "examples" / "photos" / "cat.jpg", tmp_path)]


def assert_embeds_as_the_checkout_does(run, command, embed, folder):
    run(command, *embed, "--out", folder / "installed.npy", "--picture", folder / "picture.png")
    assert main([*embed, "--out", str(folder / "checkout.npy")]) == 0
    np.testing.assert_array_equal(np.load(folder / "installed.npy"), np.load(folder / "checkout.npy"))


def test_the_wheel_embeds_a_photo(run, installed, embed, tmp_path):
    assert_embeds_as_the_checkout_does(run, installed / "tilefuse", embed, tmp_path)


def test_the_wheel_holds_its_kernels_and_types(run, installed):
    kernels = run(installed / "python", "-c", "from tilefuse import _core; print(_core.resource_path('ops'))")
    assert kernels.startswith(str(installed.parent))
    (package,) = installed.parent.glob("lib/*/site-packages/tilefuse")
    assert (package / "py.typed").exists()
    assert "class Emulator" in (package / "_core.pyi").read_text()


def test_a_missing_kernel_compiler_is_reported_with_the_command_that_installs_it(run, installed, embed, tmp_path):
    output = run(installed / "tilefuse", *embed, status=2, PATH="", TILEFUSE_CACHE_DIR=str(tmp_path))
    assert output.count("\n") == 1
    assert "apt-get install gcc-riscv64-unknown-elf" in output


def test_pytest_finds_the_plugin(run, installed, tmp_path):
    test = "import ttnn\ndef test(device): assert ttnn.to_torch(ttnn.ones([2], device=device)).sum() == 2\n"
    (tmp_path / "test_ones.py").write_text(test)
    assert "1 passed" in run(installed / "pytest", "--tilefuse", tmp_path)


@pytest.mark.slow
def test_pip_installs_from_a_git_url(run, checkout, embed, tmp_path):
    run(sys.executable, "-m", "venv", tmp_path / "env")
    run(tmp_path / "env" / "bin" / "pip", "install", f"git+{checkout.as_uri()}")
    assert_embeds_as_the_checkout_does(run, tmp_path / "env" / "bin" / "tilefuse", embed, tmp_path)
