"""A total is right or undecided, ordinary folders are not undecided, and a decision lasts."""

import random
from datetime import date, timedelta

import pytest

from agent.campaigns.inspect import describe, summarize
from tests.exports.files import caveats, export, load, refusal, rows, spend

NAMES = ("Boots", "Hats", "Tents")
HEADERS = {
    "Meta": "Reporting starts,Reporting ends,Campaign name,Amount spent (USD),Impressions",
    "Google": "Period start,Period end,Campaign,Cost (USD),Impr.",
    "unknown": "Period start,Period end,Campaign,Spend,Impressions",
}
START = date(2025, 3, 2)


def cost(account, name, day):
    return round(random.Random(f"{account} {name} {day}").uniform(40, 400), 2)


def true(first, last, account="main", times=1.0):
    days = range(first, last + 1)
    return sum(round(cost(account, name, day) * times, 2) for name in NAMES for day in days)


def report(
    file, first, last, *, account="main", times=1.0, step=1, called="{}", on="Meta", **columns
):
    """Days are counted from 1. A column's value may hold {}, for the campaign's number."""
    lines = [",".join([HEADERS[on], *(name.replace("_", " ") for name in columns)])]
    for start in range(first, last + 1, step):
        days = range(start, min(start + step, last + 1))
        period = [START + timedelta(day) for day in (days[0], days[-1])]
        for number, name in enumerate(NAMES):
            amount = sum(round(cost(account, name, day) * times, 2) for day in days)
            own = (value.format(number) for value in columns.values())
            cells = *period, called.format(name), f"{amount:.2f}", int(amount * 37), *own
            lines.append(",".join(map(str, cells)))
    return export("\n".join(lines), file)


def joined(file, *reports):
    header, *_ = reports[0].read().decode().splitlines()
    lines = (line for each in reports for line in each.read().decode().splitlines()[1:])
    return export("\n".join([header, *lines]), file)


def plan(file, header="Date,Channel,Campaign,Spend", cells="Meta,"):
    lines = (f"{START + timedelta(d)},{cells}{name},220" for d in range(8, 60) for name in NAMES)
    return export("\n".join([header, *lines]), file)


def tracker(channels, first=1, last=28, times=1.0, header="Date,Channel,Spend (USD)"):
    """A team's own sheet, in which each channel has the spend of some accounts."""
    lines = (
        f"{START + timedelta(day)},{channel and f'{channel},'}"
        f"{sum(true(day, day, account, times) for account in accounts):.2f}"
        for day in range(first, last + 1)
        for channel, accounts in channels.items()
    )
    return export("\n".join([header, *lines]), "tracker.csv")


def decided(*lines):
    return export("\n".join(lines), "files.yaml")


