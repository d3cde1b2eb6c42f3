"""An answer as claims: its sentences and table cells, each with its citations and its context."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby, pairwise

from agent.checks.citations import Citation
from agent.checks.figures import take_heading, with_figures
from agent.checks.names import Names
from agent.checks.tokens import Token, any_has, at, split, tag

_LINE = re.compile(
    r"^(?P<quote>(?:[ ]{0,3}>)*)(?P<indent>[ \t]*)"
    r"(?:(?P<heading>#{1,6}[ ])|(?P<bullet>(?:[-*+•◦–]|[*_]{0,2}\d{1,3}[.)][*_]{0,2})[ \t]))?"
    r"(?:\*{0,2}\d{1,2}[.)][ ])?(?P<body>.*)$",
    re.MULTILINE,
)
_RULE = re.compile(r"[\s|:-]*")
_LONGEST_SENTENCE = 200
"""In tokens. Work on a sentence grows faster than its length."""

_WIDEST_ROW = 24

_STOPS = {".", "!", "?", "。"}
_CLOSERS = {'"', "”", ")", "'", "»"}


@dataclass
class Claim:
    tokens: list[Token]
    cites: list[Citation] = field(default_factory=list)
    """Of its own sentence, bullet or table. Its figures must be in one of these."""
    nearby: list[Citation] = field(default_factory=list)
    """Of its lead-in or the rest of its paragraph. These may or may not be meant for it."""
    headers: list[list[Token]] = field(default_factory=list)
    """A cell's column heading and the labels of its row."""
    context: list[list[Token]] = field(default_factory=list)
    """Earlier sentences of its paragraph, then its lead-ins and heading. Nearest first."""
    quoted: bool = False
    question: Sequence[Token] = ()


@dataclass
class Line:
    kind: str
    """`text`, `heading`, `bullet`, `row`, `quote`, or `sources` if it only cites."""
    indent: int
    start: int
    end: int
    tokens: list[Token]
    cites: list[Citation]


@dataclass
class Block:
    """A paragraph, a heading, a list, a table or a block quote."""

    kind: str
    lines: list[Line]
    lead_in: list[Token]
    lead_cites: list[Citation]
    heading: list[Token]
    credits: list[Citation] = field(default_factory=list)
    """From a line under it that only cites."""


def read_blocks(text: str, citations: Sequence[Citation], names: Names) -> list[Block]:
    """`text` has its citations and URLs blanked out."""
    blocks: list[Block] = []
    heading: list[Token] = []
    for kind, group in groupby(_lines(text, citations, names), key=lambda line: line.kind):
        lines = list(group)
        if kind == "sources" and blocks:
            blocks[-1].credits += [citation for line in lines for citation in line.cites]
        elif kind in ("text", "heading"):
            for line in lines:
                lead_in = blocks[-1].lines[-1].tokens if blocks and kind == "text" else []
                blocks.append(Block(kind, [line], lead_in, [], heading if kind == "text" else []))
                heading = line.tokens if kind == "heading" else heading
        elif kind != "blank":
            led = blocks[-1].lines[-1] if blocks and blocks[-1].kind != "row" else None
            if led and (blocks[-1].kind != "bullet" or kind == "quote"):
                blocks.append(Block(kind, lines, led.tokens, led.cites, heading))
            else:
                blocks.append(Block(kind, lines, [], [], heading))
    return blocks


def statements_of(block: Block, question: Sequence[Token]) -> Iterator[list[Claim]]:
    """Each sentence alone, and the cells of each table row together."""
    lead_in = _sentences(block.lead_in)[::-1][:3]
    context = [*lead_in, block.heading[:_LONGEST_SENTENCE]]
    if block.kind == "row":
        yield from _table_rows(block, context, question)
        return
    parents: list[Line] = []
    for line in block.lines:
        parents = [parent for parent in parents if parent.indent < line.indent]
        above = [*(parent.tokens[:_LONGEST_SENTENCE] for parent in reversed(parents)), *context]
        nearby = [*line.cites, *(c for parent in parents for c in parent.cites)]
        nearby = _distinct([*nearby, *block.lead_cites, *block.credits])
        sentences = _sentences(line.tokens)
        edges = [line.start, *(sentence[0].start for sentence in sentences[1:]), line.end]
        for index, sentence in enumerate(sentences):
            own = (
                line.cites
                if line.kind == "bullet"
                else _within(line.cites, *edges[index : index + 2])
            )
            earlier = sentences[max(0, index - 4) : index][::-1]
            quoted = line.kind == "quote"
            yield [Claim(sentence, own, nearby, [], earlier + above, quoted, question)]
        parents.append(line)


def read_with_names(text: str, names: Names, start: int = 0, end: int | None = None) -> list[Token]:
    return with_figures(text, tag(names.mark(text, split(text, start, end))))


