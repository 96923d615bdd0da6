"""The tutorial's code runs, and its page shows that code and what it prints."""

import re
import shutil

import pytest


@pytest.fixture(scope="module")
def page(checkout):
    return (checkout / "docs" / "tutorial.md").read_text()


@pytest.fixture(scope="module")
def folder(checkout):
    return checkout / "examples" / "tutorial"


def test_the_page_quotes_the_files(page, folder):
    def squeezed(text):
        return " ".join(text.split())

    files = [squeezed(file.read_text()) for pattern in ("*.py", "kernels/*") for file in folder.glob(pattern)]
    blocks = re.findall(r"```(?:cpp|python)\n(.*?)```", page, re.DOTALL)
    assert blocks
    for block in blocks:
        assert any(squeezed(block) in file for file in files), block


@pytest.mark.parametrize("script", ["hello.py", "geglu.py"])
def test_the_scripts_print_what_the_page_shows(page, folder, run_python, script):
    result = run_python("-m", "tilefuse", "run", folder / script)
    assert result.returncode == 0, result.stderr
    lines = result.stdout.splitlines()
    assert lines
    assert all(line in page for line in lines), lines


@pytest.mark.parametrize("compute", ["compute.cpp", "compute_sfpi.cpp"])
def test_the_test_passes(folder, run_python, tmp_path, compute):
    if compute != "compute.cpp":
        folder = shutil.copytree(folder, tmp_path / "tutorial")
        (folder / "geglu.py").write_text((folder / "geglu.py").read_text().replace("compute.cpp", compute))
    options = ["-p", "tilefuse.pytest_plugin", "--tilefuse=check", "-c", "/dev/null", "-p", "no:cacheprovider"]
    result = run_python("-m", "pytest", *options, folder, environment={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
    assert "3 passed" in result.stdout, result.stdout + result.stderr


def test_the_missing_flush_is_found(page, folder, run_python, tmp_path):
    broken = shutil.copytree(folder, tmp_path / "tutorial")
    writer = broken / "kernels" / "writer.cpp"
    writer.write_text(writer.read_text().replace("        noc_async_writes_flushed();\n", ""))
    result = run_python("-m", "tilefuse", "check", broken / "geglu.py")
    assert result.returncode == 3
    assert re.search(r"error\[[\w-]+\]", result.stderr)[0] in page