IDS = {"Campaign_ID": "23800000000{}"}
SHARES = (("US", 0.95), ("CA", 0.05))
EXPORTS = [report("meta.csv", 1, 28), report("g.csv", 1, 28, account="g", on="Google")]
EXPORTED = true(1, 28) + true(1, 28, "g")
NO_CHANNEL = "Date,Spend (USD)"
ORDINARY = {
    "folders by month and for the year": (
        [
            report("2025-03/a.csv", 1, 29, step=99),
            report("2025-04/a.csv", 30, 59, step=99),
            report("ytd/a.csv", 1, 59, step=99),
        ],
        true(1, 59),
    ),
    "a folder for each month to date": (
        [report(f"2025-03-{n + 3}/a.csv", 1, n, step=99) for n in (9, 16, 23)],
        true(1, 23),
    ),
    "month folders, restated": (
        [report("mar/a.csv", 1, 20), report("apr/a.csv", 11, 30, times=0.97)],
        true(1, 10) + true(11, 30, times=0.97),
    ),
    "a tracker with its own names for channels": (
        [*EXPORTS, tracker({"Paid social": ["main"], "PPC": ["g"], "Podcast": ["pod"]}, last=30)],
        true(1, 30) + true(1, 30, "g") + true(1, 30, "pod"),
    ),
    "a tracker of the total": (
        [*EXPORTS, tracker({"": ["main", "g"]}, header=NO_CHANNEL)],
        EXPORTED,
    ),
    "a tracker of another channel": (
        [*EXPORTS, tracker({"Podcast": ["pod"]}, times=0.6)],
        EXPORTED + true(1, 28, "pod", 0.6),
    ),
    "restated": (
        [report("z.csv", 1, 28), report("a.csv", 8, 35, times=0.95)],
        true(1, 7) + true(8, 35, times=0.95),
    ),
    "month to date": ([report(f"{n}.csv", 1, n) for n in (9, 16, 23)], true(1, 23)),
    "month to date, in one row": (
        [report(f"{n}.csv", 1, n, step=99) for n in (9, 16, 23)],
        true(1, 23),
    ),
    "an unfinished last day": (
        [joined("a.csv", report("", 1, 6), report("", 7, 7, times=0.3)), report("b.csv", 7, 14)],
        true(1, 14),
    ),
    "an unfinished day beside a later file by ad": (
        [
            joined("a.csv", report("", 1, 6), report("", 7, 7, times=0.3)),
            report("b.csv", 1, 9, Ad_name="Red"),
        ],
        true(1, 9),
    ),
    "three folders": (
        [report(f"{f}/a.csv", n, n + 20) for f, n in (("a", 1), ("b", 15), ("c", 30))],
        true(1, 50),
    ),
    "folders of weekly rows": (
        [report("old/a.csv", 1, 28, step=7), report("new/a.csv", 15, 42, step=7)],
        true(1, 42),
    ),
    "a week that an export cuts": (
        [report("a.csv", 1, 24, step=7), report("b.csv", 8, 42, step=7)],
        true(1, 42),
    ),
    "a month's rows beside its days in another folder": (
        [report("totals/a.csv", 1, 28, step=28), report("days/a.csv", 1, 28)],
        true(1, 28),
    ),
    "ids across folders, restated": (
        [report("old/a.csv", 1, 20, **IDS), report("new/a.csv", 11, 30, times=0.96, **IDS)],
        true(1, 10) + true(11, 30, times=0.96),
    ),
    "a renamed account without ids": (
        [report("a.csv", 1, 20, Account_name="Old"), report("b.csv", 11, 30, Account_name="New")],
        true(1, 30),
    ),
    "every campaign renamed twice": (
        [report(f"{n}.csv", n, n + 14, called=f"{n} {{}}") for n in (1, 8, 15)],
        true(1, 29),
    ),
    "two accounts in folders": (
        [report("us/a.csv", 1, 28), report("uk/a.csv", 1, 29, account="uk")],
        true(1, 28) + true(1, 29, "uk"),
    ),
    "two accounts with ids": (
        [
            report("a.csv", 1, 28, **IDS),
            report("b.csv", 1, 29, account="uk", Campaign_ID="23900000000{}"),
        ],
        true(1, 28) + true(1, 29, "uk"),
    ),
    "other campaigns": (
        [report("a.csv", 1, 28), report("b.csv", 1, 29, account="uk", called="UK {}")],
        true(1, 28) + true(1, 29, "uk"),
    ),
    "one device": (
        [report("a.csv", 1, 28), report("b.csv", 8, 28, times=0.95, Device="Mobile")],
        true(1, 28),
    ),
    "two countries of a size": (
        [report(f"{c}.csv", 1, 28, times=t, Country=c) for c, t in (("US", 0.51), ("CA", 0.49))],
        true(1, 28, times=0.51) + true(1, 28, times=0.49),
    ),
    "countries beside the whole": (
        [report(f"{c}.csv", 1, 28, times=0.5, Country=c) for c in ("US", "CA")]
        + [report("all.csv", 1, 28)],
        true(1, 28),
    ),
    "a newer file with one of the countries": (
        [
            joined("a.csv", *(report("", 1, 28, times=t, Country=c) for c, t in SHARES)),
            report("b.csv", 8, 28, times=0.95, Country="US"),
        ],
        sum(true(1, 28, times=share) for _, share in SHARES),
    ),
    "two devices that spend alike": (
        [joined("a.csv", *(report("", 1, 9, Device=device) for device in "AB"))],
        2 * true(1, 9),
    ),
    "a team's sheet, saved twice": (
        [report("a.csv", 1, 20, on="unknown"), report("b.csv", 11, 30, on="unknown")],
        true(1, 30),
    ),
    "a team's copy of an export": (
        [report("a.csv", 1, 20), report("b.csv", 11, 30, on="unknown", Currency="USD")],
        true(1, 30),
    ),
}
DOUBTFUL = {
    "folders whose periods cannot be compared": (
        [report("sent/a.csv", 1, 14, step=99), report("final/a.csv", 1, 28, step=99)],
        "Count final/a.csv",
        true(1, 28),
    ),
    "a folder with some of the ads": (
        [report("all/a.csv", 1, 28), report("creative/a.csv", 1, 28, times=0.6, Ad_name="Red")],
        "Count all/a.csv",
        true(1, 28),
    ),
    **{
        f"some ads without their campaigns, beside {file}": (
            [
                report(file, 1, 28),
                export(
                    "Reporting starts,Ad name,Amount spent (USD)\n2025-03-04,Red,55.10",
                    "creative/ads.csv",
                ),
            ],
            f"Count {file}",
            true(1, 28),
        )
        for file in ("c.csv", "all/c.csv")
    },
    "a tracker that is near an export": (
        [*EXPORTS, tracker({"FB/IG": ["main"]}, times=0.97)],
        "Count meta.csv",
        EXPORTED,
    ),
    "a tracker that is near the total": (
        [*EXPORTS, tracker({"": ["main", "g"]}, times=0.97, header=NO_CHANNEL)],
        "Count meta.csv",
        EXPORTED,
    ),
    "a tracker whose channel holds more than the export": (
        [*EXPORTS, tracker({"Paid social": ["main", "tiktok"]})],
        "Count tracker.csv",
        EXPORTED + true(1, 28, "tiktok"),
    ),
    "two accounts": (
        [report("a.csv", 1, 28), report("b.csv", 8, 29, account="uk")],
        "Count both",
        true(1, 28) + true(8, 29, "uk"),
    ),
    "two accounts, in one row each": (
        [report("a.csv", 1, 28, step=99), report("b.csv", 1, 29, times=1.5, step=99)],
        "Count both",
        true(1, 28) + true(1, 29, times=1.5),
    ),
    "two unknown platforms": (
        [report("a.csv", 1, 28, on="unknown"), report("b.csv", 8, 29, account="x", on="unknown")],
        "Count both",
        true(1, 28) + true(8, 29, "x"),
    ),
    "a filter that is not stated": (
        [report("a.csv", 1, 28), report("b.csv", 8, 28, times=0.6)],
        "Count a.csv",
        true(1, 28),
    ),
    "an old month, exported again": (
        [report("a.csv", 1, 40), report("b.csv", 1, 28, times=0.97)],
        "Count b.csv",
        true(1, 28, times=0.97) + true(29, 40),
    ),
    "renamed and restated": (
        [report("a.csv", 1, 20), report("b.csv", 11, 30, times=0.97, called="Q2 {}")],
        "Count b.csv",
        true(1, 10) + true(11, 30, times=0.97),
    ),
    "renamed and restated, by week": (
        [report("a.csv", 1, 21, step=7), report("b.csv", 8, 28, step=7, times=0.97, called="2{}")],
        "Count b.csv",
        true(1, 7) + true(8, 28, times=0.97),
    ),
    "two folders, restated": (
        [report("old/a.csv", 1, 20), report("new/a.csv", 11, 30, times=0.97)],
        "Count new/a.csv",
        true(1, 10) + true(11, 30, times=0.97),
    ),
    "two folders, renamed and restated, by week": (
        [
            report("old/a.csv", 1, 28, step=7),
            report("new/a.csv", 8, 35, step=7, times=0.97, called="Q2 {}"),
        ],
        "Count new/a.csv",
        true(1, 7) + true(8, 35, times=0.97),
    ),
    "weeks that start on other days": (
        [report("a.csv", 1, 28, step=7), report("b.csv", 2, 29, step=7)],
        "Count a.csv",
        true(1, 28),
    ),
    "a plan": ([report("a.csv", 1, 28), plan("b.csv")], "It is a plan", true(1, 28)),
    "a plan of no platform": (
        [report("a.csv", 1, 28), plan("b.csv", "Date,Campaign,Spend", "")],
        "It is a plan",
        true(1, 28),
    ),
    "a folder for each kind of report": (
        [report("all/a.csv", 1, 28), report("devices/a.csv", 1, 28, times=0.6, Device="Mobile")],
        "Count all/a.csv",
        true(1, 28),
    ),
    "folders that share an unfinished day": (
        [
            joined("old/a.csv", report("", 1, 9), report("", 10, 10, times=0.4)),
            report("new/a.csv", 10, 20),
        ],
        "Count new/a.csv",
        true(1, 20),
    ),
    "the month to date, pasted in twice": (
        [joined("a.csv", report("", 1, 14, step=99), report("", 1, 21, step=99))],
        "Count them once",
        true(1, 21),
    ),
    "rows pasted twice": (
        [joined("a.csv", report("", 1, 14), report("", 8, 21))],
        "Count them once",
        true(1, 21),
    ),
    "restated rows pasted below": (
        [joined("a.csv", report("", 1, 14), report("", 8, 21, times=0.98))],
        "Count them once",
        true(1, 7) + true(8, 21, times=0.98),
    ),
}


