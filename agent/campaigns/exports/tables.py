"""Finds the tables in a sheet: each has title lines, a header that is known by its words, rows."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from agent.campaigns.exports.column import Column, Integers, Mask
from agent.campaigns.exports.layout import NAMES, fields_of, platform_of
from agent.campaigns.exports.sheets import TITLE_LINES, Sheet
from agent.campaigns.exports.vocabulary import Conventions, is_blank, plain, vocabulary
from agent.campaigns.table import MEASURES
from agent.files import UnreadableFile

BATCH_ROWS = 500
LEADING_COLUMNS = 3
_NUMBER = re.compile(r"\W{0,3}\d[\d.,\s]*\W{0,3}")


@dataclass(frozen=True)
class Table:
    sheet: Sheet
    titles: list[str]
    platform: str | None
    columns: dict[str, Column]
    leading: list[Column]
    """The first columns that are not amounts, where a total row may be marked."""
    segment: str | None
    """What `ad_group` holds if the rows are split by something else, like channel or country."""
    lines: Integers
    overhang: Mask
    """Rows that are marked as totals in a cell beyond the header."""
    sample: list[str]
    """Cells of the columns that are not used, which still show how numbers and dates are written."""
    notes: int


def tables_of(sheet: Sheet, conventions: Conventions) -> Iterator[Table]:
    table: _Builder | None = None
    titles: deque[str] = deque(maxlen=TITLE_LINES)
    patience = TITLE_LINES
    after_gap = False
    for line, row in enumerate(sheet.rows, start=1):
        if table and not after_gap and table.add(line, row):
            continue
        text = " ".join(cell.strip() for cell in row if cell.strip())[:500]
        if not text:
            after_gap = True
        elif text.startswith("#") and not text[1:2].isalnum() and (not table or table.commented):
            # GA4 puts each of its tables under comment lines, and not all of them are ours.
            if table:
                yield table.finish()
            table, patience = None, TITLE_LINES
            titles.append(text)
        elif patience > 0 and _is_header(row, conventions, least=2 if table else 1):
            if table and row == table.header and not titles:
                continue
            if table:
                yield table.finish()
            table = _Builder(sheet, list(titles), row, conventions)
            titles.clear()
            after_gap = True
        elif not table:
            patience -= 1
            titles.append(text)
        elif table.add(line, row):
            titles.clear()
            after_gap = False
        else:
            table.notes += 1
            titles.append(text)
            after_gap = True
    if table:
        yield table.finish()


def _is_header(row: list[str], conventions: Conventions, least: int) -> bool:
    cells = [cell for cell in row if cell.strip()]
    if len(cells) < 2 or 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) >= len(cells):
        return False
    fields = fields_of(row, conventions)
    return len(fields) >= least and any(name in fields for name in MEASURES)


class _Builder:
    def __init__(
        self, sheet: Sheet, titles: list[str], header: list[str], conventions: Conventions
    ) -> None:
        self.sheet, self.titles, self.header = sheet, titles, header
        self.commented = any(title.startswith("#") for title in titles)
        self.notes = 0
        self._fields = fields_of(header, conventions)
        self._measures = [self._fields[name] for name in MEASURES if name in self._fields]
        self._width = len(header)
        self._leading = [i for i in range(self._width)[:LEADING_COLUMNS] if i not in self._measures]
        wanted = {*self._fields.values(), *self._leading}
        self._values = {index: defaultdict[str, int](count().__next__) for index in wanted}
        self._codes: dict[int, list[Integers]] = {index: [] for index in wanted}
        self._batch: list[list[str]] = []
        self._lines: list[int] = []
        self._overhang: list[int] = []
        self._sample: list[str] = []

    def add(self, line: int, row: list[str]) -> bool:
        """Whether the row was taken: a note, an empty row or a repeated header is not."""
        lead = self._measures[0]
        usual = len(row) == self._width and row[lead][-1:].isdigit()
        if not usual and not self._fit(line, row):
            return False
        self._batch.append(row)
        self._lines.append(line)
        if len(self._batch) == BATCH_ROWS:
            self._flush()
        return True

    def _fit(self, line: int, row: list[str]) -> bool:
        short = len(row) < self._width
        row.extend([""] * (self._width - len(row)))
        amounts = [row[index] for index in self._measures if row[index].strip()]
        if not amounts or not any(character.isdigit() for cell in amounts for character in cell):
            filled = sum(bool(cell.strip()) for cell in row)
            if filled < 2 or (short and not amounts) or _same(row, self.header):
                return False
        if extra := "".join(row[self._width :]).strip():
            if plain(extra) not in vocabulary().totals["words"]:
                raise UnreadableFile(
                    f"Row {line:,} has more cells than the header, so its amounts may be in the "
                    f"wrong columns. Put quotes around any cell that holds “{self.sheet.separator}”."
                )
            self._overhang.append(line)
        return True

    def _flush(self) -> None:
        if not self._sample:
            unused = [index for index in range(self._width) if index not in self._fields.values()]
            self._sample = [row[index] for row in self._batch[:50] for index in unused]
        for index, values in self._values.items():
            codes = [values[row[index]] for row in self._batch]
            self._codes[index].append(np.array(codes, dtype=np.int32))
        self._batch.clear()

    def finish(self) -> Table:
        self._flush()
        at = {
            index: Column(self.header[index].strip(), list(self._values[index]), np.hstack(codes))
            for index, codes in self._codes.items()
        }
        columns = {field: at[index] for field, index in self._fields.items()}
        segment = None
        if not columns.keys() & {*NAMES, "id"} and (split := self._split_by(at)):
            columns["ad_group"], segment = split, plain(split.header)
        lines = np.array(self._lines, dtype=np.int32)
        return Table(
            sheet=self.sheet,
            titles=self.titles,
            platform=platform_of(self.header, self.titles, self.sheet.name),
            columns=columns,
            leading=[at[index] for index in self._leading],
            segment=segment,
            lines=lines,
            overhang=np.isin(lines, self._overhang),
            sample=self._sample,
            notes=self.notes,
        )

    def _split_by(self, at: dict[int, Column]) -> Column | None:
        """The first column of words that has a header that we do not know."""
        unknown = (at[index] for index in self._leading if index not in self._fields.values())
        for column in unknown:
            words = [value for value in column.values if not is_blank(value)]
            if column.header and 2 * sum(not _NUMBER.fullmatch(w) for w in words) > len(words):
                return column
        return None


def _same(row: list[str], header: list[str]) -> bool:
    return [cell.strip('\ufeff" ') for cell in row] == [cell.strip() for cell in header]
