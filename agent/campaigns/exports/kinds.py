"""What a table is about: ads, email, site analytics, organic search, shop sales or a plan."""

from collections.abc import Collection, Sequence
from pathlib import PurePosixPath

from agent.campaigns.exports.dates import without_dates
from agent.campaigns.exports.layout import bare_name
from agent.campaigns.exports.table import Table
from agent.campaigns.exports.vocabulary import plain, vocabulary
from agent.campaigns.table import TableKind

EMAIL_MEASURES = {"recipients", "delivered", "opens", "unsubscribes"}
AD_LABELS = {"id", "campaign", "ad_group", "ad", "keyword"}


def kind_of(table: Table, held: Collection[str], file_name: str) -> TableKind:
    """`held` are the measures for which it has figures."""
    headers = [column.header for column in table.every_column]
    platform = vocabulary().platform_kinds.get(table.platform or "")
    by_channel = "spend" in table.places and "platform" in table.places
    if not EMAIL_MEASURES.isdisjoint(held) and "impressions" not in held and not by_channel:
        return "email"
    if platform == "ads" and not table.platform_is_titled:
        return "ads"
    if is_plan(headers, [file_name, table.sheet.name, *table.titles], "spend" in table.places):
        return "plan"
    if "spend" in table.places:
        return _with_spend(table, platform, headers)
    if platform:
        return platform
    if "order" in table.places or _shows("shop sales", headers):
        return "shop sales"
    if "sessions" in table.places:
        return "site analytics"
    if _shows("email", headers):
        return "email"
    return "ads" if _names_ads(table) or _shows("ads", headers) else "other"


def is_plan(headers: Sequence[str], names: Sequence[str], has_spend: bool = False) -> bool:
    """`names` are the file's, the sheet's and the titles. Beside planned spend, spend is real."""
    words = vocabulary().plans
    bare = set(map(bare_name, headers))
    planned = not bare.isdisjoint(words["headers"])
    budgeted = not bare.isdisjoint(words["budgets"])
    if has_spend and (planned or budgeted or any(name.startswith("actual") for name in bare)):
        return False
    called = (plain(without_dates(PurePosixPath(name).stem)) for name in names)
    is_called = any(n in words["names"] or n.endswith(tuple(words["endings"])) for n in called)
    return planned or is_called or (budgeted and bare.isdisjoint(words["delivery"]))


def _with_spend(table: Table, platform: TableKind | None, headers: Sequence[str]) -> TableKind:
    """Spend means ads, unless it is GA4's copy of it, a customer's, or a product's cost."""
    copied = bare_name(table.columns["spend"].header) in ("googleadscost", "adscost")
    if platform == "site analytics" and (table.is_commented or copied):
        return platform
    advertised = _names_ads(table) or not table.places.keys().isdisjoint({"impressions", "clicks"})
    return "other" if _shows("other", headers) and not advertised else "ads"


def _names_ads(table: Table) -> bool:
    """A "Name", a "Title" or an "ID" could be anything's."""
    headers = (table.columns[field].header for field in AD_LABELS & table.places.keys())
    return any(plain(header) not in ("name", "title", "id") for header in headers)


def _shows(kind: TableKind, headers: Sequence[str]) -> bool:
    return any(vocabulary().kind_signs.get(bare_name(header)) == kind for header in headers)