def _lines(text: str, citations: Sequence[Citation], names: Names) -> Iterator[Line]:
    in_table = False
    matches = list(_LINE.finditer(text))
    for match, following in zip(matches, [*matches[1:], None], strict=True):
        tokens = read_with_names(text, names, *match.span("body"))
        cites = _within(citations, *match.span())
        has_cells = any(token.word == "|" for token in tokens)
        ruled = following and "|" in following[0] and _RULE.fullmatch(following[0])
        in_table = has_cells and bool(in_table or ruled or tokens[0].word == "|")
        if not (in_table and _RULE.fullmatch(match["body"])):
            kind = "row" if in_table else _kind(match, tokens, cites)
            yield Line(kind, len(match["indent"]), match.start(), match.end(), tokens, cites)


def _kind(match: re.Match[str], tokens: list[Token], cites: list[Citation]) -> str:
    if match["quote"]:
        return "quote"
    words = [token for token in tokens if token.word.isalnum() or token.tags]
    is_credit = len(words) < 2 or at(tokens, 0).word in ("—", "source", "sources")
    if cites and is_credit and not any(token.has("figure", "name") for token in words):
        return "sources"
    if not words:
        return "blank"
    if match["bullet"]:
        return "bullet"
    return (
        "heading"
        if match["heading"] or re.fullmatch(r"\*\*[^*.]+\*\*:?\s*", match["body"])
        else "text"
    )


def _distinct(citations: Sequence[Citation]) -> list[Citation]:
    return list({citation.ids: citation for citation in citations}.values())


def _within(citations: Sequence[Citation], start: int, end: int) -> list[Citation]:
    first, last = (bisect_left(citations, edge, key=lambda c: c.start) for edge in (start, end))
    return list(citations[first:last])


def _sentences(tokens: list[Token]) -> list[list[Token]]:
    edges = [0]
    for index, token in enumerate(tokens[1:], 1):
        last = tokens[index - 1]
        stop = at(tokens, index - 2) if last.word in _CLOSERS else last
        is_stop = stop.word in _STOPS and (token.start > last.end or stop.word == "。")
        if is_stop or index - edges[-1] >= _LONGEST_SENTENCE:
            edges.append(index)
    return [tokens[start:end] for start, end in pairwise([*edges, len(tokens)]) if start < end]


def _table_rows(
    block: Block, context: list[list[Token]], question: Sequence[Token]
) -> Iterator[list[Claim]]:
    rows = [_split_row(line.tokens) for line in block.lines]
    cites = [c for line in block.lines for c in line.cites] + block.credits
    cites = _distinct(cites or block.lead_cites)
    cites_by_row = any(line.cites for line in block.lines[1:])
    headings, first = (
        _headings([cell[:_LONGEST_SENTENCE] for cell in rows[0]]),
        int(_numbers_rows(rows)),
    )
    nearby = cites + block.lead_cites
    for line, row in zip(block.lines, rows, strict=True):
        named = [cell for cell in row if not any_has(cell, "figure")]
        labels = list(chain(*named[:3]))[:_LONGEST_SENTENCE]
        # A row that cites nothing, where others do, gets its own citation added.
        own = cites if line.cites or not cites_by_row else []
        claims: list[Claim] = []
        for column, cell in enumerate(row[first:], first):
            heading = headings[column] if row is not rows[0] and column < len(headings) else []
            take_heading(cell, heading)
            headers = [heading, labels]
            claims += (
                Claim(s, own, nearby, headers, context, False, question) for s in _sentences(cell)
            )
        yield from (claims[n : n + _WIDEST_ROW] for n in range(0, len(claims), _WIDEST_ROW))


def _headings(cells: list[list[Token]]) -> list[list[Token]]:
    """A column headed "Δ" or "vs May" is of the metric to its left."""
    headings = cells[:1]
    for cell in cells[1:]:
        is_relative = any_has(cell, "change", "versus") and not any_has(cell, "metric")
        left = [token for token in headings[-1] if token.has("metric")]
        headings.append(cell + left if is_relative else cell)
    return headings


def _numbers_rows(rows: list[list[list[Token]]]) -> bool:
    """Whether the first column is 1, 2, 3..., under a heading that names no measure."""
    heading, *cells = (row[0] if row else [] for row in rows[:4])
    counts = all(at(cell, 0).word == str(number) for number, cell in enumerate(cells, 1))
    return (
        counts and not any_has(heading, "metric", "unit") and all(len(cell) < 3 for cell in cells)
    )


def _split_row(tokens: list[Token]) -> list[list[Token]]:
    bars = [index for index, token in enumerate(tokens) if token.word == "|"]
    edges = bars if bars[0] == 0 else [-1, *bars]
    return [tokens[start + 1 : end] for start, end in pairwise([*edges, len(tokens)])]
