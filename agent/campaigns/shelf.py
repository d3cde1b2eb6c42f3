"""Keeps what was read from each file, and what was merged from them, so that it is done once.

Every entry is named after all that went into it, and appears whole or not at all. So processes
share the folder without a lock, and one that is killed leaves only something to prune.
"""

import logging
import os
import shutil
import time
import weakref
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path
from tempfile import mkdtemp
from zipfile import BadZipFile

import duckdb
import numpy as np
from pydantic import TypeAdapter

from agent import limits
from agent.campaigns.exports.export import About, Export
from agent.campaigns.exports.vocabulary import Conventions
from agent.campaigns.tables.about import StoredTable, TableInfo
from agent.campaigns.tables.parquet import write_table
from agent.campaigns.tables.reading import read_file
from agent.files import File, UnreadableFile, fingerprint, whole
from agent.sandbox import Children, OutOfMemory, OutOfTime

UNUSED_SECONDS = 24 * 60 * 60
SPARE_DATABASES = 2
_DAYS_AND_SERIES = ("series", "first", "last")
_PARTS = TypeAdapter(list[tuple[int, TableInfo]])
"""Each table of a file, with its size on disk."""
_TOO_MUCH: dict[type, str] = {
    OutOfTime: f"It takes over {limits.IMPORT_SECONDS} seconds to read. Split it.",
    OutOfMemory: "It takes too much memory to read. Split it, or delete cells far from its table.",
}

_children = Children(limits.IMPORT_BYTES)
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Entry:
    """A file, and how the team wants it read."""

    file: File
    conventions: Conventions

    @cached_property
    def key(self) -> str:
        file = self.file
        parts = (
            file.kind,
            file.name,
            file.version,
            str(file.exported),
            self.conventions.model_dump_json(),
        )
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
        """Without a folder, it has a private one that goes when the shelf does."""
        self.is_private = folder is None
        self.folder = folder or Path(mkdtemp(prefix="footnote-"))
        self._refused: dict[str, str] = {}
        if self.is_private:
            weakref.finalize(self, shutil.rmtree, self.folder, ignore_errors=True)

    def stock(self, entry: Entry) -> list[StoredTable]:
        """The file's tables. It is read unless that has been done. Raises `UnreadableFile`."""
        with suppress(OSError, ValueError):
            return self._tables(entry)
        self._read(entry)
        return self._tables(entry)

    def exports(self, entry: Entry) -> list[Export]:
        path = self.folder / f"{entry.key}.npz"
        with suppress(OSError, ValueError, EOFError, BadZipFile):
            return _load(path)
        self._read(entry)
        return _load(path)

    def _tables(self, entry: Entry) -> list[StoredTable]:
        """Touching each part keeps it from being pruned, and finds any that is gone or cut."""
        stem = self.folder / entry.key
        parts = _PARTS.validate_json(stem.with_suffix(".json").read_bytes())
        tables = [(stem.with_suffix(f".{n}.parquet"), info) for n, (_, info) in enumerate(parts)]
        for path in (stem.with_suffix(".json"), stem.with_suffix(".npz"), *dict(tables)):
            os.utime(path)
        if [path.stat().st_size for path, _ in tables] != [size for size, _ in parts]:
            raise ValueError("A table is damaged.")
        return tables

    def _read(self, entry: Entry) -> None:
        if why := self._refused.get(entry.key):
            raise UnreadableFile(why)
        file, stem = entry.file, self.folder / entry.key
        # A function cannot be sent to another process, but the bytes that it loads can.
        sent = replace(file, load=partial(bytes, file.read()))
        try:
            with _children.borrow() as child:
                child.call(limits.IMPORT_SECONDS, _import, sent, entry.conventions, stem)
        except (UnreadableFile, OutOfTime, OutOfMemory) as error:
            why = self._refused[entry.key] = _TOO_MUCH.get(type(error), str(error))
            raise UnreadableFile(why) from None
        except Exception as error:
            log.exception("Could not read %s", file.name)
            raise UnreadableFile("It could not be read. Export it again as CSV.") from error

    def prune(self, version: str) -> None:
        """Whoever has a database open goes on reading it after its name is gone."""
        if not self.folder.is_dir():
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


def _import(file: File, conventions: Conventions, stem: Path) -> None:
    """This runs in a child. The list of tables is written last, and stands for the whole."""
    exports, tables = read_file(file, conventions)
    parts = []
    for number, table in enumerate(tables):
        with whole(stem.with_suffix(f".{number}.parquet")) as draft:
            write_table(draft, table)
            parts.append((draft.stat().st_size, table.info))
    with whole(stem.with_suffix(".npz")) as draft:
        _save(draft, exports)
    with whole(stem.with_suffix(".json")) as draft:
        draft.write_bytes(_PARTS.dump_json(parts))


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
        own |= {} if export.orders is None else {"orders": export.orders}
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
            orders=own.pop("orders", None),
            measures=own,
        )
        for own in tables.values()
    ]
