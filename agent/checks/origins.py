"""Where a figure was found, as the report keeps it for the working and for a rerun."""

import ast
from typing import Any

from agent.checks.cells import Cell
from agent.checks.figures import Figure
from agent.checks.finding import Calculation, Finder, Origin, SourceMention
from agent.checks.report import Traced
from agent.checks.splicing import Extent
from agent.files import fingerprint


def traced(
    finder: Finder,
    origin: Origin,
    text: str,
    span: Extent,
    figure: Figure | None = None,
    *,
    cited: bool = True,
) -> Traced:
    """There is no `figure` for a cell of a table, whose text is code's own."""
    return Traced(
        text=text,
        start=span[0],
        end=span[1],
        cited=cited,
        assumes=finder.assumed_by(origin),
        **_facts(origin, text, figure),
    )


def _facts(origin: Origin, text: str, figure: Figure | None) -> dict[str, Any]:
    match origin:
        case Cell():
            return {
                "source_id": origin.source.id,
                "subject": origin.subject,
                "address": origin.address,
                "value": origin.number,
                "shown": origin.shown,
                "cells": ((origin.handle, origin.column),),
            }
        case SourceMention(source, mention):
            return {
                "source_id": source.id,
                "subject": source.title or source.id,
                "address": f"{source.url or source.title or source.id} | {mention.address}",
                "value": mention.figure.value,
                "shown": mention.figure.text,
                "passage": mention.passage,
            }
        case Calculation(formula, _, source):
            cells, words = formula.cells, formula.in_words(brief=True)
            return {
                "source_id": source.id if source else cells[0].source.id if cells else "",
                "subject": words,
                "address": fingerprint(ast.dump(formula.tree), *(cell.address for cell in cells)),
                "value": float(formula.result),
                "shown": formula.shown(figure.unit, figure) if figure else text,
                "cells": tuple(dict.fromkeys((cell.handle, cell.column) for cell in cells)),
                "formula": words,
            }
