"""Keeps what was read from each file, and what was merged from them, so that it is done once.

Every entry is named after all that went into it, and appears whole or not at all. So processes
share the folder without a lock, and one that is killed leaves only something to prune.
"""

import logging
import os
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from zipfile import BadZipFile

import duckdb
import numpy as np

from agent.campaigns.exports.export import About, Export
from agent.campaigns.exports.read import read_exports
from agent.campaigns.exports.vocabulary import Conventions
from agent.files import File, UnreadableFile, fingerprint, whole

UNUSED_SECONDS = 24 * 60 * 60
SPARE_DATABASES = 2
_DAYS_AND_SERIES = ("series", "first", "last")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Entry:
    """A file, and how the team wants it read."""

    file: File
    conventions: Conventions

    @cached_property
    def key(self) -> str:
        file = self.file
        parts = file.name, file.version, str(file.exported), self.conventions.model_dump_json()
        return fingerprint(code_version(), *parts)


@cache
def code_version() -> str:
    """A release that reads or merges differently does not trust what an earlier one kept."""
    here = Path(__file__).parent
    paths = [path for path in here.rglob("*.*") if path.suffix in (".py", ".yaml")]
    paths.append(here.with_name("wording.py"))
    sources = (path.read_bytes() for path in sorted(paths) if path.parent.name != "query")
    return fingerprint(duckdb.__version__, *sources)


class Shelf:
    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self._in_memory: dict[str, list[Export]] = {}
        self._refused: dict[str, str] = {}

    def stock(self, entry: Entry) -> None:
        """Read the file unless that has been done. Raises `UnreadableFile`."""
        if not (self.folder and _touch(self.folder / f"{entry.key}.npz")):
            self.exports(entry)

    def exports(self, entry: Entry) -> list[Export]:
        if self.folder is None:
            if entry.key not in self._in_memory:
                self._in_memory[entry.key] = self._read(entry)
            return self._in_memory[entry.key]
        path = self.folder / f"{entry.key}.npz"
        with suppress(OSError, ValueError, EOFError, BadZipFile):
            return _load(path)
        exports = self._read(entry)
        with whole(path) as draft:
            _save(draft, exports)
        return exports

    def _read(self, entry: Entry) -> list[Export]:
        if why := self._refused.get(entry.key):
            raise UnreadableFile(why)
        data = entry.file.read()
        try:
            return read_exports(entry.file, data, entry.conventions)
        except UnreadableFile as error:
            self._refused[entry.key] = str(error)
            raise
        except Exception as error:
            log.exception("Could not read %s", entry.file.name)
            raise UnreadableFile("It could not be read. Export it again as CSV.") from error

    def prune(self, entries: Collection[Entry], version: str) -> None:
        """Whoever has a database open goes on reading it after its name is gone."""
        keys = {entry.key for entry in entries}
        self._in_memory = {key: kept for key, kept in self._in_memory.items() if key in keys}
        if self.folder is None or not self.folder.is_dir():
            return
        _touch(database := self.folder / f"{version}.duckdb")
        ages = {path: _age(path) for path in self.folder.iterdir() if path != database}
        databases = sorted(
            (path for path in ages if path.suffix == ".duckdb"), key=ages.__getitem__
        )
        unused = [path for path, age in ages.items() if age > UNUSED_SECONDS]
        for path in unused + databases[SPARE_DATABASES:]:
            with suppress(OSError):
                path.unlink()


def _touch(path: Path) -> bool:
    try:
        os.utime(path)
    except FileNotFoundError:
        return False
    return True


def _age(path: Path) -> float:
    try:
        return time.time() - path.stat().st_mtime
    except FileNotFoundError:
        return 0


def _save(path: Path, exports: list[Export]) -> None:
    arrays: dict[str, np.ndarray] = {}
    for number, export in enumerate(exports):
        own = {name: getattr(export, name) for name in _DAYS_AND_SERIES} | export.measures
        own["about"] = np.frombuffer(export.about.model_dump_json().encode(), dtype=np.uint8)
        arrays |= {f"{number}/{name}": array for name, array in own.items()}
    with path.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def _load(path: Path) -> list[Export]:
    tables: dict[str, dict[str, np.ndarray]] = {}
    with path.open("rb") as file, np.load(file) as arrays:
        for key, array in arrays.items():
            number, name = key.split("/")
            tables.setdefault(number, {})[name] = array
    return [
        Export(
            About.model_validate_json(own.pop("about").tobytes()),
            own.pop("series"),
            own.pop("first"),
            own.pop("last"),
            measures=own,
        )
        for own in tables.values()
    ]
