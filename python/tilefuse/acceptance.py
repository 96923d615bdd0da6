"""Findings that the user knows and accepts, by a comment in the kernel or by a line of a file."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from tilefuse import _core
from tilefuse.errors import InvalidInput
from tilefuse.text import printable

_KINDS = r"(?P<kinds>[a-z0-9-]+(?:\s*,\s*[a-z0-9-]+)*)"
_COMMENT = re.compile(rf"(?://|/\*)\s*tilefuse:\s*accept(?P<everywhere>-file)?\s+{_KINDS}:?(?P<reason>.*?)(?:\*/|$)")
_ENTRY = re.compile(rf"{_KINDS}\s+(?P<pattern>[^\s,].*?)(?::(?P<first>\d{{1,9}})(?:-(?P<last>\d{{1,9}}))?)?")


@dataclass
class _Rule:
    kinds: list[str]
    #: None for the whole file.
    lines: range | None
    #: Where it is written.
    place: str
    reason: str
    is_used: bool = False

    def covers(self, kind: str, line: int) -> bool:
        return kind in self.kinds and (self.lines is None or line in self.lines)


class Acceptance:
    """The comments in kernels always count. `read` adds the entries of a file."""

    def __init__(self) -> None:
        self._entries: list[tuple[str, _Rule]] = []

    def read(self, path: str | os.PathLike[str]) -> None:
        """Each line is `KIND[,KIND] FILE[:LINE[-LINE]]  # reason`."""
        name = printable(os.fspath(path))
        try:
            text = Path(path).read_text(encoding="utf-8-sig", errors="backslashreplace")
        except OSError as error:
            raise InvalidInput(f"cannot read the accepted findings in {name}: {error.strerror}") from error
        for number, line in enumerate(text.split("\n"), 1):
            entry, *reason = re.split(r"(?:^|\s)#", line, maxsplit=1)
            if entry.strip():
                self._entries.append(_parse_entry(entry.strip(), f"{name}:{number}", "".join(reason)))

    def judge(self, finding: _core.Finding) -> None:
        """Marks the finding as accepted if a rule covers any of its lines."""
        for location in finding.locations:
            entries = [rule for pattern, rule in self._entries if _names(pattern, location.file)]
            for rule in (*entries, *_comments_in(location.file)):
                if rule.covers(finding.kind, location.line):
                    rule.is_used = True
                    reason = printable(rule.reason.strip())
                    finding.accepted = finding.accepted or rule.place + (f": {reason}" if reason else "")

    def unused_entries(self) -> list[str]:
        """The places of those that have covered no finding."""
        return [rule.place for _, rule in self._entries if not rule.is_used]


def _kinds_of(match: re.Match[str]) -> list[str]:
    return [kind.strip() for kind in match["kinds"].split(",")]


def _parse_entry(entry: str, place: str, reason: str) -> tuple[str, _Rule]:
    match = _ENTRY.fullmatch(entry)
    lines = range(int(match["first"]), int(match["last"] or match["first"]) + 1) if match and match["first"] else None
    if match is None or (lines is not None and not lines):
        raise InvalidInput(f"{place}: expected KIND FILE, KIND FILE:LINE or KIND FILE:FIRST-LAST, not {entry[:200]!r}")
    return os.path.normpath(match["pattern"]), _Rule(_kinds_of(match), lines, place, reason)


def _names(pattern: str, file: str) -> bool:
    """A relative pattern names the end of a path. Only `*` is special."""
    escaped = re.sub(r"[?[]", r"[\g<0>]", pattern)
    return fnmatchcase(os.path.normpath(file), os.path.join("*", escaped))


def _comments_in(file: str) -> Iterator[_Rule]:
    """A comment covers its own line or, if that holds no code, the next one that does."""
    try:
        lines = Path(file).read_bytes().decode(errors="backslashreplace").split("\n")
    except OSError:
        return
    has_code = [line.strip() != "" and not re.match(r"\s*(//|/\*.*\*/\s*$)", line) for line in lines]
    for index, line in enumerate(lines):
        if match := _COMMENT.search(line):
            code = next((each for each in range(index, len(lines)) if has_code[each]), index)
            covered = None if match["everywhere"] else range(code + 1, code + 2)
            yield _Rule(_kinds_of(match), covered, f"{os.path.basename(file)}:{index + 1}", match["reason"])