@pytest.mark.parametrize("case", ORDINARY)
def test_an_ordinary_folder_is_right_with_no_question(case):
    files, expected = ORDINARY[case]
    data = load(*files)
    assert (spend(data), data.undecided) == (pytest.approx(expected), [])


@pytest.mark.parametrize("case", DOUBTFUL)
def test_a_doubtful_folder_is_undecided_until_a_line_settles_it(case):
    files, label, expected = DOUBTFUL[case]
    [question] = load(*files).undecided
    for choice in question.choices:
        data = load(*files, decided(choice.line))
        assert not data.undecided
        assert choice.label != label or spend(data) == pytest.approx(expected)
    assert label in {choice.label for choice in question.choices}


@pytest.mark.parametrize(
    "case", ["a filter that is not stated", "renamed and restated", "a plan", "rows pasted twice"]
)
def test_the_likelier_side_counts_meanwhile(case):
    files, _, expected = DOUBTFUL[case]
    assert spend(load(*files)) == pytest.approx(expected)


def test_files_that_add_up_become_accounts_and_stay_so_when_exported_again():
    line = decided("- {file: main.csv, as well as: outlet.csv}")
    data = load(report("main.csv", 30, 60), report("outlet.csv", 31, 61, times=0.95), line)
    assert rows(data, "DISTINCT account") == [("main",), ("outlet",)]
    assert spend(data) == pytest.approx(true(30, 60) + true(31, 61, times=0.95))


