"""An answer's sources under their numbers, each with the short working behind it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from agent.answer import Answer
from agent.checks.citations import cited_ids
from agent.sources import Row, Source
from bot.presentation import markdown, passages, rows
from bot.presentation.text import Paragraph, Part, Span, shorten, web_url

TITLE_CHARS = 100
PASSAGE_CHARS = 320
WORKING_ROWS = 5
TABLE_ROWS = 10
RESULT_ROWS = 15
FORMULA_CHARS = 600


@dataclass(frozen=True)
class Reference:
    number: int
    sources: tuple[Source, ...]
    """All that the run saw under one id."""
    about: str
    """The words that it was cited for, or found by."""
    figures: tuple[str, ...]
    """The answer's figures that were traced to it."""

    @property
    def id(self) -> str:
        return self.sources[0].id

    @cached_property
    def title(self) -> str:
        source = self.sources[0]
        untitled = "Calculation" if source.formula else source.id
        return shorten(source.title, TITLE_CHARS) or shorten(untitled, TITLE_CHARS)

    @cached_property
    def url(self) -> str | None:
        """The source's own address, opening at the passage."""
        url = next(filter(None, (web_url(source.url) for source in self.sources)), None)
        return passages.link_to(url, self.passage[0]) if url and self.passage else url

    @cached_property
    def rows(self) -> list[Row]:
        seen = {tuple(row.items()): row for source in self.sources for row in source.rows}
        return list(seen.values())

    @cached_property
    def passage(self) -> list[str]:
        texts = [source.text for source in self.sources]
        return passages.passage(texts, self.about, self.figures, PASSAGE_CHARS)

    def mark(self, working_url: str = "") -> Span:
        return Span(f"[{self.number}]", self.url or web_url(working_url))

    def heading(self, working_url: str = "") -> list[Span]:
        dated = [Span(f" ({shorten(day, 30)})")] if (day := self.sources[0].date) else []
        return [Span(f"[{self.number}] "), Span(self.title, self.mark(working_url).url), *dated]

    def working(self, row_limit: int = WORKING_ROWS) -> list[Part]:
        """Its formula, rows or passage, kept short."""
        source = self.sources[0]
        if source.formula:
            return [
                Paragraph([Span(shorten(source.text or source.formula, FORMULA_CHARS))], "code")
            ]
        if not self.rows:
            return [Paragraph([Span(" ".join(self.passage))], "quote")] if self.passage else []
        shown, keys = rows.telling(self.rows, self.about, self.figures, source.chart, row_limit)
        if len(self.rows) == 1 and not source.rest:
            return [Paragraph(rows.as_line(shown[0], keys), "quote")]
        table, caption = rows.as_table(shown, keys), self._caption(shown)
        return [table, Paragraph([Span(caption)], "small")] if caption else [table]

    def result(self) -> list[Part]:
        """As a search result: the same, with more rows if the question was about them."""
        return self.working(RESULT_ROWS if rows.bear_on(self.rows, self.about) else WORKING_ROWS)

    def _caption(self, shown: Sequence[Row]) -> str:
        source = self.sources[0]
        if source.kind == "qry" and not source.complete and not source.rest:
            return "Not all rows are shown"
        period = "" if source.kind == "qry" else rows.shared_period(shown)  # Its title has it.
        total = len(self.rows) + len(source.rest)
        some = f"{len(shown)} of {total:,} rows" if total > len(shown) else ""
        return " · ".join(filter(None, [period, some]))


def references(answer: Answer) -> list[Reference]:
    """What the answer cites, in the order of first mention; failing that, what was consulted."""
    asked = " ".join(str(step.call.arguments.get("query", "")) for step in answer.steps)
    found = sorted(answer.consulted, key=lambda source: not rows.bear_on(source.rows, asked))
    by_id: dict[str, list[Source]] = {}
    for source in answer.sources or found:
        by_id.setdefault(source.id, []).append(source)
    claims: dict[str, list[str]] = {}
    for line in answer.text.splitlines():
        for source_id in cited_ids(line):
            claims.setdefault(source_id, []).append(line)
    return [
        Reference(
            number,
            tuple(sources),
            about=" ".join(claims.get(source_id) or [answer.text, asked]),
            figures=tuple(t.text for t in answer.report.traced if t.source_id == source_id),
        )
        for number, (source_id, sources) in enumerate(by_id.items(), 1)
    ]


def body(answer: Answer, cited: Sequence[Reference], working_url: str = "") -> list[Part]:
    """The answer's text, with each citation as its number."""
    found = (source for step in answer.steps for source in step.sources)
    urls = (web_url(source.url) for source in (*answer.sources, *answer.consulted, *found))
    marks = {reference.id: reference.mark(working_url) for reference in cited if answer.sources}
    return markdown.parse(answer.text, markdown.Links(marks, frozenset(filter(None, urls))))
