"""The results of finished shards, kept in one JSON file that is replaced atomically."""

from __future__ import annotations

import hashlib
import json
import time
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from dims.errors import InputError
from dims.io.output import write_atomically

FORMAT = "shatterkit checkpoint"
VERSION = 1
SECONDS_BETWEEN_SAVES = 1.0
WORK_PER_SAVE = 20  # a large checkpoint is saved less often, so that saving stays a small cost


class Checkpoint:
    """Results by stage and shard. Without a path, they are only kept in memory."""

    def __init__(self, path: str | PathLike[str] | None, parameters: Mapping[str, Any]) -> None:
        self._path = None if path is None else Path(path)
        self._parameters = _as_stored(dict(parameters))
        self._results: dict[str, dict[str, Any]] = {}
        self._next_save = 0.0
        self._unsaved = True
        if self._path is not None and self._path.exists():
            self._results = self._read(self._path)
        else:
            self.save()  # an unwritable path should fail before the work, not after it

    def has(self, stage: str, shard: int) -> bool:
        return str(shard) in self._results.get(stage, ())

    def get(self, stage: str, shard: int) -> Any:
        return self._results[stage][str(shard)]

    def add(self, stage: str, shard: int, result: Any) -> None:
        self._results.setdefault(stage, {})[str(shard)] = _as_stored(result)
        self._unsaved = True

    def save_if_due(self) -> None:
        if time.monotonic() >= self._next_save:
            self.save()

    def save(self) -> None:
        if self._path is None or not self._unsaved:
            return
        started = time.monotonic()
        content = {
            "format": FORMAT,
            "version": VERSION,
            "parameters": self._parameters,
            "results": self._results,
            "sha256": _digest(self._parameters, self._results),
        }
        write_atomically(self._path, json.dumps(content) + "\n")
        self._unsaved = False
        now = time.monotonic()
        self._next_save = now + max(SECONDS_BETWEEN_SAVES, WORK_PER_SAVE * (now - started))

    def _read(self, path: Path) -> dict[str, dict[str, Any]]:
        try:
            # A pipe or a device might never end.
            content = json.loads(path.read_bytes()) if path.is_file() else None
        except OSError as error:
            raise InputError(f"cannot read the checkpoint {path}: {error.strerror}") from None
        except (ValueError, RecursionError):
            content = None
        if not isinstance(content, dict) or content.get("format") != FORMAT:
            raise InputError(f"{path} exists and is not a checkpoint; choose another name")
        if content.get("version") != VERSION:
            raise InputError(
                f"{path} is a checkpoint of version {content.get('version')!r}, "
                f"and this program reads version {VERSION}"
            )
        theirs: dict[str, Any] = content.get("parameters", {})
        results: dict[str, dict[str, Any]] = content.get("results", {})
        if content.get("sha256") != _digest(theirs, results):
            raise InputError(f"the checkpoint {path} is damaged; delete it to start again")
        for name in [*self._parameters, *theirs]:
            if theirs.get(name) != self._parameters.get(name):
                raise InputError(
                    f"the checkpoint {path} is from a different run: it has {name} = "
                    f"{theirs.get(name)!r}, not {self._parameters.get(name)!r}; choose another name"
                )
        return results


def _as_stored(value: Any) -> Any:
    """What reading `value` back would give, so that fresh and resumed runs see the same."""
    return json.loads(json.dumps(value))


def _digest(parameters: Any, results: Any) -> str:
    return hashlib.sha256(json.dumps([parameters, results]).encode()).hexdigest()
