"""Reads a file into exports, each with a report of what was kept and why the rest was not."""

import re
from collections.abc import Iterator, Mapping
from datetime import date

import numpy as np

from agent.campaigns.exports.canonical import read_canonical
from agent.campaigns.exports.column import Column, Mask, Numbers
from agent.campaigns.exports.export import About, Cells, Export, described
from agent.campaigns.exports.labels import read_labels, series_of
from agent.campaigns.exports.layout import fields_of
from agent.campaigns.exports.numbers import Amounts, read_amounts
from agent.campaigns.exports.periods import Periods, read_periods
from agent.campaigns.exports.reconcile import reconciled
from agent.campaigns.exports.repairs import repaired
from agent.campaigns.exports.sheets import sheets_of
from agent.campaigns.exports.tables import Table, tables_of
from agent.campaigns.exports.totals import Totals
from agent.campaigns.exports.vocabulary import Conventions, plain
from agent.campaigns.exports.write import MARK
from agent.campaigns.table import COLUMNS, MEASURES, ImportReport
from agent.files import File, UnreadableFile

_VARIANT = re.compile(r"(.*) \| (Combo \d+|Winner)")


class NoExport(UnreadableFile):
    """No header names an amount. The file may still hold some other table."""


def read_exports(file: File, data: bytes, conventions: Conventions) -> list[Export]:
    if data.startswith(f"{MARK}\r\n".encode()):
        return [read_canonical(file, data)]
    tables = list(_tables(data, conventions))
    if not tables:
        raise NoExport(_why_no_table(data))
    filled = [table for table in tables if len(table.lines)] or tables[-1:]
    return [export for table in filled for export in _read(file, repaired(table), conventions)]


def _tables(data: bytes, conventions: Conventions) -> Iterator[Table]:
    for sheet in sheets_of(data, lambda row: len(fields_of(row, conventions))):
        yield from tables_of(sheet, conventions)


def _why_no_table(data: bytes) -> str:
    if not data.strip():
        return "It is empty. Export it again."
    if data.lstrip().startswith(b"<"):
        return "It is a web page or XML, not a table. Export it as CSV or .xlsx."
    return (
        "No header row names an amount such as Spend, Clicks or Revenue. If its columns have "
        "other names, give them in columns.yaml, like `spend: Media outlay`."
    )


def _read(file: File, table: Table, conventions: Conventions) -> Iterator[Export]:
    amounts = read_amounts(table, conventions)
    measures = {name: column.values for name, column in amounts.items()}
    periods = read_periods(table, file.name, conventions)
    totals = Totals(table, measures, periods)
    undated = periods.missing & ~totals.rows
    parts = _parts_of_campaigns(table) & ~totals.rows & ~undated
    data = ~totals.rows & ~undated & ~parts
    labels = read_labels(table, amounts, data, conventions)
    variants, variant_labels = _variants(table, labels, data)
    kept = data & ~variants
    if table.platform == "Meta" and "platform" not in table.columns:
        measures |= _blanks_as_zero(amounts, kept)
    set_aside = {
        "total rows": totals.rows.sum(),
        "rows without a date": undated.sum(),
        "parts of campaigns": parts.sum(),
        "parts of A/B tests": variants.sum(),
        "notes": table.notes,
    }

    def export_of(rows: Mask, labels: Mapping[str, Column], report: ImportReport) -> Export:
        series, codes = series_of(labels, rows)
        about = About(
            report=report,
            series=series,
            sheet=table.sheet.name,
            segment=table.segment,
            exported=file.exported or periods.exported,
            by_keyword="keyword" in table.columns,
            variants=rows is variants,
        )
        values = {name: cells[rows] for name, cells in measures.items()}
        cells = Cells(table.every_column, table.places, rows)
        return Export(about, codes, periods.first[rows], periods.last[rows], values, cells)

    report = ImportReport(
        file=file.name,
        platform=table.platform if "platform" not in table.columns else None,
        columns=_columns_used(table, periods),
        set_aside={reason: int(rows) for reason, rows in set_aside.items() if rows},
        currencies=tuple(sorted(_currencies(labels["currency"], kept))),
        partial_day=_flagged_day(table, periods, kept),
        caveats=tuple(_caveats(table, amounts, periods, kept, undated)),
    )
    yield described(export_of(kept, labels, reconciled(report, measures, kept, totals.groups)))
    if variants.any():
        yield described(export_of(variants, variant_labels, ImportReport(file=file.name)))


