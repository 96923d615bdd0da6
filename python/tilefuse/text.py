"""Users' text, made safe to show."""

from __future__ import annotations


def printable(text: str | bytes, keep: str = "") -> str:
    """With control characters but those of `keep` escaped, so that a name in a file cannot steer a terminal."""
    decoded = text.decode(errors="backslashreplace") if isinstance(text, bytes) else text
    if decoded.isprintable():
        return decoded
    return "".join(
        each if each.isprintable() or each in keep else each.encode("unicode_escape").decode() for each in decoded
    )
