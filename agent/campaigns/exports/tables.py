"""Finds the tables in a sheet: each has title lines, a header that is known by its words, rows."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from agent.campaigns.exports.column import Column, Integers
from agent.campaigns.exports.layout import NAMES, fields_of, platform_of
from agent.campaigns.exports.markers import marker_in, scope_of
from agent.campaigns.exports.personal import personal_among
from agent.campaigns.exports.sheets import TITLE_LINES, Sheet
from agent.campaigns.exports.vocabulary import Conventions, is_blank, is_nameless, plain
from agent.campaigns.table import MEASURES
from agent.files import UnreadableFile

NAMING = (*NAMES, "id", "keyword")
BATCH_ROWS = 500
LEADING_COLUMNS = 3
_NUMBER = re.compile(r"\D{0,4}\d[\d.,\s]{0,40}\D{0,4}")
_SENTENCE = re.compile(r"^[#*©]|: |\.$|( \S{1,40}){5}")


@dataclass(frozen=True)
class Table:
    sheet: Sheet
    titles: list[str]
    platform: str | None
    columns: dict[str, Column]
    every_column: list[Column]
    places: dict[str, int]
    """Where each field's column is in `every_column`."""
    markers: Column
    """The cell, in whichever column, that calls a row without a name a total."""
    segment: str | None
    """What `ad_group` holds if the rows are split by something else, like channel or country."""
    lines: Integers
    twins: dict[str, Column]
    """For an amount, another column under a like header that holds other figures."""
    sample: list[str]
    """Cells of unused columns, which still show how numbers and dates are written."""
    notes: int


