"""Bytes of a kernel that are not UTF-8, or that would steer a terminal."""

import json
import os
from pathlib import Path

import pytest

SOURCE = rb"""
#include "api/debug/dprint.h"
#include "api/debug/kernel_profiler.hpp"
#include "own.h"
void kernel_main() {
    DeviceZoneScopedN("zone\xe9\x1b[2J");
    DPRINT("print\xe9\x1b[2J\r\xc2\x9b \xc3\xa9\n");
    if (get_arg_val<uint32_t>(2)) cb_wait_front(0, 1);  // RAW
}
""".replace(b"RAW", b"source\xe9\x1b[2J")
FOLDER = os.fsdecode(b"folder\xe9\x1b[2J")
KERNEL = os.fsdecode(b"kernel\xe9\x1b[2J.cpp")


@pytest.mark.parametrize("command", [["run"], ["check"], ["profile", "--trace=trace.json", "--heat-map=map.png"]])
@pytest.mark.parametrize("header", [b"", b"#error header\xe9\x1b[2J\n"])
def test_it_is_shown_escaped_and_the_report_is_written(porter, tilefuse, command, header):
    Path(FOLDER).mkdir()
    Path(FOLDER, KERNEL).write_bytes(SOURCE)
    Path(FOLDER, "own.h").write_bytes(header)
    Path("script.py").write_text(
        "from increment import *\n"
        f"for mode in FINE, DEADLOCK: increment(ttnn.open_device(device_id=0), mode, {f'{FOLDER}/{KERNEL}'!r})"
    )
    status, output, errors = tilefuse(*command, "--report=report.json", "script.py")
    assert status == 3
    assert all(line.isprintable() for line in (output + errors).split("\n"))
    [finding] = json.loads(Path("report.json").read_bytes())["findings"]
    if header:
        assert r"header\xe9\x1b[2J" in errors
        return
    assert finding["kind"] == "deadlock"
    assert r"print\xe9\x1b[2J\r\x9b é" in output
    assert r"// source\xe9\x1b[2J" in errors
    assert r"folder\xe9\x1b[2J/kernel\xe9\x1b[2J.cpp:8" in errors
    if "profile" in command:
        assert r"zone\xe9\x1b[2J" in output
        assert any(
            event["name"].startswith("zone") for event in json.loads(Path("trace.json").read_bytes())["traceEvents"]
        )
