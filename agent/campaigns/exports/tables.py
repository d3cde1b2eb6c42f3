"""Finds the tables in a sheet: each has title lines, a header that is known by its words, rows."""

from collections.abc import Iterator
from itertools import islice

from agent.campaigns.exports.builder import BATCH_ROWS, NUMBER, TableBuilder
from agent.campaigns.exports.layout import fields_of
from agent.campaigns.exports.sheets import TITLE_LINES, Sheet
from agent.campaigns.exports.table import Table
from agent.campaigns.exports.vocabulary import Conventions
from agent.campaigns.table import MEASURES


def tables_of(sheet: Sheet, conventions: Conventions) -> Iterator[Table]:
    table: TableBuilder | None = None
    titles: list[str] = []
    after_gap = False

    def unusual_rows() -> Iterator[tuple[int, list[str]]]:
        """Most rows of a large file are taken in whole batches, and need no look of their own."""
        rows, line = iter(sheet.rows), 1
        batch = list(islice(rows, BATCH_ROWS))
        while batch:
            following = list(islice(rows, BATCH_ROWS))
            if not following:
                yield from enumerate(batch[:-1], line)
                last = line + len(batch) - 1, batch[-1]
                if not (table and not after_gap and table.stops_in(*last)):
                    yield last
            elif not (table and not after_gap and table.add_all(line, batch)):
                yield from enumerate(batch, line)
            batch, line = following, line + len(batch)

    for line, row in unusual_rows():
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
            table, titles = TableBuilder(sheet, titles, row, conventions), []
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
    if len(cells) < 2 or 2 * sum(bool(NUMBER.fullmatch(cell)) for cell in cells) >= len(cells):
        return False
    return not fields_of(row, conventions).keys().isdisjoint(MEASURES)