def tables_of(sheet: Sheet, conventions: Conventions) -> Iterator[Table]:
    table: _Builder | None = None
    titles: list[str] = []
    after_gap = False
    for line, row in enumerate(sheet.rows, start=1):
        if table and not after_gap and table.add(line, row):
            continue
        after_gap = True
        if not (text := " ".join(cell.strip() for cell in row if cell.strip())[:500]):
            continue
        comment = _is_comment(row, text)
        header = not comment and len(titles) <= TITLE_LINES and _is_header(row, conventions)
        if table and table.ends_at(row, header, comment, titled=bool(titles)):
            yield table.finish()
            table = None
        if table is None and header:
            table, titles = _Builder(sheet, titles, row, conventions), []
        elif table and table.add(line, row):
            titles, after_gap = [], False
        elif table:
            table.notes += 1
            titles = [*titles[-TITLE_LINES // 2 :], text]
        elif comment:
            # GA4 puts each of its tables under comment lines, and not all of them are ours.
            after_table = titles and titles[0].startswith("#") and not titles[-1].startswith("#")
            titles = [text] if after_table else [*titles[-TITLE_LINES // 2 :], text]
        elif len(titles) <= TITLE_LINES:
            titles.append(text)
    if table:
        yield table.finish()


def _is_comment(row: list[str], text: str) -> bool:
    """Unlike a column headed "#", or a campaign named "#1 Sale"."""
    return text == "#" or row[0].startswith(("# ", "#-"))


def _is_header(row: list[str], conventions: Conventions) -> bool:
    cells = [cell for cell in row if cell.strip()]
    if len(cells) < 2 or 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) >= len(cells):
        return False
    return not fields_of(row, conventions).keys().isdisjoint(MEASURES)


class _Builder:
    def __init__(
        self, sheet: Sheet, titles: list[str], header: list[str], conventions: Conventions
    ) -> None:
        self._sheet, self._titles, self._header = sheet, titles, header
        self._conventions = conventions
        self.notes = 0
        self._fields = fields_of(header, conventions)
        self._measures = [self._fields[name] for name in MEASURES if name in self._fields]
        self._width = len(header)
        self._leading = list(range(self._width)[:LEADING_COLUMNS])
        naming = [self._fields[name] for name in NAMING if name in self._fields]
        self._name = naming[0] if naming else None
        self._twins = {
            name: twin
            for name, index in self._fields.items()
            for twin, cell in enumerate(header if name in MEASURES else ())
            if twin != index and _are_twins(name, cell, header[index], conventions)
        }
        wanted = range(self._width)
        self._values = {index: defaultdict[str, int](count().__next__) for index in wanted}
        self._codes: dict[int, list[Integers]] = {index: [] for index in wanted}
        self._batch: list[list[str]] = []
        self._lines = array("i")
        self._markers: dict[int, str] = {}
        self._sample: list[str] = []

    def ends_at(self, row: list[str], header: bool, comment: bool, titled: bool) -> bool:
        """Whether a row after a gap opens something else: another table, ours or not."""
        if comment:
            return any(title.startswith("#") for title in self._titles)
        if header and _same(row, self._header):
            return titled
        return self._is_heading(row, least=2 if header else 1)

    def _is_heading(self, row: list[str], least: int) -> bool:
        cells = [cell for cell in row if cell.strip()]
        if len(cells) < 2 or any(_NUMBER.fullmatch(cell) or is_blank(cell) for cell in cells):
            return False
        fields = fields_of(cells, self._conventions)
        return len(fields) >= least and (least > 1 or 0 in fields.values())

    def add(self, line: int, row: list[str]) -> bool:
        """Whether the row was taken: a note, an empty row or a header is not."""
        usual = len(row) == self._width and row[self._measures[0]][-1:].isdigit()
        if not usual and not self._fit(line, row):
            return False
        nameless = self._name is None or (len(row[self._name]) < 4 and is_nameless(row[self._name]))
        if (nameless or len(row) > self._width) and (marker := marker_in(row)):
            self._markers[len(self._lines)] = marker
        self._batch.append(row)
        self._lines.append(line)
        if len(self._batch) == BATCH_ROWS:
            self._flush()
        return True

    def _fit(self, line: int, row: list[str]) -> bool:
        short = len(row) < self._width
        if short and row and row[-1].strip().count("\n") and self._sheet.separator in row[-1]:
            raise UnreadableFile(f"A quotation mark in row {line:,} is never closed. Remove it.")
        row.extend([""] * (self._width - len(row)))
        amounts = "".join(row[index] for index in self._measures).strip()
        if not any(map(str.isdigit, amounts)) and self._is_note(row, cut=short and not amounts):
            return False
        # GA4 marks its total in a cell beyond the header.
        if (extra := "".join(row[self._width :]).strip()) and not scope_of(extra):
            raise UnreadableFile(
                f"Row {line:,} has more cells than the header, so its amounts may be in the wrong "
                f"columns. Put quotes around any cell that holds “{self._sheet.separator}”."
            )
        return True

    def _is_note(self, row: list[str], cut: bool) -> bool:
        """A row without figures may still be a campaign: a draft, or one that did not run."""
        name = "" if self._name is None or is_nameless(row[self._name]) else row[self._name]
        cells = [cell for cell in row if cell.strip()]
        if cut or self._is_heading(row, least=2) or _same(row, self._header):
            return True
        if len(cells) == 1 and name:
            return self._width > LEADING_COLUMNS or bool(_SENTENCE.search(name))
        return len(cells) < 2 or not (name or any(map(str.isdigit, "".join(cells))))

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
            index: Column(self._header[index].strip(), list(self._values[index]), np.hstack(codes))
            for index, codes in self._codes.items()
        }
        columns = {field: at[index] for field, index in self._fields.items()}
        segment = None
        if not columns.keys() & NAMING and (split := self._split_by(at)):
            columns["ad_group"], segment = split, plain(split.header)
        marked = np.zeros(len(self._lines), dtype=np.int32)
        markers = list(dict.fromkeys(["", *self._markers.values()]))
        places = {marker: place for place, marker in enumerate(markers)}
        marked[list(self._markers)] = [places[marker] for marker in self._markers.values()]
        return Table(
            sheet=self._sheet,
            titles=self._titles,
            platform=platform_of(self._header, self._titles, self._sheet.name),
            columns=columns,
            every_column=list(at.values()),
            places=self._fields,
            markers=Column("", markers, marked),
            segment=segment,
            lines=np.array(self._lines),
            twins={name: at[i] for name, i in self._twins.items() if _differ(at[i], columns[name])},
            sample=self._sample,
            notes=self.notes,
        )

    def _split_by(self, at: dict[int, Column]) -> Column | None:
        """The first column of words that has a header that we do not know."""
        unfit = {*self._fields.values(), *personal_among(list(at.values()), self._conventions)}
        unknown = (at[index] for index in self._leading if index not in unfit)
        for column in unknown:
            words = [value for value in column.values if not is_blank(value)]
            if column.header and 2 * sum(not _NUMBER.fullmatch(w) for w in words) > len(words):
                return column
        return None


def _differ(one: Column, other: Column) -> bool:
    return one.values != other.values or not np.array_equal(one.codes, other.codes)


def _same(row: list[str], header: list[str]) -> bool:
    return plain("".join(row)) == plain("".join(header))


def _are_twins(field: str, one: str, other: str, conventions: Conventions) -> bool:
    """Beside "Total cost", "Cost" may be a price, or the total may be a running one."""
    in_doubt = field == "spend" and plain(other) not in conventions.columns
    return one == other or (in_doubt and plain(one) == plain(f"total {other}"))
