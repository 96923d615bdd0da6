"""Errors, by whose problem they are. The extension raises these classes too."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tilefuse._core import Finding


class Error(RuntimeError):
    """Base of everything that tilefuse raises. A RuntimeError, as ttnn's own errors are."""


class InvalidInput(Error, ValueError):
    """The caller's arguments or files are wrong, or a tool that tilefuse needs is not installed."""


class NotEmulated(Error, NotImplementedError):
    """A script uses a part of ttnn that the stand-in does not have."""


class KernelFault(Error):
    """A kernel or its program descriptor is at fault. The launch is over; the device stays usable."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(str(finding).rstrip())
        self.finding = finding

    def __reduce__(self) -> tuple[type[KernelFault], tuple[Finding]]:
        """So that a pool of workers can raise it in their parent."""
        return type(self), (self.finding,)


class TooLongToProfile(InvalidInput, KernelFault):
    """A launch is past the timing model's limit. No kernel is at fault, but it ends as a fault does, with a finding."""

    KIND = "too-long-to-profile"
