from contextlib import suppress
from datetime import UTC, datetime

import pytest
from cronsim import CronSim
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.jobs.timetable import DAYS, read_timetable

seeded = settings(derandomize=True, max_examples=200, deadline=None)
WHENS = st.sampled_from(
    ["every Monday", "each day", "every week", "every Friday at 9", "every morning", "every hour"]
)


@pytest.mark.parametrize(
    ("text", "cron"),
    [
        ("every Monday at 9, post last week's performance", "0 9 * * MON"),
        ("Every Monday at 9 post spend by campaign", "0 9 * * MON"),
        ("Post last week's performance every Monday at 9am.", "0 9 * * MON"),
        ("Can you send me a summary every week?", "0 9 * * MON"),
        ("Every weekday at 8:30, tell me which campaign spent most", "30 8 * * MON-FRI"),
        ("every Monday to Friday at 3, please share pacing", "0 15 * * MON-FRI"),
        ("every Tues and Thurs at 03:00: post which ad won?", "0 3 * * TUE,THU"),
        ("every month on the 2nd at noon, post last month's spend", "0 12 2 * *"),
        ("Every Monday at 9am, summarize last week", "0 9 * * MON"),
        ("each morning, send us yesterday's ROAS", "0 9 * * *"),
        ("every night at 12, post today's spend", "0 0 * * *"),
        ("every night at 1, post today's spend", "0 1 * * *"),
        ("every Friday evening at 7 post the week's spend", "0 19 * * FRI"),
        ("Every Monday 9am post last week's performance", "0 9 * * MON"),
        ("On Mondays at 10, post last week's performance", "0 10 * * MON"),
        ("At 8 every Monday, post last week's performance", "0 8 * * MON"),
        ("Hi, every Monday at 9, report last week's spend", "0 9 * * MON"),
        ("Send me last week's spend every Monday at 9. Thanks", "0 9 * * MON"),
        ("every day at 12 my time, post our pacing", "0 12 * * *"),
    ],
)
def test_a_request_is_read_as_people_write_it(text, cron):
    assert read_timetable(text).cron == cron


@pytest.mark.parametrize(
    "text",
    [
        "Every Monday at 9, spend drops. Why?",
        "Every day at 3pm, what causes the spike?",
        "Every Monday, post engagement drops. Why?",
        "Every week share of voice falls",
        "Every Monday at 9, send the newsletter or wait until Tuesday?",
        "Share of spend by campaign each month",
        "Share of spend every Monday",
        "Post engagement every week",
        "Post reach dips every Sunday at 9",
        "Send me the spend for every month",
        "Send me revenue each day",
        "Send me the emails that go out every Monday at 9",
        "Send me the campaigns running every day",
        "Can you share how much we spend every week?",
        "Send me campaigns with spend above 100 every day",
        "Every week, post reach doubles",
        "Summarize spend every month",
        "Send me our spend on Mondays",
        "On Mondays, post engagement drops. Why?",
        "Show me spend every day",
        "Each month, show me the revenue",
        "Should we post a reel every Monday at 9?",
    ],
)
def test_an_ordinary_question_is_no_schedule(text):
    assert read_timetable(text) is None


@pytest.mark.parametrize(
    ("when", "why"),
    [
        ("every Monday at 25", "can't read “25”"),
        ("every day at 13pm", "can't read"),
        ("every month on the 31st", "Not every month"),
        ("every other Monday at 9", "I can post every day"),
        ("every hour", "I can post every day"),
        ("every Monday at 9am EST", "without “EST”"),
        ("every Monday at 9 London time", "without “London time”"),
    ],
)
def test_a_timetable_that_cannot_be_kept_says_why(when, why):
    with pytest.raises(ValueError, match=why):
        read_timetable(f"{when}, post last week's performance")


@seeded
@given(
    st.sets(st.sampled_from(DAYS), min_size=1),
    st.times(),
    st.sampled_from(["%H:%M", "%I:%M %p", "%I.%M%p"]),
    st.sampled_from(["every {}, post our spend", "Send me our spend  EVERY {}."]),
)
def test_any_days_and_time_come_out_as_they_went_in(days, time, spelling, shape):
    when = f"{', '.join(sorted(days))} at {time:{spelling}}"
    timetable = read_timetable(shape.format(when))
    times = CronSim(timetable.cron, datetime(2027, 1, 1, tzinfo=UTC))

    assert {f"{next(times):%A %H:%M}" for _ in DAYS} == {f"{d} {time:%H:%M}" for d in days}
    assert timetable.question == "our spend"


@seeded
@given(
    WHENS,
    st.sampled_from(["spend", "post engagement", "share of voice", "send volume", "our CPA"]),
    st.sampled_from(["drops", "is low", "doubles", "tanks"]),
    st.sampled_from(
        [
            *("{when}, {what} {does}. Why?", "{when} {what} {does}, can you explain"),
            *("{what} {does} {when}?", "Why {what} {does} {when}", "What was {what} {when}?"),
            *("Tell me why {what} {does} {when}", "Send me a chart of {what} for {when}"),
        ]
    ),
)
def test_a_question_about_what_recurs_is_never_a_schedule(when, what, does, shape):
    assert read_timetable(shape.format(when=when, what=what, does=does)) is None


@seeded
@given(WHENS, st.text(" ,:.0123456789apmtſ٣", max_size=8), st.text(max_size=20))
def test_any_text_gives_nothing_a_reason_or_a_timetable_that_runs(when, time, rest):
    timetable = None
    with suppress(ValueError):
        timetable = read_timetable(f"{when} at {time}, post {rest}")

    assert timetable is None or (
        timetable.question and next(CronSim(timetable.cron, datetime.now()))
    )
