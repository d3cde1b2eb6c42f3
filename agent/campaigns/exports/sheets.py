"""From a file's bytes to its sheets: rows of text, whatever the format."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from io import BytesIO, TextIOWrapper
from itertools import islice

from charset_normalizer import from_bytes
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetVisibleEnum,
)

from agent.files import UnreadableFile

ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "cp949"]
SEPARATORS = ",\t;|"
TITLE_LINES = 50
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: Iterable[list[str]]
    separator: str = ""


def sheets_of(data: bytes, known_headers: Callable[[list[str]], int]) -> Iterator[Sheet]:
    """A text file's separator is the one that brings out the most known headers."""
    try:
        if data.startswith(WORKBOOK_SIGNATURES):
            yield from _workbook(data)
        else:
            yield _text(data, known_headers)
    except CalamineError as error:
        raise UnreadableFile(
            f"The workbook could not be opened ({error}). Save it again, without a password."
        ) from error


def _text(data: bytes, known_headers: Callable[[list[str]], int]) -> Sheet:
    # Text that is valid UTF-8 is not by chance, however odd its symbols make it look.
    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=10, preemptive_behaviour=False)
    match = min(matches, key=lambda match: not match.encoding.startswith("utf"), default=None)
    if match is None:
        raise UnreadableFile("It is neither text nor a workbook. Export it again as CSV.")
    encoding = match.encoding.replace("utf_8", "utf_8_sig")

    def lines() -> TextIOWrapper:
        return TextIOWrapper(BytesIO(data), encoding, newline="")

    def headers_with(separator: str) -> int:
        top = (line[:20_000] for line in islice(lines(), 10 * TITLE_LINES))
        return max((known_headers(next(_rows([line], separator))) for line in top), default=0)

    separator = max(SEPARATORS, key=headers_with)
    return Sheet("", _rows(lines(), separator), separator)


def _rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t")
    try:
        yield from reader
    except csv.Error as error:
        raise UnreadableFile(
            f"A quotation mark before line {reader.line_num:,} is never closed. Export it again."
        ) from error


def _workbook(data: bytes) -> Iterator[Sheet]:
    # The reader knows no merged cells in an .ods, whose first part names its type.
    can_merge = b"opendocument" not in data[:200]
    with CalamineWorkbook.from_filelike(BytesIO(data)) as workbook:
        for about in workbook.sheets_metadata:
            if about.visible == SheetVisibleEnum.Visible:
                sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=can_merge)
                yield Sheet(about.name, _cells(sheet, can_merge))


def _cells(sheet: CalamineSheet, can_merge: bool) -> Iterator[list[str]]:
    """A name that is merged down over several rows is repeated in each. An amount is not."""
    if sheet.start is None:
        return
    ranges = sheet.merged_cell_ranges if can_merge else None
    merged = {top: bottom for top, bottom in ranges or () if bottom[0] > top[0]}
    left = sheet.start[1]
    carried: dict[int, tuple[str, int]] = {}
    rows: Iterable[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for number, cells in enumerate(rows):
        row = [cell if isinstance(cell, str) else _as_text(cell) for cell in cells]
        for index, cell in enumerate(cells if merged else ()):
            if (end := merged.get((number, index + left))) and isinstance(cell, str | date):
                carried[index] = row[index], end[0]
            elif index in carried and number <= carried[index][1]:
                row[index] = carried[index][0]
        yield row


def _as_text(cell: object) -> str:
    if isinstance(cell, CellError):
        return cell.value
    if not isinstance(cell, float):
        return str(cell)
    text = repr(cell).removesuffix(".0")
    # With exactly three decimals it could be taken for thousands.
    return f"{text}0" if text[-4:-3] == "." and "e" not in text else text
