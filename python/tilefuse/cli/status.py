"""The command's exit statuses."""

from enum import IntEnum


class Status(IntEnum):
    FINE = 0
    SCRIPT_FAILED = 1
    BAD_INPUT = 2
    KERNEL_FAULT = 3
    INTERRUPTED = 130
