"""Known findings, accepted by a comment in the kernel or by a file."""

import json
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("porter")

KERNEL = """void kernel_main() {{
    {top}
    auto* scratch = reinterpret_cast<volatile uint32_t*>(0x30000);
    {above}
    // Another comment.
    scratch[0] = 1;  {beside}
    scratch[1] = 2;
    cb_wait_front(0, get_arg_val<uint32_t>(2));
}}
"""
SCRIPT = """
import ttnn
from increment import *

def test_it():
    increment(ttnn.CreateDevice(0), {mode}, "kernels/my [1] scratch.cpp")

if __name__ == "__main__":
    test_it()
"""


def write_project(mode="FINE", top="", above="", beside=""):
    Path("kernels/my [1] scratch.cpp").write_text(KERNEL.format(top=top, above=above, beside=beside))
    Path("script.py").write_text(SCRIPT.format(mode=mode))


@pytest.fixture
def check(tilefuse):
    """`check(entries)`: the status, what accepts the finding of each line, and the error output."""

    def check(entries=None):
        Path("known.txt").write_text(entries or "")
        status, _, errors = tilefuse("check", "--report=report.json", "--accept=known.txt", "script.py")
        findings = json.loads(Path("report.json").read_text())["findings"]
        assert all(finding["severity"] == "error" for finding in findings)
        return status, {finding["locations"][0]["line"]: finding["accepted"] for finding in findings}, errors

    return check


@pytest.mark.parametrize(
    ("comments", "first", "second"),
    [
        ({"beside": "// tilefuse: accept outside-buffer: ours"}, "6: ours", None),
        ({"above": "/* tilefuse: accept data-race, outside-buffer */"}, "4", None),
        ({"top": "// tilefuse: accept-file outside-buffer: \x1b[2J"}, r"2: \x1b[2J", r"2: \x1b[2J"),
        ({"top": "// tilefuse: accept outside-buffer", "beside": "// tilefuse: accept data-race"}, None, None),
    ],
)
def test_a_comment_accepts_its_kinds_at_its_line(check, comments, first, second):
    write_project(**comments)
    status, accepted, errors = check()
    assert accepted == {line: by and f"my [1] scratch.cpp:{by}" for line, by in ((6, first), (7, second))}
    assert status == (0 if second else 3)
    assert errors.count("accepted[outside-buffer]") == bool(first) + bool(second)
    assert errors.count("error[outside-buffer]") == (not first) + (not second)


def test_a_file_accepts_by_kind_path_and_lines(check):
    write_project()
    by = "known.txt:2: ours"
    for entry, first, second in [
        ("outside-buffer *", by, by),
        ("data-race,outside-buffer ./kernels/my [1] scratch.cpp", by, by),
        (f"outside-buffer {Path.cwd()}/kernels/*.cpp:6-7", by, by),
        ("outside-buffer my [1] scratch.cpp:7", None, by),
        ("outside-buffer scratch.cpp", None, None),
        ("outside-bufer *", None, None),
    ]:
        status, accepted, errors = check(f"# Known.\r\n{entry}  # ours\n\n")
        assert (status, accepted) == (0 if first else 3, {6: first, 7: second}), entry
        assert ("known.txt:2 accepts no finding" in errors) == (second is None)


def test_a_fault_that_ends_the_launch_cannot_be_accepted(check):
    write_project("DEADLOCK")
    status, accepted, _ = check("outside-buffer,deadlock *")
    assert (status, accepted) == (3, {6: "known.txt:1", 7: "known.txt:1", 8: None})


@pytest.mark.parametrize("entry", ["outside-buffer", "outside-buffer a.cpp:9-3", "a.cpp:3 outside-buffer", None])
def test_a_bad_file_is_refused_before_the_script_runs(refusal, entry):
    Path("script.py").write_text("print('ran')")
    if entry is not None:
        Path("known.txt").write_text(f"\n{entry}\n")
    assert ("known.txt:2: expected" if entry else "cannot read") in refusal("check", "--accept=known.txt", "script.py")


def test_pytest_lists_accepted_findings_and_passes(run_python):
    write_project()
    Path("known.txt").write_text("outside-buffer kernels/*")
    options = ["-p", "tilefuse.pytest_plugin", "--tilefuse=check", "--tilefuse-accept=known.txt", "script.py"]
    result = run_python("-m", "pytest", *options, environment={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
    assert (result.returncode, result.stdout.count("accepted[outside-buffer]")) == (0, 2), result.stdout
