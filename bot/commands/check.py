"""`footnote check`."""

import sys
from collections.abc import Iterable

from agent.checks.lines import check_line


def check(lines: Iterable[bytes]) -> int:
    """A bad line is named and passed over, and makes the exit status 2."""
    status = 0
    for number, line in enumerate(lines, 1):
        try:
            if text := line.decode("utf-8-sig").strip():
                print(check_line(text), flush=True)
        except ValueError as error:
            print(f"Line {number}: {error}", file=sys.stderr)
            status = 2
    return status
