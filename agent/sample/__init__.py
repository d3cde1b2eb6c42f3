"""The sample: Larch & Ledge, an invented outdoor clothing shop."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path

from agent.files import whole
from agent.sample.ads import simulate
from agent.sample.cases import eval_cases
from agent.sample.exports import google_export, meta_export

SUGGESTIONS = (
    "Which active campaign has the best ROAS?",
    "Can we call the Ridgeline Fleece eco-friendly in an ad?",
    "Why did CPA rise on Prospecting Broad in the last 14 days?",
    "Is any campaign spending with no sales?",
    "An ad promises 90-day returns. Is that right?",
)


def write_sample(folder: Path, today: date) -> None:
    """Lay out a data folder whose campaign data ends the day before `today`.

    Several processes may do this at once: a file is replaced whole, and only if it differs.
    """
    for name, text in _files(today):
        path, content = folder / name, text.encode()
        if path.exists() and path.read_bytes() == content:
            continue
        with whole(path) as draft:
            draft.write_bytes(content)


def _files(today: date) -> Iterator[tuple[str, str]]:
    for article in Path(__file__).with_name("docs").glob("*.md"):
        yield f"docs/{article.name}", article.read_text(encoding="utf-8")
    days = simulate(today)
    yield "campaigns/meta.csv", meta_export(days)
    yield "campaigns/google-ads.csv", google_export(days)
    yield "evals.yaml", eval_cases(days, today)
