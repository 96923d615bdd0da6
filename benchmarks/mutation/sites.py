"""Copies of kernels in which any one synchronising call can be broken at run time, so that each compiles only once."""

import re
from dataclasses import dataclass
from pathlib import Path

#: The common runtime argument, past any real one, that holds the number of the call to leave out.
SWITCH_INDEX = 100
#: With this in place of a number, every call stays and prints its number the first time that it is reached.
TRACE = 0xFFFF
TRACE_LINE = re.compile(r"reached (\d+)")

_API_CALL = r"""
    noc_async_\w*(barrier|flushed) | \w+\.async_\w*(barrier|flushed) | noc_semaphore_\w+
    | cb_wait_front | cb_reserve_back | \w+\.(wait_front|reserve_back) | tile_regs_wait
    | \w+_(un)?init(_pack)? | compute_kernel_hw_startup
    | \w*reconfig\w* | PACK(?=\(TTI?_) | await_stores | ckernel::load_blocking
"""
_STATEMENT = re.compile(
    rf"^(?P<indent>[ ]*)(?P<call>({_API_CALL})(<[^;(]*>)?\([^;{{}}]*\));", re.VERBOSE | re.MULTILINE
)
#: A multicast's `linked` follows its count of receivers, and is false if it is left out.
_MULTICAST = re.compile(
    r"(?P<call>noc_(async_write|semaphore_set)_multicast\([^;]*?)(, /\*linked=\*/(?P<linked>true|false))?\);"
)

_HEADER = f"""#pragma once
[[gnu::noinline]] inline bool mutant_keeps(uint32_t site) {{
    static uint32_t reached[32];
    const uint32_t chosen = get_common_arg_val<uint32_t>({SWITCH_INDEX});
    if (chosen == {TRACE} && (reached[site / 32] >> site % 32 & 1) == 0) {{
        reached[site / 32] |= 1U << site % 32;
        DPRINT << "reached " << site << ENDL();
    }}
    return chosen != site;
}}
"""


@dataclass(frozen=True)
class Site:
    number: int
    file: str
    line: int
    call: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.call}"


class Mutator:
    """Writes the switchable copies under `folder`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.sites: list[Site] = []
        self._roots: dict[Path, Path] = {}
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "mutant.h").write_text(_HEADER)

    def add(self, root: Path, pattern: str, name: str) -> None:
        """Copies the sources that match `pattern` under `root`, which is called `name` in the report."""
        self._roots[root] = self.folder / name
        for source in sorted(path for path in root.glob(pattern) if path.suffix in (".h", ".cpp")):
            relative = source.relative_to(root)
            target = self.folder / name / relative
            target.parent.mkdir(parents=True, exist_ok=True)
            text = self._switchable(source.read_text(), f"{name}/{relative}")
            target.write_text(f'#include "{self.folder / "mutant.h"}"\n#line 1\n{text}')

    def relocate(self, path: str) -> str:
        """The copy of a file or folder, or the path itself if it has none."""
        for root, copy in self._roots.items():
            if Path(path).resolve().is_relative_to(root):
                return str(copy / Path(path).resolve().relative_to(root))
        return path

    def _switchable(self, text: str, file: str) -> str:
        def keeps(match: re.Match[str], call: str) -> str:
            line = match.string.count("\n", 0, match.start()) + 1
            self.sites.append(Site(len(self.sites), file, line, " ".join(call.split())))
            return f"mutant_keeps({self.sites[-1].number})"

        def flip(match: re.Match[str]) -> str:
            kept = keeps(match, f"`linked` of {match['call']})")
            return f"{match['call']}, {kept} == {match['linked'] or 'false'});"

        def guard(match: re.Match[str]) -> str:
            return f"{match['indent']}if ({keeps(match, match['call'])}) {{ {match['call']}; }}"

        return _MULTICAST.sub(flip, _STATEMENT.sub(guard, text))
