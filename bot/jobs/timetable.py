"""Reads a request like "every Monday at 9, post last week's performance"."""

import re
from dataclasses import dataclass

DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
PARTS_OF_DAY = {"morning": 9, "afternoon": 14, "evening": 18, "night": 21}
DEFAULT_HOUR = 9
LAST_SAFE_DAY = 28

_DAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:days?)?\b"
_DAYS = rf"{_DAY}(?:(?:,? and |, ?| & ){_DAY}){{0,6}}"
_PART = "|".join(PARTS_OF_DAY)
_WHEN = rf"""
    (?:every|each)\ (?:
        (?:week\ on\ )?(?P<days>{_DAYS.replace(" ", "[ ]")})
      | (?P<unit>weekday|day|week|month)\b(?:\ on\ the\ (?P<date>\d\d?)(?:st|nd|rd|th)?)?
      | (?=(?:{_PART})\b)
    )
    \ ?(?P<part>{_PART})?
    (?:,?\ at\ (?P<time>noon|(?P<hour>\d\d?)(?:[:.h](?P<minute>\d\d))?\ ?(?P<half>[ap]\.?m\b\.?)?))?
"""
_VERB = r"(?:please\ )?(?:post|send|share)(?:\ (?:me|us))?\ "
_FLAGS = re.IGNORECASE | re.VERBOSE
_LEADING = re.compile(rf"{_WHEN}[,:]?\ ?(?<=[\ ,:])(?P<verb>{_VERB})?(?P<question>.+)", _FLAGS)
_TRAILING = re.compile(rf"(?P<verb>{_VERB})(?P<question>.+?),?\ {_WHEN}[.!]?", _FLAGS)


@dataclass(frozen=True)
class Timetable:
    question: str
    cron: str
    words: str


def read_timetable(text: str) -> Timetable | None:
    """None for an ordinary question, like "Every Monday spend drops. Why?".

    Raises `ValueError`, in plain words, for a time or a day that cannot be kept.
    """
    line = " ".join(text.split())
    found = _LEADING.fullmatch(line) or _TRAILING.fullmatch(line)
    if not found or not (found["verb"] or (found["time"] and line[found.end("time")] in ",:")):
        return None
    hour, minute = _time(found)
    fields, days = _days(found)
    words = f"{days} at {hour:02}:{minute:02}"
    return Timetable(found["question"].strip(), f"{minute} {hour} {fields}", words)


def _time(found: re.Match[str]) -> tuple[int, int]:
    part = (found["part"] or "").lower()
    if not found["hour"]:
        return 12 if found["time"] else PARTS_OF_DAY.get(part, DEFAULT_HOUR), 0
    hour, minute, half = int(found["hour"]), int(found["minute"] or 0), found["half"]
    if hour > (12 if half else 23) or minute > 59:
        raise ValueError(f"I can't read “{found['time']}” as a time. Try “at 9” or “at 14:30”.")
    if half:
        return hour % 12 + (12 if half.lower().startswith("p") else 0), minute
    # Nobody means three in the morning by "at 3", unless they write 03:00 or say so.
    later = part != "morning" if part else hour < 7 and not found["hour"].startswith("0")
    return hour + (12 if later and 0 < hour < 12 else 0), minute


def _days(found: re.Match[str]) -> tuple[str, str]:
    """The last three fields of a cron expression, and the same in words."""
    if found["days"]:
        named = [day for day in DAYS if re.search(rf"\b{day[:3]}", found["days"], re.IGNORECASE)]
        return f"* * {','.join(day[:3].upper() for day in named)}", f"every {' and '.join(named)}"
    match (found["unit"] or "day").lower():
        case "weekday":
            return "* * MON-FRI", "every weekday"
        case "week":
            return "* * MON", "every Monday"
        case "month":
            day = int(found["date"] or 1)
            if not 1 <= day <= LAST_SAFE_DAY:
                raise ValueError(f"Not every month has that day. Pick 1 to {LAST_SAFE_DAY}.")
            return f"{day} * *", f"on day {day} of every month"
    return "* * *", "every day"
