"""A PDF's text as Markdown."""

import math
import re
import threading
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

import pypdfium2
import pypdfium2.raw as raw

from agent.files import UnreadableFile

_PDFIUM = threading.Lock()
"""The library may be used by only one thread at a time."""
_WORD = re.compile(r"\S+")
_LIST_MARK = re.compile(r"\W|\w{1,2}[.)]")
_BROKEN_WORD = "\x02"
"""What the library puts for a hyphen at the end of a line."""
_HEADING_SIZE = 1.15
_COLUMN_GAP = 1.2
"""Both are multiples of the size of the text."""


@dataclass(frozen=True)
class _Line:
    cells: list[str]
    size: int


def pdf_to_markdown(data: bytes) -> str:
    """Larger lines become headings, and lines that wide gaps divide alike become a table."""
    try:
        with _PDFIUM, pypdfium2.PdfDocument(data) as pdf:
            lines = [line for page in pdf for line in _lines(page)]
    except pypdfium2.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            raise UnreadableFile("It needs a password. Save a copy without one.") from error
        raise
    if not lines:
        raise UnreadableFile("It has no text, only pictures. Run OCR on it, or add the original.")
    # A character like an emoji arrives as two halves.
    return "\n\n".join(_blocks(lines)).encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def _blocks(lines: list[_Line]) -> Iterator[str]:
    sizes: Counter[int] = Counter()
    for line in lines:
        sizes[line.size] += sum(map(len, line.cells))
    body = sizes.most_common(1)[0][0]
    larger = sorted((size for size in sizes if size > body * _HEADING_SIZE), reverse=True)
    for (size, columns), alike in groupby(lines, lambda line: (line.size, len(line.cells))):
        rows = [line.cells for line in alike]
        text = "\n".join(" ".join(cells) for cells in rows)
        if columns > 1 and len(rows) > 1:
            yield _table(rows)
        elif size in larger and len(text) < 150:
            yield f"{'#' * min(larger.index(size) + 1, 6)} {' '.join(text.split())}"
        else:
            yield text


def _table(rows: list[list[str]]) -> str:
    escaped = [[cell.replace("|", "\\|") for cell in row] for row in rows]
    escaped.insert(1, ["---"] * len(rows[0]))
    return "\n".join(f"| {' | '.join(row)} |" for row in escaped)


def _lines(page: pypdfium2.PdfPage) -> Iterator[_Line]:
    text = page.get_textpage()
    count = text.count_chars()
    characters = "".join(chr(raw.FPDFText_GetUnicode(text, at)) for at in range(count))
    for line in re.finditer(r"\S[^\r\n]*", characters):
        words = list(_WORD.finditer(characters, *line.span()))
        size = min(_size(text, words[0].start()), _size(text, words[-1].end() - 1))
        cells = [[words[0][0]]]
        for before, word in pairwise(words):
            gap = text.get_charbox(word.start())[0] - text.get_charbox(before.end() - 1)[2]
            if gap > size * _COLUMN_GAP and not _LIST_MARK.fullmatch(
                characters, line.start(), before.end()
            ):
                cells.append([])
            cells[-1].append(word[0])
        yield _Line([" ".join(cell).replace(_BROKEN_WORD, "-") for cell in cells], round(size))
    page.close()


def _size(text: pypdfium2.PdfTextPage, at: int) -> float:
    """Many writers set one font size throughout, and scale the text instead."""
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(text, at, matrix)
    return float(raw.FPDFText_GetFontSize(text, at)) * math.hypot(matrix.c, matrix.d)
