"""From a file's bytes to its sheets: rows of text, whatever the format."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from io import BytesIO, TextIOWrapper
from itertools import islice, product

from charset_normalizer import CharsetMatch, from_bytes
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
_KOREAN_WORD = re.compile(r"[가-힣]{2}|\b[가-힣]\b")
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


KnownHeaders = Callable[[list[str]], int]


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: Iterable[list[str]]
    separator: str = ""


def sheets_of(data: bytes, known_headers: KnownHeaders) -> Iterator[Sheet]:
    """A text file's separator is the one that brings out the most known headers."""
    try:
        if data.startswith(WORKBOOK_SIGNATURES):
            yield from _workbook(data, known_headers)
        else:
            yield _text(data, known_headers)
    except CalamineError as error:
        raise UnreadableFile(
            f"The workbook could not be opened ({error}). Save it again, without a password."
        ) from error


def _text(data: bytes, known_headers: KnownHeaders) -> Sheet:
    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=10, preemptive_behaviour=False)
    match = min(matches, key=_doubt, default=None)
    if match is None:
        raise UnreadableFile("It is neither text nor a workbook. Export it again as CSV.")
    encoding = match.encoding.replace("utf_8", "utf_8_sig")
    return _delimited("", lambda: TextIOWrapper(BytesIO(data), encoding, newline=""), known_headers)


def _doubt(match: CharsetMatch) -> int:
    """Bytes are not valid UTF-8, nor whole Korean words, by chance. Any are Western text."""
    if match.encoding == "cp949":
        return 1 if _KOREAN_WORD.search(str(match)) else 3
    return 0 if match.encoding.startswith("utf") else 2


def _delimited(name: str, lines: Callable[[], Iterable[str]], known_headers: KnownHeaders) -> Sheet:
    top = [line[:20_000] for line in islice(lines(), 10 * TITLE_LINES)] or [""]
    readings = {False: top}
    if any(line.startswith('"') or line.rstrip().endswith(";") for line in top):
        readings[True] = list(map(_unwrapped, top))

    def fit(choice: tuple[bool, str]) -> tuple[int, int, bool]:
        rows = [next(_rows([line], choice[1])) for line in readings[choice[0]]]
        header = max(rows, key=known_headers)
        whole = (
            len(row) == len(header) for row, line in zip(rows, top, strict=True) if '""' in line
        )
        return known_headers(header), sum(whole), not "".join(header).endswith(";")

    wrapped, separator = max(product(readings, SEPARATORS), key=fit)
    return Sheet(
        name, _rows(map(_unwrapped, lines()) if wrapped else lines(), separator), separator
    )


def _unwrapped(line: str) -> str:
    """An Excel that expects semicolons takes each line for one cell, and saves it as one."""
    return ";".join(next(_rows([line.rstrip("\r\n")], ";"))).rstrip(";") + "\n"


def _rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t")
    try:
        yield from reader
    except csv.Error as error:
        raise UnreadableFile(
            f"A quotation mark before line {reader.line_num:,} is never closed. Export it again."
        ) from error


def _workbook(data: bytes, known_headers: KnownHeaders) -> Iterator[Sheet]:
    # The reader knows no merged cells in an .ods, whose first part names its type.
    can_merge = b"opendocument" not in data[:200]
    with CalamineWorkbook.from_filelike(BytesIO(data)) as workbook:
        for about in workbook.sheets_metadata:
            if about.visible == SheetVisibleEnum.Visible:
                sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=can_merge)
                rows = _cells(sheet, can_merge)
                if sheet.width == 1:  # A CSV that was never split into columns.
                    yield _delimited(about.name, list(map("".join, rows)).copy, known_headers)
                else:
                    yield Sheet(about.name, rows)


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
