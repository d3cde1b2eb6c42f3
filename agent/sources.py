"""What tools find, and the evidence that a run gathers from it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Literal

from pydantic import BaseModel

Row = dict[str, str | bool | int | float | None]
"""One group's figures in one period.

It is named by any of `id` (like `cmp_104`), `campaign`, `ad_group`, `ad`, `platform`, `account`,
`status`, `result_type`, `currency`, and `start` and `end` (inclusive ISO dates). `total: true`
marks the sum of all that matched, and `baseline: true` a row of the period compared with.
Figures go by the names in `agent.metrics`, with rates as fractions and None for undefined.
"""

NUMBERED = ("qry", "web", "calc", "mcp")
"""A tool gives one of these as a source's id, and the evidence numbers it within the thread."""


class Chart(BaseModel, frozen=True):
    """How a source's rows are best drawn: `metric` for each value of the row key `by`."""

    kind: Literal["bar", "line"]
    by: str
    metric: str


class Source(BaseModel, frozen=True):
    id: str
    title: str = ""
    url: str | None = None
    date: str | None = None
    text: str = ""
    rows: tuple[Row, ...] = ()
    complete: bool = True
    """Whether `rows` are all that matched."""
    rest: tuple[Row, ...] = ()
    """Matching rows that the model is not shown. They are for the CSV, and are no evidence."""
    notes: tuple[str, ...] = ()
    """Period, currency, file and caveats. Code puts them under any answer that cites this."""
    chart: Chart | None = None
    formula: str | None = None
    """A calculation's expression; `text` is then `<formula> = <result>`."""
    version: str | None = None
    """Of the team's data that this came from. Follow-ups may cite it while that is unchanged."""

    @property
    def kind(self) -> str:
        return self.id.partition("_")[0]


class Evidence:
    """The sources that successful tool results supplied. Nothing else may be cited.

    An id can have several sources: a document's passages, or a campaign's periods. A row that
    names a campaign by id is evidence under that id too.
    """

    def __init__(self, sources: Iterable[Source] = (), counts: Mapping[str, int] = {}) -> None:
        self.counts = Counter(counts)
        """The last number that each kind of source was given in this thread."""
        self._added: list[Source] = []
        self._by_id: dict[str, list[Source]] = {}
        for source in sources:
            self.add(source)

    def add(self, source: Source) -> Source:
        """Admit a source, and return it under the id to cite it by."""
        if source.id in NUMBERED:
            source = source.model_copy(update={"id": self._number(source)})
        if source not in self._by_id.get(source.id, ()):
            self._added.append(source)
            for source_id in dict.fromkeys([source.id, *_campaign_ids(source)]):
                self._by_id.setdefault(source_id, []).append(source)
        return source

    def get(self, source_id: str) -> list[Source]:
        parts = [_part(source, source_id) for source in self._by_id.get(source_id, ())]
        return [part for place, part in enumerate(parts) if part not in parts[:place]]

    def ids(self) -> list[str]:
        return list(self._by_id)

    def __contains__(self, source_id: object) -> bool:
        return source_id in self._by_id

    def __iter__(self) -> Iterator[Source]:
        """The sources as they were added, without the per-campaign views of their rows."""
        return iter(self._added)

    def _number(self, source: Source) -> str:
        for known in self._added:
            if source.url and (known.kind, known.url) == (source.kind, source.url):
                return known.id
        self.counts[source.id] += 1
        return f"{source.id}_{self.counts[source.id]}"


def _campaign_ids(source: Source) -> Iterator[str]:
    return (str(row["id"]) for row in source.rows if str(row.get("id")).startswith("cmp_"))


def _part(source: Source, source_id: str) -> Source:
    """The source itself, or just the rows of one of its campaigns."""
    if source.id == source_id:
        return source
    rows = tuple(row for row in source.rows if row.get("id") == source_id)
    return Source(
        id=source_id,
        title=str(rows[0].get("campaign") or source_id),
        rows=rows,
        complete=False,
        notes=source.notes,
        version=source.version,
    )
