"""Users' text, made safe to show."""

from __future__ import annotations


def printable(text: str | bytes) -> str:
    """With control characters escaped, so that a name in a file cannot steer a terminal."""
    decoded = text.decode(errors="backslashreplace") if isinstance(text, bytes) else text
    return "".join(each if each.isprintable() else each.encode("unicode_escape").decode() for each in decoded)
