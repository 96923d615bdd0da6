"""The coverage command, on a made-up tree whose verdicts are known, and on a sample of the wheel."""

import json

import pytest

from tilefuse.cli.main import main

COMPUTE = '#include "api/compute/common.h"\n#include "ckernel.h"\n'
KERNELS = {
    "plain": "void kernel_main() { cb_push_back(get_compile_time_arg_val(7), 1); }",
    "named": """#include "experimental/kernel_args.h"
        void kernel_main() {
            constexpr uint32_t pages = get_arg(args::pages);
            const uint32_t first = get_arg(args::first);
            noc_async_read_page(first, TensorAccessor(tensor::input), DataflowBuffer(dfb::in).get_write_ptr() + pages);
        }""",
    "fussy": "void kernel_main() { static_assert(get_compile_time_arg_val(0) == 77); cb_push_back(HOST_CHOICE, 1); }",
    "undeclared": "void kernel_main() { future_call(); other_future_call(); }",
    "also_undeclared": "void kernel_main() { future_call(); }",
    "broken": "void kernel_main() { not c++ }",
    "declared_only": COMPUTE + "void kernel_main() { mailbox_write(0, 1); mailbox_read(0); }",
    "never_called": COMPUTE + "void kernel_main() { if (get_compile_time_arg_val(0) == 99) mailbox_write(0, 1); }",
    "two_chips": '#include "link.hpp"\nvoid kernel_main() { fabric_send(); }',
    "shares_a_header": '#include "link.hpp"\nvoid kernel_main() {}',
    "vector_code": COMPUTE + "void kernel_main() { sfpi::vFloat x; }",
    "host_code": "int main() {}  // void kernel_main()",
}


@pytest.fixture
def coverage(tmp_path, capsys):
    def coverage(*arguments):
        assert main(["coverage", "--report", str(tmp_path / "report.json"), *arguments]) == 0
        return json.loads((tmp_path / "report.json").read_text())["coverage"], capsys.readouterr().out

    return coverage


def test_each_kind_of_verdict(coverage, tmp_path, monkeypatch):
    files = {f"ttnn/cpp/{name}.cpp": text for name, text in KERNELS.items()}
    files["ttnn/cpp/link.hpp"] = '#include "tt_metal/fabric/api.h"'
    files["tt_metal/hw/inc/api.h"] = "void future_call(); void other_future_call();"
    for path, text in files.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)
    monkeypatch.setenv("TT_METAL_HOME", str(tmp_path))

    report, output = coverage()
    verdicts = {kernel["path"].removeprefix("ttnn/cpp/").removesuffix(".cpp"): kernel for kernel in report["kernels"]}
    working = {name for name, kernel in verdicts.items() if kernel["works"]}
    assert working == {"plain", "named", "fussy", "never_called", "vector_code"}
    assert (verdicts["fussy"]["defines"], verdicts["fussy"]["static_asserts_off"]) == ({"HOST_CHOICE": "1"}, True)
    assert list(report["missing"].items()) == [
        ("future_call", 2),
        ("mailbox_read", 1),
        ("mailbox_write", 1),
        ("other_future_call", 1),
        ("tt_metal/fabric/api.h", 1),
    ]
    assert report["left_out"] == {"ttnn/cpp/two_chips.cpp": "fabric"}
    assert "data movement: 3 of 7 kernels work (42.9%)" in output
    assert "compute: 2 of 3 kernels work" in output


def test_a_sample_of_the_wheel(coverage, upstream_root):
    report, _ = coverage("--kind", "data-movement", "--every", "100")
    works = [kernel["works"] for kernel in report["kernels"]]
    assert len(works) >= 8
    assert sum(works) >= 0.7 * len(works)


@pytest.mark.parametrize(("arguments", "words"), [([], "neither a ttnn wheel"), (["--every", "0"], "at least 1")])
def test_bad_input(tmp_path, monkeypatch, capsys, arguments, words):
    monkeypatch.setenv("TT_METAL_HOME", str(tmp_path))
    assert main(["coverage", *arguments]) == 2
    assert words in capsys.readouterr().err
