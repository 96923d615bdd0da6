"""ttnn's extension module, through which some scripts reach the descriptors and the reports."""

from typing import NoReturn

from tilefuse.ttnn import _descriptors as program_descriptor
from tilefuse.ttnn import _reports as reports
from tilefuse.ttnn import profiler
from tilefuse.ttnn._missing import refuse_attribute

__all__ = ["profiler", "program_descriptor", "reports"]


def __getattr__(name: str) -> NoReturn:
    refuse_attribute("ttnn._ttnn", name)
