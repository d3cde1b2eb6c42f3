"""Reads a request like "every Monday at 9, post last week's performance".

Marketers also say "post engagement", "share of spend" and "spend for each day". So a request needs
both a timetable and an order to post, and whatever is in doubt is an ordinary question.
"""

import re
from dataclasses import dataclass

DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
PARTS_OF_DAY = {"morning": 9, "afternoon": 14, "evening": 18, "night": 21}
DEFAULT_HOUR = 9
EARLIEST_HOUR = 7
LAST_SAFE_DAY = 28

NO_SUCH_RHYTHM = (
    "I can post every day, every weekday, on days that you name, or once a month. "
    "Try “every Monday at 9, post last week's performance”."
)
OWN_ZONE = "I post in the time zone of your Slack profile. Give the time in that zone, without "

_FLAGS = re.IGNORECASE | re.VERBOSE | re.ASCII
_DAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:days?)?\b"
_PART = "|".join(PARTS_OF_DAY)
_WHEN = rf"""
    (?P<every>every|each|on(?=\ \w+days\b))\ (?:
        (?P<odd>(?:other|second|few|two|three|four|\d+)\ (?:{_DAY}|(?:minute|hour|day|week|month)s?)
            |minute|hour|fortnight|quarter|year)
      | (?:week\ on\ )?(?P<days>{_DAY}(?:(?:,?\ and\ |,\ ?|\ &\ ){_DAY}){{0,6}})
      | (?P<workdays>week\ ?day|work(?:ing)?\ ?day|business\ day|mon(?:day)?(?:\ to\ |-)fri(?:day)?)
      | (?P<month>month)(?:\ on\ the\ (?P<date>\d\d?)(?:st|nd|rd|th)?)?
      | (?P<week>week) | day | (?=(?:{_PART})\b)
    )
    \ ?(?P<part>{_PART})?
    (?:,?\ (?:at\ |(?=[\d:.]+\ ?[ap]\.?m\b))(?P<time>
        noon | midnight
      | (?P<hour>\d\d?)(?:[:.h](?P<minute>\d\d))?(?:\ ?(?P<half>[ap])\.?m\b\.?|\ o['’]clock)?
    )(?:\ (?P<zone>utc|gmt|[a-z]{{1,2}}[sde]t|[pmce]t|(?!my)\w+\ time)|\ my\ time)?)?
"""
_POLITE = r"(?P<polite>please,?\ |(?:can|could|would|will)\ you\ (?:please\ )?)?"
_ORDER = r"""
    (?:post | send | share | (?P<tell>summari[sz]e|report|(?:tell|give|show)(?=\ (?:me|us)\ )))
    (?P<me>\ me|\ us)?[ ]
"""
_COURTESY = re.compile(r"^(?:hi|hey|hello)\b[,!]? |[.,!] thank(?:s| you)[.!]?$", re.IGNORECASE)
_TIME_FIRST = re.compile(r"^(at [\d:]+(?: ?[ap]m)?),? ((?:every|each) \w+)", re.IGNORECASE)
_SHAPES = (
    re.compile(rf"{_POLITE}{_WHEN}[,:]?\ (?P<please>please\ )?{_ORDER}(?P<question>.+)", _FLAGS),
    re.compile(rf"{_POLITE}{_ORDER}(?P<question>.+?),?\ {_WHEN}(?:,?\ please)?[.!?]?", _FLAGS),
)


def _words(choices: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(choices.split())})\b", re.IGNORECASE)


_ASKING = _words("which what how whether who")
_OBJECT = _words("the a an our my this last yesterday today which what how")
_STATEMENT = _words(
    "^(?:of|engagement|reach|volume|frequency) "
    "why explain is are was were has have goes gets seems looks drops dropped dips dipped "
    "falls fell rises rose spikes spiked peaks peaked jumps jumped changes changed"
)
_CLAUSE = _words(
    "that which who what how where when why if whether we they you i with above below than "
    "(?:for|of|in|on|by|per|at|to|from|over|across|during|with|and|almost|nearly)$"
)
_PARTICIPLE = _words(r"(?:\w+ed|running|spending|showing|sent|spent|run|shown|sold|made|live)$")


