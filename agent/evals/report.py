"""A whole eval: its rates, what changed since the last one, and its failures in plain text."""

from collections.abc import Sequence
from datetime import UTC, datetime

from pydantic import BaseModel, Field, computed_field

from agent.answer import Usage
from agent.evals.cases import Case
from agent.evals.grading import Result

LINE_CHARS = 300


class EvalReport(BaseModel, frozen=True):
    """Rates are fractions of the graded results, or None if errors left nothing to grade."""

    results: tuple[Result, ...]
    model: str = ""
    seconds: float = 0
    finished: datetime = Field(default_factory=lambda: datetime.now(UTC))

    @property
    def passed(self) -> list[Result]:
        return [result for result in self.results if result.status == "passed"]

    @property
    def failed(self) -> list[Result]:
        return [result for result in self.results if result.status == "failed"]

    @property
    def errors(self) -> list[Result]:
        return [result for result in self.results if result.status == "error"]

    @property
    def graded(self) -> list[Result]:
        return self.passed + self.failed

    @computed_field  # type: ignore[prop-decorator]
    @property
    def pass_rate(self) -> float | None:
        return _share([result.passed for result in self.graded])

    @computed_field  # type: ignore[prop-decorator]
    @property
    def repair_rate(self) -> float | None:
        """How often the checks sent a draft back to the model."""
        return _share([result.repaired for result in self.graded])

    @computed_field  # type: ignore[prop-decorator]
    @property
    def review_rate(self) -> float | None:
        """How often the wording got its second reading."""
        return _share([result.reviewed for result in self.graded])

    @computed_field  # type: ignore[prop-decorator]
    @property
    def usage(self) -> Usage:
        return sum((result.usage for result in self.results), Usage())

    def summary(self) -> list[str]:
        """Plain lines: the pass rate first, then errors, repairs, and time and cost."""
        graded, usage = self.graded, self.usage
        lines = ["No case could be graded."]
        if graded:
            # Rounded down, so that 100% means all.
            percent = 100 * len(self.passed) // len(graded)
            lines = [
                f"{percent}% passed ({len(self.passed)} of {len(graded)}).",
                f"Sent back for repair: {self.repair_rate:.0%}. "
                f"Wording reviewed: {self.review_rate:.0%}.",
            ]
        if self.errors:
            lines.insert(1, f"Not graded, because of an error: {len(self.errors)}.")
        cost = f"Time: {self.seconds:.0f} s. Model calls: {usage.model_calls}"
        return [*lines, f"{cost}. Cost: ${usage.dollars:.2f}."]


class Comparison(BaseModel, frozen=True):
    fixed: tuple[Case, ...] = ()
    broke: tuple[Case, ...] = ()


def compare(previous: EvalReport | None, current: EvalReport) -> Comparison:
    """Of the cases that both graded. With repeats, a case passes only if it passed every time."""
    before, now = _verdicts(previous.graded if previous else []), _verdicts(current.graded)
    cases = {result.case.id: result.case for result in current.results}
    changed = [id for id in now if id in before and before[id] != now[id]]
    return Comparison(
        fixed=tuple(cases[id] for id in changed if now[id]),
        broke=tuple(cases[id] for id in changed if not now[id]),
    )


def failure_lines(result: Result, *, reveal: bool = False) -> list[str]:
    """The question, what was expected, what came and the cause, as text that still needs escaping.

    A private case gives only the kinds of cause, unless `reveal` says that an admin is reading.
    """
    if result.case.private and not reveal:
        kinds = dict.fromkeys(failure.cause for failure in result.failures)
        return [result.case.title(), f"Cause: {'; '.join(kinds) or 'an error'}"]
    causes = (f"{f.cause} ({f.detail})" if f.detail else f.cause for f in result.failures)
    details = [
        f"Expected: {result.case.expectation()}",
        f"Came: {result.came}",
        f"Cause: {'; '.join(causes)}",
    ]
    lines = [result.case.question, *([f"Error: {result.error}"] if result.error else details)]
    return [_one_line(line) for line in lines]


def _one_line(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= LINE_CHARS else f"{line[: LINE_CHARS - 1]}…"


def _verdicts(results: Sequence[Result]) -> dict[str, bool]:
    failed = {result.case.id for result in results if not result.passed}
    return {result.case.id: result.case.id not in failed for result in results}


def _share(flags: Sequence[bool]) -> float | None:
    return sum(flags) / len(flags) if flags else None
