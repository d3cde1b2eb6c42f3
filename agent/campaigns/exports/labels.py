"""Reads what rows say in words: names, ids, platform, status and currency."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from agent.campaigns.exports.column import Column, Integers, Mask
from agent.campaigns.exports.export import Series
from agent.campaigns.exports.layout import header_currency
from agent.campaigns.exports.money import currency_of
from agent.campaigns.exports.numbers import Amounts
from agent.campaigns.exports.tables import Table
from agent.campaigns.exports.vocabulary import Conventions, is_blank, plain, vocabulary
from agent.campaigns.table import MONEY
from agent.files import UnreadableFile

_WRAPPED_ID = re.compile(r"(?:cg:|['=\"\[]{1,2})?(.*?)(?:\.0+)?[\"\]]?")
_ROUNDED_ID = re.compile(r"\d[.,]\d+e\+?\d+|\d{15}0+", re.IGNORECASE)


def read_labels(
    table: Table, amounts: Mapping[str, Amounts], kept: Mask, conventions: Conventions
) -> dict[str, Column]:
    """Each label's column, in which the empty string stands for nothing."""
    labels = {
        name: table.columns[name].map(_tidy) for name in Series._fields if name in table.columns
    }
    for name in ("id", "account_id"):
        if name in labels:
            labels[name] = _ids(labels[name], kept)
    if "id" in labels:
        labels.setdefault("campaign", labels["id"])
        labels["id"] = _unless_row_numbers(labels["id"], labels["campaign"], kept)
    if "status" in labels:
        labels.setdefault("status_detail", labels["status"].map(_status_detail))
        labels["status"] = labels["status"].map(status_of)
    labels["platform"] = _platforms(table, labels.get("platform"), kept)
    labels["currency"] = _currencies(table, amounts, kept, conventions)
    return labels


def series_of(labels: Mapping[str, Column], rows: Mask) -> tuple[list[Series], Integers]:
    """The distinct combinations of labels among the rows, and each row's own."""
    places = np.flatnonzero(rows)
    combination: Integers = np.zeros(len(places), dtype=np.int64)
    examples = places[:1] * 0
    for column in labels.values():
        if len(set(column.values)) > 1:
            joined = combination * len(column.values) + _merged_codes(column)[places]
            _, examples, combination = np.unique(joined, return_index=True, return_inverse=True)
    series = [
        Series(**{name: column[row] or None for name, column in labels.items()})
        for row in places[examples]
    ]
    return _with_result_types(series), combination.astype(np.int32)


def status_of(word: str) -> str:
    return vocabulary().statuses.get(plain(word), "")


def _merged_codes(column: Column) -> Integers:
    """Codes under which cells that were tidied into the same value are the same."""
    codes = {value: code for code, value in enumerate(column.values)}
    return np.array([codes[value] for value in column.values], dtype=np.int64)[column.codes]


def _with_result_types(series: list[Series]) -> list[Series]:
    """Meta names no result type on a day without results, though that day's spend bought them."""
    types = defaultdict(set)
    for one in series:
        if one.result_type:
            types[one.campaign, one.ad_group].add(one.result_type)
    sole = {key: found.pop() for key, found in types.items() if len(found) == 1}
    return [
        one._replace(result_type=sole[key])
        if (key := (one.campaign, one.ad_group)) in sole
        else one
        for one in series
    ]


def _tidy(cell: str) -> str:
    # "NA" and "None" are fine names for a campaign, so only dashes and "n/a" stand for nothing.
    if is_blank(cell) and not cell.strip().isalpha():
        return ""
    return " ".join(unicodedata.normalize("NFC", cell).replace("\0", "").split())


def _status_detail(word: str) -> str:
    return "" if plain(word) in (status_of(word), "enabled") else word.replace("_", " ")


def _ids(column: Column, kept: Mask) -> Column:
    """A spreadsheet rounds long ids to 15 digits, after which they identify nothing."""
    column = column.map(lambda cell: _WRAPPED_ID.sub(r"\1", cell[:100], count=1))
    rounded = all(_ROUNDED_ID.fullmatch(id) for id in column.among(kept) if id)
    return column.map(
        lambda id: "" if _ROUNDED_ID.fullmatch(id) and (rounded or not id.isdigit()) else id
    )


def _unless_row_numbers(ids: Column, campaigns: Column, kept: Mask) -> Column:
    """A bare "ID" that differs on every row of a campaign numbers the rows."""
    rows = int(kept.sum())
    numbered = plain(ids.header) == "id" and len(ids.among(kept)) == rows
    return ids.map(lambda _: "") if numbered and 2 * len(campaigns.among(kept)) <= rows > 2 else ids


def _constant(table: Table, value: str | None) -> Column:
    return Column("", [value or ""], np.zeros(len(table.lines), dtype=np.int32))


def _platforms(table: Table, column: Column | None, kept: Mask) -> Column:
    """In a platform's own export, a Platform column only splits it, as into Facebook and Threads."""
    known = vocabulary().platforms
    named = {known.get(plain(value)) for value in column.among(kept)} if column else set()
    if column is None or (table.platform and named <= {table.platform, None}):
        return _constant(table, table.platform)
    return column.map(lambda value: known.get(plain(value), value))


def _currencies(
    table: Table, amounts: Mapping[str, Amounts], kept: Mask, conventions: Conventions
) -> Column:
    """Each row's currency: from its money cells and their headers, its own cell, or the title."""
    of_money = [_written_in(amounts[name].units) for name in MONEY if name in amounts]
    sources = list(of_money)
    if stated := table.columns.get("currency"):
        sources.append(stated.map(lambda cell: currency_of(cell) or _tidy(cell).strip("$")))
    codes = sorted({"", *(code for source in sources for code in source.values)})
    places = {code: place for place, code in enumerate(codes)}
    found = [np.array([places[v] for v in s.values], dtype=np.int32)[s.codes] for s in sources]
    if (
        len(of_money) == 2
        and (clash := kept & (found[0] != found[1]) & (found[0] * found[1] > 0)).any()
    ):
        raise UnreadableFile(
            f"In row {table.lines[clash.argmax()]:,}, “{of_money[0].header}” and "
            f"“{of_money[1].header}” are in different currencies. Convert one of them."
        )
    chosen = np.zeros(len(table.lines), dtype=np.int32)
    for source in found:
        chosen = np.where(chosen > 0, chosen, source)
    used = [codes[place] for place in np.unique(chosen[kept]) if place]
    # A row that leaves it out is in the file's currency, unless it is marked with a bare "$".
    marked = any(
        unit and not currency_of(unit)
        for n in MONEY
        if n in amounts
        for unit in set(amounts[n].units.values)
    )
    default = used[0] if len(used) == 1 and (stated or not marked) else None
    if of_money:
        stated_in = (header_currency(column.header) for column in of_money)
        default = default or next(filter(None, stated_in), None)
        default = default or _title_currency(table) or conventions.currency
    return Column("", [default or "", *codes[1:]], chosen)


def _written_in(units: Column) -> Column:
    codes = {
        unit: currency_of(unit) or header_currency(units.header) or "" for unit in set(units.values)
    }
    return units.map(codes.__getitem__)


def _title_currency(table: Table) -> str | None:
    pattern = r"(?i:currency|amounts in|figures in|moneda|moeda|devise|währung)\W{1,3}([A-Z]{3})\b"
    match = re.search(pattern, " ".join(table.titles))
    return currency_of(match[1]) if match else None
