"""The model's Markdown as paragraphs and tables, in which only a source can be a link."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from agent.checks.citations import find_citations
from bot.presentation.text import Paragraph, Part, Span, Spans, Table, printable, web_url

_STYLES = {"strong": "bold", "em": "italic", "s": "strike"}
_CITATION_CHARS = 1_000
_BARE_URL = re.compile(r"(https?://[^\s<>]*[^\s<>.,;:!?)\]'\"”’])")
# CommonMark leaves the asterisks in `**CTR:**4%`, where the writer clearly meant bold.
_MISSED_BOLD = re.compile(r"\*\*(?=\S)([^*\n]+)(?<=\S)\*\*")
_LINE_BREAK = re.compile(r"<br ?/?>")


@dataclass(frozen=True)
class Links:
    citations: Mapping[str, Span] = field(default_factory=dict)
    """What stands for each source's id."""
    urls: frozenset[str] = frozenset()
    """The addresses that the text itself may link to."""

    def allowed(self, url: str) -> str | None:
        return address if (address := web_url(url)) in self.urls else None


def parse(markdown: str, links: Links) -> list[Part]:
    source = printable(markdown)
    tokens = _parser().parse(source)
    if any(token.level >= _parser().options["maxNesting"] - 1 for token in tokens):
        # The parser drops whatever is nested deeper.
        return [Paragraph(list(_cited(source, (), links)))]
    return list(_parts(iter(tokens), links))


@cache
def _parser() -> MarkdownIt:
    # Without `reference`, a line like `[doc_returns]: 60` stays in the text.
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.disable("reference").inline.ruler.before("link", "citation", _keep_citation)
    return parser


def _keep_citation(state: StateInline, silent: bool) -> bool:
    """Takes a citation as text, before `[qry_1](2026)` can be read as a link."""
    if state.src[state.pos] != "[":
        return False
    end = state.src.find("]", state.pos, min(state.posMax, state.pos + _CITATION_CHARS)) + 1
    candidate = state.src[state.pos : end]
    if candidate.count("[") != 1 or not find_citations(candidate):
        return False
    if not silent:
        state.pending += candidate
    state.pos = end
    return True


def _parts(tokens: Iterator[Token], links: Links) -> Iterator[Part]:
    numbers: list[int | None] = []  # The next number of each open list; None for bullets.
    quotes = 0
    previous = Token("", "", 0)
    starts_item = False
    for token in tokens:
        match token.type:
            case "bullet_list_open":
                numbers.append(None)
            case "ordered_list_open":
                numbers.append(int(token.attrs.get("start", 1)))
            case "bullet_list_close" | "ordered_list_close":
                numbers.pop()
            case "list_item_open":
                starts_item = True
            case "list_item_close":
                if starts_item and numbers[-1] is not None:  # "60." is an answer, not a list.
                    yield Paragraph([Span(f"{numbers[-1]}{token.markup}")])
                starts_item = False
                numbers[-1] = None if numbers[-1] is None else numbers[-1] + 1
            case "blockquote_open" | "blockquote_close":
                quotes += token.nesting
            case "fence" | "code_block":
                starts_item = False
                yield Paragraph(list(_cited(token.content.rstrip("\n"), (), links)), "code")
            case "table_open":
                starts_item = False
                yield _table(tokens, links)
            case "inline":
                styles = ("bold",) if previous.type == "heading_open" else ()
                spans = list(_spans(token.children or (), styles, links))
                if starts_item:
                    yield Paragraph(spans, "item", len(numbers) - 1, numbers[-1])
                else:
                    yield Paragraph(spans, "quote" if quotes else "text")
                starts_item = False
        previous = token


def _table(tokens: Iterator[Token], links: Links) -> Table:
    rows: list[list[Spans]] = []
    while (token := next(tokens)).type != "table_close":
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline":
            rows[-1].append(list(_spans(token.children or (), (), links)))
    return Table(rows)


def _spans(tokens: Sequence[Token], styles: tuple[str, ...], links: Links) -> Iterator[Span]:
    url = None
    for token in tokens:
        if token.tag in _STYLES:
            styles = (*styles, _STYLES[token.tag]) if token.nesting > 0 else styles[:-1]
        elif token.tag == "a":
            url = links.allowed(str(token.attrs.get("href", "")))
        elif token.tag == "br":
            yield Span("\n")
        elif token.type == "image":
            yield from _spans(token.children or (), styles, links)
        elif token.type == "code_inline":
            yield from _cited(token.content, (*styles, "code"), links)
        elif url:
            yield Span(token.content, url, styles)
        else:
            for index, text in enumerate(_MISSED_BOLD.split(_LINE_BREAK.sub("\n", token.content))):
                yield from _cited(text, (*styles, "bold") if index % 2 else styles, links)


def _cited(text: str, styles: tuple[str, ...], links: Links) -> Iterator[Span]:
    position = 0
    for citation in find_citations(text):
        yield from _linked(text[position : citation.start], styles, links)
        for source_id in dict.fromkeys(citation.ids):
            yield links.citations.get(source_id, Span(f"[{source_id}]"))
        position = citation.end
    yield from _linked(text[position:], styles, links)


def _linked(text: str, styles: tuple[str, ...], links: Links) -> Iterator[Span]:
    for piece in filter(None, _BARE_URL.split(text)):
        yield Span(piece, links.allowed(piece), styles)
