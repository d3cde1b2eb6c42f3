"""`footnote check`: the checks on JSON Lines."""

import json
from datetime import date

from pydantic import BaseModel, JsonValue, ValidationError

from agent.checks import check
from agent.sources import Evidence, Source


class Line(BaseModel, frozen=True):
    id: JsonValue = None
    question: str | None = None
    answer: str
    sources: tuple[Source, ...] = ()


def check_line(line: str) -> str:
    """One answer with its sources in, its problems out. Raises ValueError for a bad line."""
    try:
        given = Line.model_validate_json(line.removeprefix("\ufeff"))
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        raise ValueError(f"{field}: {first['msg']}" if field else first["msg"]) from None
    evidence, question = Evidence(given.sources), given.question or ""
    report = check(given.answer, evidence, question=question, today=date.today())
    problems = [problem.model_dump() for problem in report.problems]
    return json.dumps({"id": given.id, "problems": problems}, ensure_ascii=False)
