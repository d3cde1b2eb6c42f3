"""Exports written inline, and what a warehouse makes of them."""

from inspect import cleandoc
from io import BytesIO

import numpy as np
from openpyxl import Workbook

from agent.campaigns import Warehouse
from agent.campaigns.exports.read import read_exports
from agent.campaigns.exports.vocabulary import Conventions
from agent.campaigns.inspect import summarize
from agent.files import File


def export(text, name="export.csv", encoding="utf-8", exported=None):
    data = text if isinstance(text, bytes) else (cleandoc(text) + "\n").encode(encoding)
    return File.of("campaigns", name, data, exported)


def tabbed(text):
    """Google's and LinkedIn's kind of .csv, written here with ¦ for each tab."""
    return export(cleandoc(text).replace("¦", "\t").encode("utf-16"))


def workbook(sheets, name="export.xlsx", edit=lambda book: None):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    edit(book)
    book.save(data := BytesIO())
    return export(data.getvalue(), name)


def load(*files):
    files = [export(file) if isinstance(file, str) else file for file in files]
    return Warehouse(None).update(files)


def read(file, conventions=""):
    """The file's one export, before any merging."""
    file = export(file) if isinstance(file, str) else file
    [found] = read_exports(file, file.read(), Conventions.parse(conventions.encode()))
    return found


def sums(found, *names):
    return tuple(round(float(np.nansum(found.measures[name])), 2) for name in names)


def totals(campaigns, *names):
    assert not campaigns.skipped
    summary = summarize(campaigns)
    return tuple(summary[name] for name in names)


def spend(campaigns):
    return totals(campaigns, "spend")[0]


def rows(campaigns, columns, table="facts"):
    assert not campaigns.skipped
    found = campaigns.sql(f"SELECT {columns} FROM {table} ORDER BY ALL")
    return [tuple(row.values()) for row in found]


def periods(campaigns):
    return rows(campaigns, "DISTINCT first_day::VARCHAR, last_day::VARCHAR")


def caveats(campaigns):
    return " ".join(caveat for report in campaigns.imports for caveat in report.caveats)


def refusal(*files):
    [skipped] = load(*files).skipped
    return skipped.why