def test_a_decision_to_add_does_not_count_the_very_same_rows_twice():
    line = decided("- {file: a.csv, as well as: b.csv}")
    assert spend(load(report("a.csv", 1, 9), report("b.csv", 1, 9), line)) == pytest.approx(
        true(1, 9)
    )


def test_an_attachment_finds_its_account_or_raises_a_question_of_its_own():
    team = load(report("us/a.csv", 1, 20), report("uk/a.csv", 1, 20, account="uk"))
    newer = team.with_files([report("new.csv", 11, 30, account="uk")])
    assert (spend(newer), newer.undecided) == (pytest.approx(true(1, 20) + true(1, 30, "uk")), [])
    other = team.with_files([report("new.csv", 11, 30, account="fr")])
    assert other.undecided and all(question.attached for question in other.undecided)
    assert not team.undecided


def test_days_that_only_a_breakdown_has_are_said_to_be_incomplete():
    data = load(report("a.csv", 1, 9), report("b.csv", 1, 10, times=0.6, Device="Mobile"))
    assert spend(data) == pytest.approx(true(1, 9) + true(10, 10, times=0.6))
    assert "b.csv holds only part of what a.csv does" in caveats(data)


def test_the_breakdowns_of_one_download_count_once():
    data = load(
        export("Date,Cost,Impressions,Clicks\n2025-03-01,70,500,9\n2025-03-31,30,300,5", "t.csv"),
        export("Device,Cost,Clicks\nComputers,45,4\nTablets,55,10", "devices-2025-03.csv"),
        export("Campaign,Cost,Clicks\nBoots,80,11\nHats,20,3", "campaigns-2025-03.csv"),
    )
    assert (rows(data, "spend"), data.undecided) == ([(30,), (70,)], [])


