"""An answer as it is shown: links made into citations, tables drawn, and failures marked."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from agent.checks.links import Link, find_links
from agent.checks.report import Problem, Traced
from agent.checks.splicing import Edit, removal, spliced
from agent.checks.targets import Unsourced, gloss
from agent.checks.verdict import Checked

MARK = "⚠"
_OUR_BRACKETS = str.maketrans("⟦⟧", "()")


def marked(checked: Checked, problems: Sequence[Problem]) -> str:
    """Markdown in which `[id]` is a citation, and only a source's own address is a link."""
    written = checked.markup.written
    ends = {p.end for p in problems if p.kind in ("figure", "quote", "claim") and p.is_placed}
    ends -= {verdict.end for table in checked.tables for verdict in table.verdicts}
    edits = [
        *((end, end, f" {MARK}") for end in ends),
        *_without_link_syntax(checked),
        *_citations_as_written(checked),
        *_citations_from_links(checked),
    ]
    return _with_tables(checked, written, edits)


def spelled_out(checked: Checked) -> str:
    """For the review: each link's target follows its figure in words, between ⟦ and ⟧."""
    report, edits = checked.report, list[Edit]()
    figures: list[Traced | Problem] = [*report.matching, *report.untraced]
    compared = {
        at for start, end in {(f.start, f.end) for f in figures} for at in range(start, end)
    }
    for link, target in checked.targets.items():
        opening, closing = link.syntax
        words = gloss(target, link.target).translate(_OUR_BRACKETS)
        if compared.isdisjoint(range(*link.label)) and not isinstance(target, Unsourced):
            words += "; not compared by code"
        edits += [(*opening, ""), (*closing, f" ⟦{words}⟧")]
    for table in checked.tables:
        line = checked.markup.written[table.block.start : table.block.end].strip("`\n ")
        drawn = table.markdown(decimal_comma=checked.has_decimal_comma)
        edits.append((table.block.start, table.block.end, f"\n{drawn}\n⟦drawn by code: {line}⟧\n"))
    return spliced(checked.markup.written.translate(_OUR_BRACKETS), edits)


def _with_tables(checked: Checked, written: str, edits: Sequence[Edit]) -> str:
    """Tables go in last: a campaign's name may look like a link, and must stay as it is."""
    pieces, start = [], 0
    for table in [*checked.tables, None]:
        end = table.block.start if table else len(written)
        own = [(a - start, b - start, text) for a, b, text in edits if start <= a <= b <= end]
        pieces.append(_without_stray_links(spliced(written[start:end], own), checked))
        if table:
            is_whole = not any(isinstance(verdict, Problem) for verdict in table.verdicts)
            drawn = table.markdown(decimal_comma=checked.has_decimal_comma)
            pieces += [drawn, "" if is_whole else MARK]
            start = table.block.end
    return "\n\n".join(filter(None, (piece.strip("\r\n") for piece in pieces)))


def _without_link_syntax(checked: Checked) -> Iterator[Edit]:
    for link in checked.markup.links:
        if link.has_label:
            yield from ((start, end, "") for start, end in link.syntax)
        else:
            yield removal(checked.markup.written, link.start, link.end)


def _citations_as_written(checked: Checked) -> Iterator[Edit]:
    """Each in the one form that is rendered, without the ids of no source."""
    for citation in checked.markup.citations:
        if ids := [id for id in citation.ids if id in checked.finder.evidence]:
            yield citation.start, citation.end, _citation(ids)
        else:
            yield removal(checked.markup.written, citation.start, citation.end)


def _citations_from_links(checked: Checked) -> Iterator[Edit]:
    for block, group in groupby(checked.markup.sentences, lambda sentence: sentence.block):
        sentences = list(group)
        added = {
            sentence: ids
            for sentence in sentences
            if (
                ids := [
                    id for id in checked.cited[sentence] if id not in checked.bracketed[sentence]
                ]
            )
        }
        every = [id for ids in added.values() for id in ids]
        if every and block.kind == "code":  # Code is there to be copied.
            yield block.end, block.end, f"\n{_citation(every)}\n"
        elif block.kind == "row" and len({frozenset(ids) for ids in added.values()}) == 1:
            yield sentences[0].close, sentences[0].close, f" {_citation(every)}"
        else:
            yield from ((s.close, s.close, f" {_citation(ids)}") for s, ids in added.items())


def _citation(ids: Iterable[str]) -> str:
    return f"[{', '.join(dict.fromkeys(ids))}]"


def _without_stray_links(text: str, checked: Checked) -> str:
    """Again and again, since what is left of one link can form another."""
    while edits := [edit for link in find_links(text) if (edit := _unlinked(text, link, checked))]:
        text = spliced(text, edits)
    return text


def _unlinked(text: str, link: Link, checked: Checked) -> Edit | None:
    if checked.is_source(link.url):
        return None
    if checked.is_askers(link.url):  # It stays, and whatever draws it shows it as text.
        shown = f"{link.label} ({link.url})" if link.label not in ("", link.url) else link.url
        return None if shown == text[link.start : link.end] else (link.start, link.end, shown)
    return (link.start, link.end, link.label) if link.label else removal(text, link.start, link.end)
