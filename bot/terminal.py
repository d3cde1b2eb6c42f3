"""A run in the terminal. Everything is printed as `Text`, which rich never reads as markup."""

from collections.abc import AsyncIterator, Iterator
from typing import Any

from rich import box
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.padding import Padding
from rich.spinner import Spinner
from rich.style import Style
from rich.table import Column
from rich.table import Table as Grid
from rich.text import Text

from agent.answer import Answer, Event, Step, Thinking
from bot.presentation import remarks
from bot.presentation.references import Reference, body, references
from bot.presentation.text import Paragraph, Part, Spans, Table, printable, shorten

_STYLES = {"bold": "bold", "italic": "italic", "strike": "strike", "code": "cyan"}


async def show(events: AsyncIterator[Event], console: Console) -> Answer:
    """Show the steps on standard error as they run, then print the answer to `console`."""
    answer = await follow(events)
    for renderable in _page(answer):
        # A wrapped address could be neither clicked nor copied.
        console.print(
            renderable, soft_wrap=isinstance(renderable, Text) and bool(renderable.no_wrap)
        )
    return answer


async def follow(events: AsyncIterator[Event]) -> Answer:
    """Show the steps on standard error as they run, and return the answer."""
    stderr = Console(stderr=True)
    running: dict[int, str] = {}
    answer = None
    with Live(console=stderr, transient=True, redirect_stdout=False) as live:
        async for event in events:
            match event:
                case Step(status="running"):
                    running[event.number] = event.label
                case Step():
                    running.pop(event.number, None)
                    stderr.print(_plain(remarks.step_line(event), "dim"))
                case Answer():
                    answer = event
            labels = [event.label] if isinstance(event, Thinking) else running.values()
            live.update(Group(*(Spinner("dots", Text(shorten(label, 100))) for label in labels)))
    if answer is None:
        raise RuntimeError("The run ended without an answer.")
    return answer


def as_json(answer: Answer) -> dict[str, Any]:
    """The offsets of `problems` and `traced` are into `written`, the text before it was marked."""
    data = answer.model_dump(mode="json", exclude={"steps": {"__all__": {"sources"}}})
    for step, dumped in zip(answer.steps, data["steps"], strict=True):
        dumped["sources"] = list(dict.fromkeys(source.id for source in step.sources))
    return {"answer": data.pop("text"), **data.pop("report"), **data}


def _page(answer: Answer) -> Iterator[RenderableType]:
    cited = references(answer)
    searched = answer.outcome == "search_results"
    if searched:
        yield _plain(f"\n{remarks.SEARCH_RESULTS}", "bold")
    yield from _body(body(answer, cited))
    if answer.pending:
        yield _plain(f"\nApproval needed to run {answer.pending.tool} with:", "bold")
        yield _plain(remarks.arguments(answer.pending))
    if alerts := [*remarks.warnings(answer), *filter(None, [answer.notice])]:
        yield _plain("\n" + "\n".join(alerts), "yellow")
    if searched and not cited:
        yield _plain(f"\n{remarks.NOTHING_FOUND}")
    if cited:
        yield _plain("" if searched else f"\n{remarks.sources_label(answer)}", "bold")
    for reference in cited:
        yield from _source(reference, searched=searched)
    if closing := [*remarks.notes(answer), *filter(None, [remarks.footer(answer)])]:
        yield _plain("\n" + "\n".join(closing), "dim")


def _body(parts: list[Part]) -> Iterator[RenderableType]:
    in_list = False
    for part in parts:
        item = isinstance(part, Paragraph) and part.kind == "item"
        if not (item and in_list):
            yield Text()
        yield _draw(part)
        in_list = item


def _source(reference: Reference, *, searched: bool) -> Iterator[RenderableType]:
    yield _text(reference.heading())
    if reference.url:
        yield Text(f"    {reference.url}", "dim", no_wrap=True)
    if searched:
        parts = reference.result()
    elif reference.sources[0].chart and reference.selection.rows:
        parts = reference.table()
    else:
        parts = [] if reference.url else reference.working()
    yield from (Padding(_draw(part), (0, 0, 0, 4), expand=False) for part in parts)


def _draw(part: Part) -> RenderableType:
    if isinstance(part, Table):
        return _table(part)
    text = _text(part.spans)
    text.style = {"quote": "italic", "small": "dim", "code": "cyan"}.get(part.kind, "")
    bullet = "•" if part.number is None else f"{part.number}."
    margin = {"item": "  " * part.indent + bullet, "quote": ">"}.get(part.kind)
    if margin is None:
        return text
    grid = Grid.grid(Column(no_wrap=True), Column(overflow="fold"), padding=(0, 1))
    grid.add_row(Text(margin, "dim"), text)
    return grid


def _table(table: Table) -> Grid:
    header, *rows = table.rows
    columns = (
        Column(_text(heading), justify="right" if right else "left", overflow="fold")
        for heading, right in zip(header, table.figure_columns(), strict=True)
    )
    grid = Grid(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        grid.add_row(*map(_text, row))
    return grid


def _text(spans: Spans) -> Text:
    text = Text()
    for span in spans:
        style = Style.parse(" ".join(_STYLES[name] for name in span.styles))
        text.append(
            printable(span.text), style + (Style(color="blue", link=span.url) if span.url else None)
        )
    return text


def _plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)
