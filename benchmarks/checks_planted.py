"""Answers about campaign rows, each right or with one planted error.

An answer is a model-written template, filled from random rows. The rules were developed on
`checks_templates.txt`. `checks_held_out.txt` is by the model that last revised them, which wrote it
before reading them and did not run it until they were done. Before changing a rule, move it into
the first file and write another.

`{a.spend}` is campaign a's spend, `{a.old.spend}` that of the period before, `{t.spend}` the total,
`{a.name}` its name, `{a.cite}` its citation, `{a.up.roas}` the way its ROAS moved, and
`{best.name}` the leader.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from statistics import mean

from agent.checks import check
from agent.checks.figures import numbers_in
from agent.metrics import metric_of
from agent.sources import Evidence, Row, Source

NAMES = [
    "Trail Runners", "Summer Sale 2026", "Brand Search - US", "Brand Search - UK",
    "[001] Rain Shells || Prospecting", "PMax_Fleece_Q4", "Lookalike 1% Buyers", "Total Wellness",
    "Black Friday 50% Off", "Kids' Boots & Socks", "Été Randonnée", "Newsletter Promo #12",
    "Video Awareness 18-34", "Merino Base Layers", "Winter Clearance", "Retargeting 30d",
]  # fmt: skip
MARKS = {"USD": "$", "EUR": "€", "GBP": "£", "INR": "₹"}
SIBLINGS = [
    ("spend", "revenue"),
    ("cpa", "cpc"),
    ("clicks", "impressions", "conversions"),
    ("ctr", "conversion_rate"),
]
WAYS = {
    "up": ("up", "down"),
    "rose": ("rose", "fell"),
    "increase": ("increase", "decrease"),
    "higher": ("higher", "lower"),
    "subio": ("subió", "bajó"),
}
LEADERS = {
    "best": ("roas", max),
    "worst": ("roas", min),
    "big": ("spend", max),
    "cheap": ("cpa", min),
}
DERIVED = ("roas", "cpa", "cpc", "ctr", "conversion_rate")
ERRORS = (
    "invented",
    "digit",
    "campaign",
    "metric",
    "period",
    "currency",
    "unit",
    "direction",
    "leader",
    "citation",
)
SLOT = re.compile(r"\{([\w.]+)\}")


@dataclass(frozen=True)
class Case:
    answer: str
    evidence: Evidence
    error: str | None
    wrong: str = ""
    """The text that was planted."""


def make_row(base: dict[str, float]) -> dict[str, float]:
    return base | {
        "roas": base["revenue"] / base["spend"],
        "cpa": base["spend"] / base["conversions"],
        "cpc": base["spend"] / base["clicks"],
        "ctr": base["clicks"] / base["impressions"],
        "conversion_rate": base["conversions"] / base["clicks"],
    }


def random_base(rng: random.Random) -> dict[str, float]:
    spend = round(rng.uniform(800, 40_000), 2)
    clicks = int(spend / rng.uniform(0.4, 3))
    return {
        "spend": spend,
        "revenue": round(spend * rng.uniform(0.6, 8), 2),
        "clicks": clicks,
        "impressions": int(clicks / rng.uniform(0.005, 0.05)),
        "conversions": int(clicks * rng.uniform(0.01, 0.08)) + 1,
    }


def random_rows(rng: random.Random, count: int) -> tuple[list[Row], list[Row]]:
    """This period's rows and the last one's, each ending with its total."""
    currency = rng.choice(list(MARKS))
    names = (
        rng.sample(NAMES, count)
        if count <= len(NAMES)
        else [f"Store {n} Local" for n in range(count)]
    )
    labels = [{"id": f"cmp_{101 + n}", "campaign": name} for n, name in enumerate(names)]
    periods = []
    for dates in (
        {"start": "2026-06-01", "end": "2026-06-30"},
        {"start": "2026-05-01", "end": "2026-05-31", "baseline": True},
    ):
        bases = [random_base(rng) for _ in names]
        bases.append({key: sum(base[key] for base in bases) for key in bases[0]})
        periods.append(
            [
                label | dates | {"currency": currency} | make_row(base)
                for label, base in zip([*labels, {"total": True}], bases, strict=True)
            ]
        )
    for new, old in zip(*periods, strict=True):
        new |= {
            f"{key}_change": new[key] / old[key] - 1 for key in ("spend", "revenue", "roas", "cpa")
        }
    return periods[0], periods[1]


class Writer:
    """Fills one template, in one number style."""

    def __init__(self, rng: random.Random, template: str, campaigns: int) -> None:
        self.rng = rng
        self.new, self.old = random_rows(rng, campaigns)
        self.language, _, self.template = template.partition("\n")
        self.short, self.bold, self.by_query = (rng.random() < odds for odds in (0.3, 0.3, 0.4))
        self.money_style = rng.choice(["cents", "whole", "thousands", "code"])
        self.who = dict(zip("abc", rng.sample(range(campaigns), 3), strict=True))
        self.who |= {"t": campaigns} | {
            who: end(range(campaigns), key=lambda n, key=key: self.new[n][key])
            for who, (key, end) in LEADERS.items()
        }
        self.evidence = Evidence(self.sources())

    def sources(self) -> list[Source]:
        """As the tools give them or, if the template allows, as plainly as `check` takes them."""
        slots = " ".join(SLOT.findall(self.template))
        if (
            re.search(r"\bt\.(?!cite)|change|\.(up|rose|increase|subio)\.", slots)
            or self.rng.random() < 0.3
        ):
            return [Source(id="qry_1", rows=(*self.new, *self.old))]
        has_old = ".old." in slots
        optional = [
            ("id",),
            DERIVED,
            *([] if has_old or re.search("[Jj]u[ni]", self.template) else [("start", "end")]),
        ]
        dropped = {
            "baseline",
            *(key for keys in optional if self.rng.random() < 0.4 for key in keys),
        }
        by_campaign = {
            new["id"]: tuple(
                {key: row[key] for key in row if key not in dropped and "change" not in key}
                for row in ((new, old) if has_old else (new,))
            )
            for new, old in zip(self.new[:-1], self.old, strict=False)
        }
        self.by_query |= bool(re.search(rf"\b(t|{'|'.join(LEADERS)})\.cite", slots))
        if self.by_query:
            return [Source(id="qry_1", rows=tuple(chain(*by_campaign.values())))]
        return [Source(id=id, rows=rows) for id, rows in by_campaign.items()]

    def write(self, error: str | None) -> Case | None:
        """None if the template has no place for that error."""
        slots = list(SLOT.finditer(self.template))
        texts = [self.fill(slot[1]) for slot in slots]
        wrong = ""
        if error:
            options = [(n, self.spoil(slot[1], error)) for n, slot in enumerate(slots)]
            options = [(n, text) for n, text in options if text and text != texts[n]]
            if not options:
                return None
            place, wrong = self.rng.choice(options)
            texts[place] = wrong
        fills = iter(texts)
        return Case(SLOT.sub(lambda _: next(fills), self.template), self.evidence, error, wrong)

    def fill(self, slot: str) -> str:
        who, *path, key = slot.split(".")
        row = (self.old if path == ["old"] else self.new)[self.who[who]]
        if key == "name":
            return self.name(row)
        if key == "cite":
            return "[qry_1]" if self.by_query or who not in ("a", "b", "c") else f"[{row['id']}]"
        if path and path[0] in WAYS:
            return WAYS[path[0]][self.is_down(row, path[0], key)]
        return self.number(key, row[key], row["currency"], signed=path == ["signed"])

    def spoil(self, slot: str, error: str) -> str | None:
        who, *path, key = slot.split(".")
        rows, others = (self.old, self.new) if path == ["old"] else (self.new, self.old)
        row = rows[self.who[who]]
        rival = self.rng.choice([other for other in rows[:-1] if other is not row])
        if key == "name":
            return self.name(rival) if error == "leader" and who in LEADERS else None
        if key == "cite":
            named = [self.new[self.who[each]] for each in "abc"]
            # Cited twice, the right source may still be in the sentence, which is no error.
            is_only = self.template.count(f"{{{slot}}}") == 1
            is_own = is_only and self.fill(slot) != "[qry_1]" and rival not in named
            return f"[{rival['id']}]" if error == "citation" and is_own else None
        if path and path[0] in WAYS:
            return (
                WAYS[path[0]][not self.is_down(row, path[0], key)] if error == "direction" else None
            )
        value, currency = row[key], row["currency"]
        if error == "unit":
            return self.in_wrong_unit(key, value)
        siblings = [other for group in SIBLINGS if key in group for other in group if other != key]
        wrong = {
            "invented": value
            * self.rng.choice([self.rng.uniform(0.4, 0.85), self.rng.uniform(1.15, 2.5)]),
            "digit": value * self.rng.choice([0.1, 10, 1.04, 0.96]),
            "campaign": rival[key],
            "metric": row[self.rng.choice(siblings)] if siblings else None,
            "period": others[self.who[who]].get(key) if ".old." in self.template else None,
            "direction": -value if path == ["signed"] else None,
        }.get(error)
        if error == "currency":
            wrong, currency = value, self.rng.choice([code for code in MARKS if code != currency])
        return (
            None if wrong is None else self.number(key, wrong, currency, signed=path == ["signed"])
        )

    def is_down(self, row: Row, way: str, key: str) -> bool:
        """`higher` is against campaign b, and the rest against the period before."""
        if way == "higher":
            return row[key] < self.new[self.who["b"]][key]
        return row[f"{key}_change"] < 0

    def name(self, row: Row) -> str:
        name = str(row["campaign"])
        if self.short:
            name = re.sub(r"^\[001\] | \|\|.*| 2026$|_Q4$| 18-34$| #12$", "", name).replace(
                "_", " "
            )
        return f"**{name}**" if self.bold else name

    def in_wrong_unit(self, key: str, value: float) -> str | None:
        """A ratio as a percentage, or a fraction with a percent sign."""
        unit = metric_of(key).unit
        if unit == "ratio":
            return self.number(key, value, "", signed=False).replace("x", "%")
        return f"{value:.3f}%" if unit == "rate" and self.language == "en" else None

    def number(self, key: str, value: float, currency: str, *, signed: bool) -> str:
        unit = metric_of(key).unit
        if unit == "rate":
            text = (
                f"{value:+.1%}"
                if signed
                else f"{abs(value):.{1 if key.endswith('change') else 2}%}"
            )
        elif unit == "ratio":
            text = f"{value:.{1 if self.short else 2}f}x"
        elif unit == "count":
            text = f"{value:,.0f}"
        elif value < 1000 or self.money_style in ("cents", "code"):
            text = f"{value:,.2f}"
        else:
            text = f"{value:,.0f}" if self.money_style == "whole" else f"{value / 1000:.1f}k"
        if self.language != "en":
            text = text.translate({44: "\u202f" if self.language == "fr" else ".", 46: ","})
        if unit != "money":
            return text
        if self.money_style == "code":
            return f"{currency} {text}"
        return f"{MARKS[currency]}{text}" if self.language == "en" else f"{text} {MARKS[currency]}"


def templates(name: str) -> list[str]:
    return Path(__file__).with_name(name).read_text("utf-8").removeprefix("=== ").split("\n=== ")


def cases(name: str, count: int, seed: int = 0, campaigns: int | None = None) -> Iterator[Case]:
    """Half of them are right."""
    rng, forms = random.Random(seed), templates(name)
    while count:
        writer = Writer(rng, rng.choice(forms), campaigns or rng.randint(3, 12))
        if case := writer.write(rng.choice(ERRORS) if count % 2 else None):
            count -= 1
            yield case


def is_flagged(case: Case) -> bool:
    return check(case.answer, case.evidence).needs_repair


def is_flagged_plainly(case: Case) -> bool:
    """Whether any number is, at its written precision, nowhere in the rows."""
    rows = [row for source in case.evidence for row in source.rows]
    values = [
        abs(value) for row in rows for value in row.values() if isinstance(value, int | float)
    ]
    text = re.sub(r"\[\w+\]|^\d\. ", "", case.answer, flags=re.MULTILINE)
    for word in {word for name in NAMES for word in re.findall(r"\d+%?", name)}:
        text = re.sub(rf"(?<![\d.,]){word}(?![.,]?\d)", "", text)
    numbers = [number for number in numbers_in(text) if not number.spelled]
    return not all(any(n.matches(v * 100 if n.unit == "%" else v) for v in values) for n in numbers)


def report(title: str, name: str, count: int) -> None:
    outcomes = defaultdict(list)
    for case in cases(name, count):
        outcome = is_flagged(case), is_flagged_plainly(case)
        for kind in ("wrong", case.error) if case.error else ("right",):
            outcomes[kind].append(outcome)
    print(f"{title}: share flagged (plain method)")
    for kind in filter(outcomes.get, ("wrong", "right", *ERRORS)):
        ours, plain = map(mean, zip(*outcomes[kind], strict=True))
        print(f"  {kind:10} {ours:6.1%} ({plain:.1%}) of {len(outcomes[kind])}")
