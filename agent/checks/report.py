"""What the checks say of an answer. Offsets are into the text that was checked."""

from typing import Literal

from pydantic import BaseModel


class Problem(BaseModel, frozen=True):
    kind: Literal["figure", "citation", "quote", "link"]
    text: str
    start: int
    end: int
    why: str
    """A plain sentence that serves both the model's repair and the reader."""


class Traced(BaseModel, frozen=True):
    """A figure that was found in a source."""

    text: str
    start: int
    end: int
    source_id: str
    cited: bool = True
    """False if the answer left the citation out, and code adds it."""
    subject: str = ""
    """What it measures, like "ROAS of Trail Runners", so that two answers can be compared."""


class Report(BaseModel, frozen=True):
    problems: tuple[Problem, ...] = ()
    traced: tuple[Traced, ...] = ()

    @property
    def untraced(self) -> tuple[Problem, ...]:
        return tuple(problem for problem in self.problems if problem.kind == "figure")

    @property
    def needs_repair(self) -> bool:
        """A stray link is simply removed; anything else is worth another model call."""
        return any(problem.kind != "link" for problem in self.problems)
