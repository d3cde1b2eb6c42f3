"""An answer's sources under their numbers, each with the short working behind it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from agent.answer import Answer
from agent.checks.citations import cited_ids
from agent.checks.report import Traced
from agent.sources import Row, Source
from agent.wording import counted
from bot.presentation import markdown, passages, rows
from bot.presentation.selection import Selection
from bot.presentation.text import Paragraph, Part, Span, shorten, web_url

TITLE_CHARS = 100
FORMULA_CHARS = 600
WORKING_CHARS = 160
WORKING_ROWS = 12
TABLE_ROWS = 7
RESULT_CHARS = 400
RESULT_ROWS = 15
ASIDE_ROWS = 4
"""Of a table among search results, when the question was about something else."""


@dataclass(frozen=True)
class Reference:
    number: int
    sources: tuple[Source, ...]
    """All that the run saw under one id."""
    about: str
    """The words that it was cited for, or found by."""
    traced: tuple[Traced, ...]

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
    def selection(self) -> Selection:
        seen = {tuple(row.items()): row for source in self.sources for row in source.rows}
        return Selection(list(seen.values()), self.about, self.traced, self.sources[0].chart)

    @cached_property
    def passage(self) -> list[str]:
        return self._passage(WORKING_CHARS)

    def mark(self, working_url: str = "") -> Span:
        return Span(f"[{self.number}]", self.url or web_url(working_url))

    def heading(self, working_url: str = "") -> list[Span]:
        dated = [Span(f" ({shorten(day, 30)})")] if (day := self.sources[0].date) else []
        return [Span(f"[{self.number}] "), Span(self.title, self.mark(working_url).url), *dated]

    def working(self) -> list[Part]:
        """Its formula, rows or passage: no more than it takes to check the answer."""
        source = self.sources[0]
        if source.formula:
            return [
                Paragraph([Span(shorten(source.text or source.formula, FORMULA_CHARS))], "code")
            ]
        if self.selection.rows:
            return self._table(self.selection.evidence(WORKING_ROWS))
        return _quoted(self.passage)

    def table(self) -> list[Part]:
        return self._table(self.selection.sample(TABLE_ROWS))

    def result(self) -> list[Part]:
        """As a search result, which has no answer to stand for it."""
        if self.selection.named:
            return self._table(self.selection.evidence(RESULT_ROWS))
        if self.selection.rows:
            limit = RESULT_ROWS if self.selection.is_asked_about else ASIDE_ROWS
            return self._table(self.selection.sample(limit))
        return self.working() if self.sources[0].formula else _quoted(self._passage(RESULT_CHARS))

    def _passage(self, limit: int) -> list[str]:
        texts = [source.text for source in self.sources]
        return passages.passage(texts, self.about, [figure.text for figure in self.traced], limit)

    def _table(self, shown: Sequence[Row]) -> list[Part]:
        keys = self.selection.columns(shown)
        if len(shown) == 1:
            return [Paragraph(rows.as_line(shown[0], keys), "quote")]
        table, caption = rows.as_table(shown, keys), self._caption(shown)
        return [table, Paragraph([Span(caption)], "small")] if caption else [table]

    def _caption(self, shown: Sequence[Row]) -> str:
        source = self.sources[0]
        count, total = rows.count(shown), rows.count(self.selection.rows) + len(source.rest)
        some = f"{count} of {counted(total, 'row')}" if 0 < count < total else ""
        if source.kind != "qry":  # A query's title names its period.
            return " · ".join(filter(None, [rows.shared_period(shown), some]))
        if count and not source.complete and not source.rest:
            some = "Not all rows are shown"
        return f"{some}; the total covers all" if some and count < len(shown) else some


def _quoted(sentences: Sequence[str]) -> list[Part]:
    """What is no full sentence, like a list's item or a table's row, keeps its own line."""
    text = "".join(each + (" " if each[-1:] in ".!?…" else "\n") for each in sentences).rstrip()
    return [Paragraph([Span(text)], "quote")] if text else []


def references(answer: Answer) -> list[Reference]:
    """What the answer cites, in the order of first mention; failing that, what was consulted."""
    asked = " ".join(str(step.call.arguments.get("query", "")) for step in answer.steps)
    found = sorted(
        answer.consulted, key=lambda source: not Selection(source.rows, asked).is_asked_about
    )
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
            traced=tuple(t for t in answer.report.traced if t.source_id == source_id),
        )
        for number, (source_id, sources) in enumerate(by_id.items(), 1)
    ]


def body(answer: Answer, cited: Sequence[Reference], working_url: str = "") -> list[Part]:
    """The answer's text, with each citation as its number."""
    found = (source for step in answer.steps for source in step.sources)
    urls = (web_url(source.url) for source in (*answer.sources, *answer.consulted, *found))
    marks = {reference.id: reference.mark(working_url) for reference in cited if answer.sources}
    return markdown.parse(answer.text, markdown.Links(marks, frozenset(filter(None, urls))))
