"""Checking and profiling from a `Session`, with no command."""

import importlib
import sys

import pytest

import tilefuse


@pytest.fixture
def start(porter, monkeypatch, request):
    """`start(**options)`: a session that has started, and the porter's module, imported after it."""

    def start(**options):
        monkeypatch.syspath_prepend(porter)
        session = tilefuse.Session(**options).start()
        request.addfinalizer(session.stop)
        return session, importlib.import_module("increment")

    return start


def test_a_session_checks_and_times_cell_after_cell(start, capsys):
    before = sys.modules.get("ttnn")
    session, porter = start(check=True, profile=True)
    device = porter.ttnn.open_device(device_id=0)
    porter.increment(device, porter.NO_BARRIER_AT_EXIT)
    assert [finding.kind for finding in session.errors()] == ["write-in-flight-at-exit"]
    session.show()
    shown = capsys.readouterr().out
    assert "error[write-in-flight-at-exit]" in shown
    assert f"{session.timeline.microseconds:.1f} us for 1 launch" in shown

    session.clear()
    session.show()
    assert "found nothing in 0 launches" in capsys.readouterr().out
    for _ in range(2):
        porter.increment(device)
    assert [program.cycles for program in session.timeline.programs] == [each["cycles"] for each in session.programs]
    assert (len(session.programs), session.errors()) == (2, [])

    session.stop()
    assert sys.modules.get("ttnn") is before
    assert tilefuse.Session.current() is not session


def test_a_session_accepts_findings_and_has_times_only_if_asked(start, porter):
    (porter / "known.txt").write_text("write-in-flight-at-exit increment.cpp")
    session, module = start(check=True, accept="known.txt")
    module.increment(module.ttnn.open_device(device_id=0), module.NO_BARRIER_AT_EXIT)
    assert (session.errors(), [finding.accepted for finding in session.findings()]) == ([], ["known.txt:1"])
    with pytest.raises(tilefuse.InvalidInput, match="profile=True"):
        _ = session.timeline
