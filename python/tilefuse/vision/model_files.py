"""The files of a checkpoint, in a folder or on the Hugging Face hub."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any

from tilefuse.errors import InvalidInput


class ModelFiles:
    def __init__(self, name: str) -> None:
        """`name` is a folder if there is one of that name, and otherwise a model of the hub."""
        self.name = name
        #: Those that have been asked for.
        self.found: list[Path] = []
        self._folder = Path(name) if os.path.isdir(name) else None
        if os.path.isfile(name):
            raise InvalidInput(f"the model {name} is a file: give the folder with config.json and model.safetensors")
        if self._folder is None and (name.startswith((".", "/", "~")) or name.count("/") > 1):
            raise InvalidInput(f"there is no model folder {name}")

    def find(self, file_name: str) -> Path | None:
        if self._folder is None:
            path = self._download(file_name)
        else:
            path = self._folder / file_name if os.path.isfile(self._folder / file_name) else None
        self.found += [path] if path else []
        return path

    def require(self, file_name: str) -> Path:
        path = self.find(file_name)
        if path is None:
            raise InvalidInput(f"the model {self.name} has no {file_name}")
        return path

    def _download(self, file_name: str) -> Path | None:
        """Asks the hub only about a file of which its cache knows nothing."""
        from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

        try:
            cached = try_to_load_from_cache(self.name, file_name)
            if cached is not None:
                return Path(cached) if isinstance(cached, str) else None
            return Path(hf_hub_download(self.name, file_name))
        except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
            raise InvalidInput(f"{self.name} is neither a folder nor a model of the hub that you may read") from error
        except Exception as error:  # the hub's HTTP client, and so its errors, differ between versions
            if isinstance(error, errors.EntryNotFoundError) and not isinstance(error, errors.LocalEntryNotFoundError):
                return None
            cause = str(error.__cause__ or error).strip().partition("\n")[0]
            raise InvalidInput(
                f"{self.name} is not a folder, and the hub did not give its {file_name}: {cause}"
            ) from error


def read_json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise InvalidInput(f"cannot read {path}: {error}") from error
    if not isinstance(content, dict):
        raise InvalidInput(f"cannot read {path}: it does not hold a JSON object")
    return content
