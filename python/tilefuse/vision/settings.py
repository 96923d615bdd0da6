"""The settings in a checkpoint's JSON files."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

from tilefuse.errors import InvalidInput
from tilefuse.vision.model_files import read_json
from tilefuse.vision.photo import Size

_LARGEST_SETTING = 1 << 20


class Settings:
    """A JSON file whose values are checked as they are read."""

    def __init__(self, path: Path | None, section: str | None = None) -> None:
        """With no file, or no such section in it, there are no values and `path` is None."""
        values: Any = read_json(path) if path else None
        values = values.get(section) if path and section else values
        self.path = path if isinstance(values, dict) else None
        self.values: dict[str, Any] = _without_nulls(values) if self.path else {}

    def fill_in(self, defaults: dict[str, Any]) -> None:
        self.values = defaults | self.values

    def get(self, key: str, rule: str, is_valid: Callable[[Any], bool]) -> Any:
        value = self.values.get(key)
        if not is_valid(value):
            raise InvalidInput(f"{self.path or 'the model'}: {key} must be {rule}, not {value!r}")
        return value

    def flag(self, key: str) -> bool:
        return bool(self.get(key, "true or false", lambda value: value in (True, False)))

    def count(self, key: str) -> int:
        return int(self.get(key, f"a whole number from 1 to {_LARGEST_SETTING}", is_count))

    def positive(self, key: str) -> float:
        return float(self.get(key, "a number above 0", lambda value: _is_number(value) and value > 0))

    def per_channel(self, key: str) -> list[float]:
        def is_valid(value: Any) -> bool:
            return _is_number(value) or (isinstance(value, list) and len(value) == 3 and all(map(_is_number, value)))

        value = self.get(key, "one number or three", is_valid)
        return value if isinstance(value, list) else [value] * 3

    def size(self, key: str, rule: str = "a number of pixels, or a height and a width") -> Size:
        size = _as_size(self.get(key, rule, lambda value: bool(_as_size(value))))
        assert size is not None
        return size


def _without_nulls(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) <= _LARGEST_SETTING


def is_count(value: Any) -> bool:
    return _is_number(value) and value >= 1 and value == int(value)


def _as_size(value: Any) -> Size | None:
    if isinstance(value, dict) and value.keys() == {"height", "width"}:
        value = [value["height"], value["width"]]
    sides = value if isinstance(value, list) else [value, value]
    return Size(*map(int, sides)) if len(sides) == 2 and all(map(is_count, sides)) else None