def test_of_the_tables_in_one_download_the_fullest_counts():
    table = "# Start date: 20250301\n# End date: 20250331\n{},Sessions\n{}\n"
    parts = [("Session manual source", "bing,70"), ("Landing page", "/a,400\n/b,200")]
    data = load("\n".join(table.format(*part) for part in parts))
    assert (rows(data, "sum(sessions)"), data.undecided) == ([(600,)], [])


def test_an_emails_late_sales_raise_no_question():
    header = "Campaign Name,Send Time,Total Recipients,Unique Placed Order,Revenue\n"
    old = export(header + "Spring,2025-03-01,900,2,100\nSale,2025-03-05,950,1,20", "a.csv")
    new = "Spring,2025-03-01,900,3,180\nSale,2025-03-05,950,2,90\nBoots,2025-03-09,970,1,5"
    data = load(old, export(header + new, "b.csv"))
    assert (rows(data, "sum(revenue)"), data.undecided) == ([(275,)], [])


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("a.csv: b.csv", "It should hold lines like `- {file: new.csv, instead of: old.csv}`"),
        ("- {file: a.csv, repeats: once}\n- {file: [", "Line 3 is not YAML"),
        ("- {file: a.csv, over: b.csv}", "Decision 1 should have `file` and one of `instead of`"),
        ("- {file: a.csv, repeats: twice}", "followed by `once` or `all`"),
        ("- {file: a.csv, as well as: a.csv}", "two different files"),
    ],
)
def test_a_wrong_line_is_explained(text, why):
    assert why in refusal(decided(text))


def test_a_decision_that_misspells_a_file_is_pointed_out():
    data = load(report("a.csv", 1, 2), decided("- {file: a.csv, instead of: bb.csv}"))
    assert "names bb.csv, which is not among the files" in " ".join(describe(data.imports[0]))


def test_inspect_keeps_other_kinds_apart_and_names_what_it_did_not_map():
    ads = "Day,Campaign,Cost,Conv. value,Bid strategy\n2025-03-01,Boots,10,70,Manual"
    shop = "Day,Gross sales,Discounts,Net sales,Total sales,Orders\n2025-03-01,90,0,90,90,2"
    data = load(export(ads, "ads.csv"), export(shop, "shop.csv"))
    summary = summarize(data)
    assert (summary["revenue"], summary["by_kind"]["shop sales"]["revenue"]) == (70, 90)
    assert summary["by_currency"] == [{"currency": None, "spend": 10, "revenue": 70}]
    assert summary["undecided"] == []
    said = " ".join(line for each in data.imports for line in describe(each))
    assert "Kind: shop sales" in said and "only by SQL: “Bid strategy”" in said
