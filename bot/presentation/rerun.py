"""What changed in the figures between two answers to one question."""

from collections.abc import Iterable, Sequence

from agent.answer import Answer
from agent.checks import states

_SHOWN = 6


def changes(before: Answer, after: Answer) -> str:
    """Plain words on the traced figures that differ, are new or are gone."""
    old, new = _by_subject(before), _by_subject(after)
    if not old and not new:
        return "Neither answer has traced figures to compare."
    changed, added, dropped = [], [], []
    for subject in new | old:
        was = _missing(old.get(subject, ()), new.get(subject, ()))
        now = _missing(new.get(subject, ()), old.get(subject, ()))
        if subject and was and now:
            changed.append(f"{subject} was {' and '.join(was)}, now {' and '.join(now)}")
        else:
            added += [f"{subject} {figure}".strip() for figure in now]
            dropped += [f"{subject} {figure}".strip() for figure in was]
    lists = {"Changed": changed, "New": added, "No longer given": dropped}
    told = [f"{label}: {_some(items)}." for label, items in lists.items() if items]
    return " ".join(told) or "No figure changed."


def _by_subject(answer: Answer) -> dict[str, list[str]]:
    figures: dict[str, list[str]] = {}
    for figure in answer.report.traced:
        figures.setdefault(figure.subject, []).append(figure.text)
    return figures


def _missing(figures: Iterable[str], others: Sequence[str]) -> list[str]:
    """By value: a rerun that writes $12,431.50 for $12.4k has changed nothing."""
    return [
        figure
        for figure in dict.fromkeys(figures)
        if not any(
            figure == other or states(figure, other) or states(other, figure) for other in others
        )
    ]


def _some(items: Sequence[str]) -> str:
    more = [f"and {len(items) - _SHOWN} more"] if len(items) > _SHOWN else []
    return "; ".join([*items[:_SHOWN], *more])