@dataclass(frozen=True)
class Timetable:
    question: str
    cron: str
    words: str


def read_timetable(text: str) -> Timetable | None:
    """None for an ordinary question, like "Every Monday spend drops. Why?".

    Raises `ValueError`, in plain words, for a time or a day that cannot be kept.
    """
    line = _TIME_FIRST.sub(r"\2 \1", _COURTESY.sub("", " ".join(text.split())))
    found = next(filter(None, (shape.fullmatch(line) for shape in _SHAPES)), None)
    if not (found and _is_an_order(found) and _says_when_to_post(found)):
        return None
    hour, minute = _time(found)
    fields, days = _days(found)
    words = f"{days} at {hour:02}:{minute:02}"
    return Timetable(found["question"], f"{minute} {hour} {fields}", words)


def _is_an_order(found: re.Match[str]) -> bool:
    """Not so in "Every Monday, post engagement drops. Why?"."""
    question = found["question"]
    if found["polite"] or found["me"] or found.groupdict().get("please"):
        return True
    if "?" in found.string:
        return bool(_ASKING.match(question))
    return bool(_OBJECT.match(question)) or not _STATEMENT.search(question)


def _says_when_to_post(found: re.Match[str]) -> bool:
    """Not so in "Send me the spend for each day" or "Send me the ads that run every Monday"."""
    question, timed = found["question"], found["time"] or found["part"]
    if found["every"].lower() == "each" and not (timed or found["days"]):
        return False
    if found["every"].lower() == "on" and not timed:
        return False
    if found.start("every") < found.start("question"):
        return bool(timed or found["days"] or not found["tell"])
    if found["tell"] or any(cue.search(question) for cue in (_CLAUSE, _STATEMENT, _PARTICIPLE)):
        return False
    return bool(timed or found["days"] or found["me"] or _OBJECT.match(question))


def _time(found: re.Match[str]) -> tuple[int, int]:
    if found["zone"]:
        raise ValueError(f"{OWN_ZONE}“{found['zone']}”.")
    part, half = (found["part"] or "").lower(), (found["half"] or "").lower()
    if not found["hour"]:
        named = {"noon": 12, "midnight": 0} | PARTS_OF_DAY
        return named.get((found["time"] or part).lower(), DEFAULT_HOUR), 0
    hour, minute = int(found["hour"]), int(found["minute"] or 0)
    if hour > (12 if half else 23) or minute > 59:
        raise ValueError(f"I can't read “{found['time']}” as a time. Try “at 9” or “at 14:30”.")
    if not half and (hour > 12 or found["hour"].startswith("0")):
        return hour, minute
    later = half == "p" if half else _is_after_noon(hour % 12, part)
    return hour % 12 + 12 * later, minute


def _is_after_noon(hour: int, part: str) -> bool:
    """Nobody means three in the morning by "at 3", unless they write 03:00 or say so."""
    if part == "night":
        return hour >= EARLIEST_HOUR - 1
    return part != "morning" if part else hour < EARLIEST_HOUR


def _days(found: re.Match[str]) -> tuple[str, str]:
    """The last three fields of a cron expression, and the same in words."""
    if found["odd"]:
        raise ValueError(NO_SUCH_RHYTHM)
    if found["workdays"]:
        return "* * MON-FRI", "every weekday"
    if found["month"]:
        day = int(found["date"] or 1)
        if not 1 <= day <= LAST_SAFE_DAY:
            raise ValueError(f"Not every month has that day. Pick 1 to {LAST_SAFE_DAY}.")
        return f"{day} * *", f"on day {day} of every month"
    if given := found["days"] or (found["week"] and DAYS[0]):
        named = [day for day in DAYS if day[:3].lower() in given.lower()]
        listed = " and ".join(filter(None, [", ".join(named[:-1]), named[-1]]))
        return f"* * {','.join(day[:3].upper() for day in named)}", f"every {listed}"
    return "* * *", "every day"
