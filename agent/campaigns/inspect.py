"""What exports hold and how they were read, for `footnote inspect` and for Slack."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from agent.campaigns.table import MONEY, RESULT_KIND, SUMMABLE, ImportReport
from agent.campaigns.warehouse import Campaigns
from agent.wording import counted

CANNOT_ANSWER = {
    "campaign": "It names no campaigns, so it cannot answer about one.",
    "spend": "It has no spend, so it gives no ROAS or cost per result. If a column holds it, give "
    "its name in columns.yaml.",
}


def summarize(campaigns: Campaigns) -> dict[str, Any]:
    """Totals of the merged data, less those that would add unlike results or currencies."""
    sums = ", ".join(f"round(fsum({name}), 6) AS {name}" for name in SUMMABLE)
    [totals] = campaigns.sql(
        f"""SELECT count(*) AS rows, count(DISTINCT id) AS campaigns, NULL AS currency, {sums},
        min(first_day)::VARCHAR AS first_day, max(last_day)::VARCHAR AS last_day,
        count(DISTINCT {RESULT_KIND}) AS kinds FROM facts"""
    )
    if totals.pop("kinds") > 1:
        totals["conversions"] = None
    money = campaigns.sql(
        """SELECT currency, round(fsum(spend), 6) AS spend, round(fsum(revenue), 6) AS revenue
        FROM facts WHERE coalesce(spend, revenue) IS NOT NULL GROUP BY currency ORDER BY currency"""
    )
    stated = {code for report in campaigns.imports for code in report.currencies}
    if len(money) == 1:
        totals |= money[0]
    else:
        totals |= dict.fromkeys(MONEY)
        totals["currency"] = stated.pop() if len(stated) == 1 and not money else None
    if not any("campaign" in report.columns for report in campaigns.imports):
        totals["campaigns"] = totals["campaigns"] or None
    return {name: _whole(value) for name, value in totals.items()} | {
        "by_currency": money,
        "files": [report.model_dump(mode="json") for report in campaigns.imports],
        "skipped": [asdict(skipped) for skipped in campaigns.skipped],
    }


def _whole(value: object) -> object:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def describe(report: ImportReport) -> list[str]:
    """Plain lines, of which the first names the file."""
    period = f"{report.first_day} to {report.last_day}" if report.first_day else "no dates"
    rows = counted(report.rows, "row")
    facts = [report.platform, rows, period, *(report.currencies or ["no currency stated"])]
    return [f"{report.file}: {', '.join(filter(None, facts))}.", *_details(report)]


def _details(report: ImportReport) -> Iterator[str]:
    used = (f"{_label(name, report)} from “{header}”" for name, header in report.columns.items())
    yield f"Columns: {', '.join(used)}."
    if report.set_aside:
        counts = (f"{reason} ({count:,})" for reason, count in report.set_aside.items())
        yield f"Set aside: {', '.join(counts)}."
    if report.matches_total is None:
        yield "It has no total row to check against."
    else:
        yield f"The rows {'match' if report.matches_total else 'do not match'} its own total."
    if report.partial_day:
        yield f"{report.partial_day} was not over when it was exported."
    if report.rows:
        yield from (line for name, line in CANNOT_ANSWER.items() if name not in report.columns)
    if report.rows and not report.first_day:
        yield "Without dates it cannot answer about a period. Export it by day for that."
    yield from report.replaced
    yield from (caveat.removeprefix(f"{report.file}: ") for caveat in report.caveats)


def _label(name: str, report: ImportReport) -> str:
    only_date = name == "first_day" and "last_day" not in report.columns
    return "date" if only_date else name.replace("_", " ")
