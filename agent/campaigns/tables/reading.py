"""From a file to its exports, and to a table for each of its sheets."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from io import BytesIO
from math import nan

import numpy as np
from python_calamine import CalamineWorkbook

from agent.campaigns.exports import SUFFIXES
from agent.campaigns.exports.column import Column
from agent.campaigns.exports.export import ALWAYS, Cells, Export, Series
from agent.campaigns.exports.kinds import is_plan
from agent.campaigns.exports.personal import personal_among, without_emails
from agent.campaigns.exports.read import NoExport, read_exports
from agent.campaigns.exports.sheets import WORKBOOK_SIGNATURES, sheets_of
from agent.campaigns.exports.vocabulary import Conventions
from agent.campaigns.tables import plain, rates
from agent.campaigns.tables.about import ColumnInfo, TableInfo, sql_name
from agent.campaigns.tables.columns import Typed, as_text, decimal_mark, typed
from agent.files import File, UnreadableFile

_EXAMPLES, _EXAMPLE_CHARS = 6, 24
_LABELS = ("platform", "account", "id", "campaign", "ad_group", "ad", "currency")
"""These come as the export has them, with blanks filled down. Other columns stay as they are."""


@dataclass(frozen=True)
class TypedTable:
    info: TableInfo
    columns: Sequence[Typed]


def read_file(file: File, conventions: Conventions) -> tuple[list[Export], list[TypedTable]]:
    """Raises `UnreadableFile` if there is neither. A sheet among the documents is no export."""
    data = file.read()
    try:
        exports = read_exports(file, data, conventions)
    except UnreadableFile as error:
        may_be_plain = isinstance(error, NoExport) or file.kind == "docs"
        if may_be_plain and (tables := list(_plain_tables(file, data, conventions, set()))):
            return [], tables
        raise
    tables = [_of_export(export, conventions) for export in exports if len(export.series)]
    tables += _plain_tables(file, data, conventions, {export.about.sheet for export in exports})
    return exports if file.kind == "campaigns" else [], tables


def _plain_tables(
    file: File, data: bytes, conventions: Conventions, done: set[str]
) -> Iterator[TypedTable]:
    is_workbook = data.startswith(WORKBOOK_SIGNATURES)
    if not file.name.lower().endswith(SUFFIXES) or (done and not is_workbook):
        return
    if done and done.issuperset(CalamineWorkbook.from_filelike(BytesIO(data)).sheet_names):
        return
    for sheet in sheets_of(data, plain.header_cells, conventions):
        if sheet.name in done:
            continue
        columns, caveats = plain.table_in(sheet)
        if columns:
            planned = is_plan([column.header for column in columns], [file.name, sheet.name])
            info = TableInfo(
                kind="plan" if planned else "other",
                file=file.name,
                sheet=sheet.name,
                rows=len(columns[0].codes),
                columns=(),
                caveats=tuple(caveats),
            )
            others, personal = _others(columns, set(), conventions)
            others = [rates.of_plain_sheet(c, in_workbook=is_workbook) for c in others]
            yield _table(info, {}, others, personal)


def _of_export(export: Export, conventions: Conventions) -> TypedTable:
    about, cells = export.about, export.cells or Cells([], {}, np.ones(0, dtype=bool))
    names = _LABELS if export.cells else Series._fields
    labels = {
        name: as_text(Column(name, values, export.series))
        for name in names
        if any(values := [getattr(series, name) or "" for series in about.series])
        and not (name == "ad_group" and about.segment)
    }
    days = {
        name: Typed(name, "date", np.where(export.last < ALWAYS.last.toordinal(), ordinals, nan))
        for name, ordinals in {"first_day": export.first, "last_day": export.last}.items()
        if export.dated
    }
    amounts = {name: Typed(name, "number", values) for name, values in export.measures.items()}
    ours = days | labels | amounts

    replaced = {place for name, place in cells.fields.items() if name in ours}
    rows = [
        Column(column.header, column.values, column.codes[cells.kept]) for column in cells.columns
    ]
    others, personal = _others(rows, replaced, conventions)
    mapped = {cells.columns[place].header for place in cells.fields.values()}
    others = [
        replace(
            rates.of_export(column, export),
            caveat="" if column.header in mapped else column.caveat,
        )
        for column in others
        if not any(
            column.type == "date" and np.array_equal(column.cells, d.cells) for d in days.values()
        )
    ]
    report = about.report
    info = TableInfo(
        file=report.file,
        sheet=about.sheet,
        kind=report.kind,
        rows=len(export.series),
        period=_period(export),
        columns=(),
        currencies=report.currencies,
        caveats=report.caveats,
    )
    return _table(info, ours, others, personal)


def _period(export: Export) -> str:
    first, last = export.about.report.first_day, export.about.report.last_day
    if not (first and last):
        return ""
    return f"{first} to {last}, {'by day' if (export.first == export.last).all() else 'not by day'}"


def _others(
    columns: Sequence[Column], replaced: set[int], conventions: Conventions
) -> tuple[list[Typed], list[str]]:
    """The columns that are not ours, typed, and the headers of those that are left out."""
    personal = personal_among(columns, conventions) - replaced
    wanted = [
        _compact(without_emails(column, conventions))
        for place, column in enumerate(columns)
        if place not in replaced | personal
    ]
    mark = decimal_mark(columns) if wanted else None
    found = [each for column in wanted for each in typed(column, mark, conventions)]
    return found, [columns[place].header for place in sorted(personal)]


def _compact(column: Column) -> Column:
    """Without the values that only dropped rows have, like the "Total" among the dates."""
    used = np.zeros(len(column.values), dtype=bool)
    used[column.codes] = True
    if used.all():
        return column
    values = [column.values[place] for place in np.flatnonzero(used).tolist()]
    return Column(column.header, values, (np.cumsum(used) - 1)[column.codes])


def _table(
    info: TableInfo, ours: dict[str, Typed], others: Sequence[Typed], personal: Sequence[str]
) -> TypedTable:
    named = dict(ours)
    for column in others:
        named[sql_name(column.header, named, "column")] = column
    found = {
        "columns": tuple(_described(name, column) for name, column in named.items()),
        "headers": tuple(column.header for column in others),
        "personal": tuple(personal),
        "caveats": (*info.caveats, *filter(None, (column.caveat for column in others))),
    }
    return TypedTable(info.model_copy(update=found), list(named.values()))


def _described(name: str, column: Typed) -> ColumnInfo:
    values = sorted(set(column.cells.tolist()) - {""}) if column.type == "text" else []
    are_few = len(values) <= _EXAMPLES and all(len(value) <= _EXAMPLE_CHARS for value in values)
    return ColumnInfo(name=name, type=column.type, examples=tuple(values) if are_few else ())
