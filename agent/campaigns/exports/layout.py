"""What a header row says: which column holds what, and which platform wrote it."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from unicodedata import normalize

from agent.campaigns.exports.money import currency_of, is_currency
from agent.campaigns.exports.vocabulary import Conventions, known_field, plain, vocabulary

NAMES = ("campaign", "ad_group", "ad")
BELOW_CAMPAIGN = {"ad_group", "ad", "keyword"}
LONGEST_HEADER = 120
_UNIT = re.compile(r"(.*?)(?:[(\[](?:in )?([^()\[\]]{1,4})[)\]]|[ _](?:in )?(\w{3})|([^\w\s]))")


def fields_of(header: Sequence[str], conventions: Conventions) -> dict[str, int]:
    """The position of each field's best column."""
    names, own = [_split_unit(cell)[0] for cell in header], conventions.columns
    matches = sorted(
        (match[1], index, match[0])
        for index, name in enumerate(names)
        if (match := own.get(plain(header[index])) or own.get(name) or known_field(name))
    )
    fields = {field: index for _, index, field in reversed(matches)}
    for name in vocabulary().count_and_value:
        if names.count(name) == 2:
            count = names.index(name)
            fields.setdefault("conversions", count)
            fields.setdefault("revenue", names.index(name, count + 1))
    # Google calls a campaign "Enabled" after it has ended, and says that in a second column.
    statuses = [index for _, index, field in matches if field == "status"]
    if statuses[1:] and fields.keys().isdisjoint(BELOW_CAMPAIGN):
        fields["serving"] = statuses[1]
    return _without_look_alikes(fields, names)


def _without_look_alikes(fields: dict[str, int], names: Sequence[str]) -> dict[str, int]:
    people = fields.pop("unique_clicks", None)
    if people is not None and ("clicks" not in fields or fields.keys() & {"recipients", "opens"}):
        fields["clicks"] = people
    results = fields.pop("results", None)
    if "conversions" in fields or results is None or names[results] == "leads":
        fields.pop("result_type", None)
    if results is not None:
        fields.setdefault("conversions", results)
    # A bare "ID" is the row's own, which is a campaign's only where a row is a campaign.
    bare_id = "id" in fields and names[fields["id"]] == "id"
    if bare_id and fields.keys() & BELOW_CAMPAIGN:
        del fields["id"]
    return dict(sorted(fields.items(), key=lambda item: item[1]))


def header_currency(header: str) -> str | None:
    return currency_of(_split_unit(header)[1])


@lru_cache(maxsize=4096)
def _split_unit(header: str) -> tuple[str, str]:
    """The plain name and the currency of a header like "Amount spent (EUR)"."""
    header = normalize("NFKC", header[:LONGEST_HEADER]).strip()
    if match := _UNIT.fullmatch(header):
        unit = match[2] or match[3] or match[4]
        if is_currency(unit) and known_field(plain(match[1])):
            return plain(match[1]), unit
    return plain(header), ""


def platform_of(header: Sequence[str], titles: Sequence[str], sheet: str) -> str | None:
    words = vocabulary()
    names = {_split_unit(cell)[0] for cell in header}
    signs = {**words.signs, **words.spend_signs} if "spend" in names else words.signs
    names |= {plain(title.partition(":")[0]) for title in titles}
    votes = Counter(signs[name] for name in sorted(names) if name in signs)
    headed = (words.platforms.get(plain(text)) for text in (*titles[-1:], sheet))
    return next(filter(None, headed), None) or max(votes, key=votes.__getitem__, default=None)