def _parts_of_campaigns(table: Table) -> Mask:
    """A bulk sheet counts each click under its campaign, ad group, ad, keyword and placement."""
    if level := table.columns.get("level"):
        whole = level.where(lambda kind: plain(kind) == "campaign")
        if whole.any():
            return ~whole
    return np.zeros(len(table.lines), dtype=bool)


def _blanks_as_zero(amounts: Mapping[str, Amounts], kept: Mask) -> dict[str, Numbers]:
    """Meta writes nothing for none. Left unknown, a day without sales would drop out of ROAS."""
    ran = kept & ~np.isnan(amounts["spend"].values) if "spend" in amounts else False
    return {
        name: np.where(ran & np.isnan(column.values) & ~column.unreadable, 0, column.values)
        for name, column in amounts.items()
        if name in ("clicks", "conversions", "revenue") and not np.isnan(column.values).all()
    }


def _variants(
    table: Table, labels: Mapping[str, Column], data: Mask
) -> tuple[Mask, dict[str, Column]]:
    """Mailchimp lists an A/B test whole, and again in parts that are named after it."""
    if "recipients" not in table.columns or "campaign" not in labels:
        return np.zeros_like(data), {}
    titles, subjects = labels["campaign"], table.columns.get("subject")
    parents = {titles[row]: row for row in np.flatnonzero(data).tolist()}
    rows = data & titles.where(lambda t: (part := _VARIANT.fullmatch(t)) and part[1] in parents)
    parent_of = np.arange(len(rows))
    ads = [""] * len(rows)
    for row in np.flatnonzero(rows).tolist():
        title, _, part = titles[row].rpartition(" | ")
        subject = " ".join(subjects[row].split()) if subjects else ""
        parent_of[row], ads[row] = parents[title], f"{part}: {subject}" if subject else part
    inherited = {name: Column(c.header, c.values, c.codes[parent_of]) for name, c in labels.items()}
    return rows, inherited | {"ad": Column("", ads, np.arange(len(rows)))}


def _currencies(column: Column, kept: Mask) -> set[str]:
    """A file with no rows still has the currency of its header."""
    return (column.among(kept) if kept.any() else set(column.values)) - {""}


def _columns_used(table: Table, periods: Periods) -> dict[str, str]:
    used = {name: column.header for name, column in table.columns.items() if name in COLUMNS}
    used = {name: header for name, header in used.items() if not name.endswith("_day")}
    dates = (table.columns[field].header for field in periods.fields)
    return used | dict(zip(("first_day", "last_day"), dates, strict=False))


def _flagged_day(table: Table, periods: Periods, kept: Mask) -> date | None:
    flagged = "potentialincompletedatatrue" in map(plain, table.titles)
    if flagged and periods.fields and kept.any():
        return date.fromordinal(int(periods.last[kept].max()))
    return None


def _caveats(
    table: Table, amounts: Mapping[str, Amounts], periods: Periods, kept: Mask, undated: Mask
) -> Iterator[str]:
    for name in (name for name in MEASURES if name in amounts):
        if (unreadable := amounts[name].unreadable & kept).any():
            yield _left_out(table, name, unreadable, "is not a number", "cell")
        if assumed := amounts[name].assumed:
            yield assumed
    lost = undated & np.any([np.nan_to_num(a.values) != 0 for a in amounts.values()], axis=0)
    if lost.any():
        yield _left_out(table, periods.fields[0], lost, "gives no date", "row")
    for twin in table.twins.values():
        yield f"Of the columns headed “{twin.header}”, only the first is read. Rename the others."
    if periods.caveat:
        yield periods.caveat
    if "keyword" in table.columns:
        yield "It is by keyword or search term, which leaves out part of a campaign's figures."
    for title in table.titles:
        if filtered := re.fullmatch(r"(?:report )?filters?: ?(\S.*)", title, re.IGNORECASE):
            yield f"It is filtered: {filtered[1][:200]}"


def _left_out(table: Table, field: str, rows: Mask, problem: str, thing: str) -> str:
    column, row, count = table.columns[field], int(rows.argmax()), int(rows.sum())
    which = f"That {thing} is" if count == 1 else f"{count:,} such {thing}s are"
    return (
        f"In “{column.header}”, row {table.lines[row]:,}, “{column[row][:40]}” {problem}. "
        f"{which} left out of the totals until the file is corrected."
    )
