"""Every amount counts once, and nothing else is lost to that."""

import re
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.campaigns import Warehouse
from agent.campaigns.exports.write import write_export
from tests.exports.files import caveats, export, load, rows, spend, totals

DAILY = "Day,Campaign name,Amount spent (USD)"


def daily(name, days, amount=10, campaigns=("Brand",), exported=None, **columns):
    """A Meta export for those days of January, with any further columns."""
    header = ",".join([DAILY, *columns])
    lines = (
        ",".join([f"2026-01-{day:02}", campaign, str(amount), *columns.values()])
        for day in days
        for campaign in campaigns
    )
    return export("\n".join([header, *lines]), name, exported=exported)


def whole(name, first, last, amount):
    header = "Reporting starts,Reporting ends,Campaign name,Amount spent (USD)"
    return export(f"{header}\n2026-01-{first:02},2026-01-{last:02},Brand,{amount}", name)


def synced(account="Acme", id="120000000001", amount=10):
    labels = {"platform": "Meta", "account": account, "id": id, "campaign": "Brand"}
    days = (date(2026, 1, day) for day in range(1, 6))
    data = write_export(
        labels | {"currency": "USD", "first_day": day, "last_day": day, "spend": amount}
        for day in days
    )
    return export(data, f"meta-{account}.csv", exported=date(2026, 1, 6))


def test_the_same_file_twice_counts_once():
    data = load(daily("a.csv", [1, 2]), daily("a (1).csv", [1, 2]))
    assert (totals(data, "rows", "spend"), caveats(data)) == ((2, 20), "")


def test_a_newer_export_replaces_the_days_that_it_restates():
    data = load(daily("z-old.csv", [1, 2, 3]), daily("a-new.csv", [2, 3, 4], 11))
    assert rows(data, "day(first_day), spend") == [(1, 10), (2, 11), (3, 11), (4, 11)]
    assert caveats(data) == ""
    for report in data.imports:
        assert report.replaced == (
            "a-new.csv stands in for 2 rows of z-old.csv from 2026-01-02 to 2026-01-03: "
            "its spend of USD 22.00 counts in place of their USD 20.00.",
        )


def test_a_later_export_date_beats_a_later_last_day():
    restated = daily("b.csv", [1], 12, exported=date(2026, 3, 1))
    assert spend(load(daily("a.csv", [1, 2]), restated)) == 22


def test_a_replaced_day_is_no_longer_unfinished():
    early = daily("a.csv", [1, 2], exported=date(2026, 1, 2))
    assert load(early).imports[0].partial_day == date(2026, 1, 2)
    assert load(early, daily("b.csv", [2, 3])).imports[0].partial_day is None


def test_a_conflict_that_nothing_decides_is_undecided():
    data = load(daily("a.csv", [1], 10), daily("b.csv", [1], 25))
    assert spend(data) == 25
    [question] = data.undecided
    assert question.files == ("b.csv", "a.csv")
    assert "USD 25.00 against USD 10.00" in question.why


@pytest.mark.parametrize(
    "other",
    [
        daily("b.csv", [1, 2], campaigns=["Generic"]),
        daily("b.csv", [3, 4]),
        daily("client/b.csv", [1, 2], **{"Account name": "Other"}),
        daily("b.csv", [1, 2], **{"Account name": "Other"}),
        export("Day,Campaign,Cost,Currency code\n2026-01-01,Brand,20,USD", "google.csv"),
    ],
)
def test_other_campaigns_days_accounts_and_platforms_are_never_lost(other):
    data = load(daily("a.csv", [1, 2], **{"Account name": "Acme"}), other)
    assert (spend(data), caveats(data)) == (40, "")


def test_folders_label_accounts():
    data = load(daily("us/a.csv", [1]), daily("uk/a.csv", [1]), daily("uk/b.csv", [1]))
    assert rows(data, "account, spend") == [("uk", 10), ("us", 10)]
    assert totals(data, "campaigns") == (2,)


@pytest.mark.parametrize(
    "period", ["2026-10", "Oct", "October 2026", "Q4", "2026", "2026/10", "week 41", "YTD", "FY26"]
)
def test_a_folder_named_after_a_period_is_no_account(period):
    data = load(daily(f"{period}/a.csv", [1]), daily(f"acme/{period}/a.csv", [2]))
    assert set(rows(data, "account")) == {(None,), ("acme",)}


@pytest.mark.parametrize("folder", ["123-456-7890", "104", "May Fair", "store 2"])
def test_a_folder_with_a_number_or_a_month_in_its_name_is_an_account(folder):
    assert rows(load(daily(f"{folder}/a.csv", [1])), "account") == [(folder,)]


def test_accounts_in_different_currencies_are_different():
    euros = export("Day,Campaign name,Amount spent (EUR)\n2026-01-01,Brand,10", "b.csv")
    assert rows(load(daily("a.csv", [1]), euros), "currency, spend") == [("EUR", 10), ("USD", 10)]


def test_a_file_that_could_be_either_account_is_counted_and_undecided():
    named = [daily(f"{n}.csv", [1], 10 + n, **{"Account name": f"Shop {n}"}) for n in (1, 5)]
    data = load(*named, daily("unknown.csv", [1], 100))
    assert spend(data) == 126
    assert "both count, so USD" in data.undecided[0].why


def test_rows_with_the_same_name_in_one_file_all_count():
    assert spend(load(daily("a.csv", [1, 1]))) == 20


def test_a_file_with_other_amounts_is_not_the_same_data():
    sales = export("Day,Campaign,Clicks,Revenue\n2026-01-01,Brand,5,70", "sales.csv")
    costs = export("Day,Campaign,Spend\n2026-01-01,Brand,10", "costs.csv")
    assert totals(load(sales, costs), "spend", "revenue") == (10, 70)


def test_a_column_that_the_newer_file_lacks_is_not_lost_in_silence():
    data = load(daily("old.csv", [1], Revenue="70"), daily("new.csv", [1, 2]))
    assert "old.csv has revenue, but new.csv stands in for it" in caveats(data)


def test_two_levels_count_once_and_the_ads_stay_at_hand():
    ads = export(f"{DAILY},Ad name\n2026-01-01,Brand,4,Red\n2026-01-01,Brand,6,Blue", "ads.csv")
    sets = daily("sets.csv", [1], **{"Ad set name": "Wide"})
    account = export("Day,Amount spent (USD)\n2026-01-01,10\n2026-01-02,7", "account.csv")
    data = load(ads, sets, account, daily("campaigns.csv", [1]))
    assert rows(data, "file, spend") == [("account.csv", 7), ("campaigns.csv", 10)]
    assert rows(data, "ad, spend", "ad_facts") == [("Blue", 6), ("Red", 4)]
    assert caveats(data) == ""


def test_other_ads_of_a_campaign_add_up_and_renamed_ones_do_not():
    red = daily("a.csv", [1], **{"Ad name": "Red"})
    assert spend(load(red, daily("b.csv", [1], 4, **{"Ad name": "Blue"}))) == 14
    assert spend(load(red, daily("b.csv", [1, 2], **{"Ad name": "Red v2"}))) == 20


def test_search_terms_never_replace_the_campaigns_own_figures():
    assert spend(load(daily("a.csv", [1]), daily("b.csv", [1, 2], 3, Keyword="boots"))) == 13


def test_days_stand_in_for_the_period_that_they_cover():
    data = load(whole("period.csv", 1, 3, 30), daily("a.csv", [1, 2]), daily("b.csv", [3]))
    assert (totals(data, "rows", "spend"), caveats(data)) == ((3, 30), "")


def test_a_period_is_not_dropped_for_a_few_of_its_days():
    data = load(whole("period.csv", 1, 20, 200), daily("days.csv", [19, 20, 21]))
    assert rows(data, "file, spend") == [("days.csv", 10), ("period.csv", 200)]
    assert "Export both by day" in caveats(data)


def test_a_longer_period_replaces_its_beginning():
    data = load(whole("a.csv", 1, 10, 100), whole("b.csv", 1, 20, 200))
    assert (spend(data), caveats(data)) == (200, "")


def test_periods_that_partly_overlap_are_neither_added_nor_prorated():
    data = load(whole("a.csv", 1, 20, 200), whole("b.csv", 11, 30, 200))
    assert spend(data) == 200
    assert data.undecided


def test_totals_without_dates_give_way_to_days_aloud():
    always = export("Campaign name,Amount spent (USD)\nBrand,900\nOld,50", "always.csv")
    data = load(always, daily("days.csv", [1]))
    assert spend(data) == 60
    assert "USD 10.00 against USD 900.00" in data.undecided[0].why


@pytest.mark.parametrize(
    "by_hand",
    [
        daily("a.csv", [1, 2], 7),
        daily("a.csv", [1, 2], 7, **{"Account name": "ACME"}),
        daily("acme/a.csv", [1, 2], 7),
        daily("facebook/a.csv", [1, 2]),
        daily("a.csv", [1, 2], **{"Account ID": "act_55"}),
        daily("a.csv", [1, 2], 7, **{"Account name": "Old name", "Campaign ID": "120000000001"}),
        whole("a.csv", 1, 3, 30),
        export("Date,Campaign,Spend\n2026-01-01,Brand,10", "sheet.csv"),
    ],
)
def test_a_synced_account_and_an_export_of_it_count_once(by_hand):
    assert (
        rows(load(synced(), by_hand), "id, account, spend")
        == [("cmp_120000000001", "Acme", 10)] * 5
    )


def test_an_export_finds_its_own_among_several_synced_accounts():
    data = load(synced(), synced("Other", "120000000002", 50), daily("a.csv", [1, 2], 50))
    assert (spend(data), caveats(data)) == (300, "")


def test_a_campaign_keeps_its_id_and_takes_its_newest_name_and_status():
    data = load(
        daily("a.csv", [1], campaigns=["Winter"], **{"Campaign ID": "104", "Status": "Active"}),
        daily("b.csv", [2], campaigns=["winter"]),
        daily("c.csv", [3], campaigns=["Sale"], **{"Campaign ID": "cmp_104", "Status": "Paused"}),
    )
    assert rows(data, "id, campaign, status") == [("cmp_104", "Sale", "paused")] * 3


def test_a_campaign_renamed_without_ids_is_known_by_its_figures():
    def named(name, days):
        return export("\n".join([DAILY, *(f"2026-01-0{d},{name},{d}.25" for d in days)]), name)

    before = named("Winter", [1, 2, 3, 4])
    [(id,)] = rows(load(before), "DISTINCT id")
    data = load(before, named("Sale", [2, 3, 4, 5]))
    assert rows(data, "id, campaign, spend") == [(id, "Sale", d + 0.25) for d in range(1, 6)]


def test_one_day_with_the_same_spend_impressions_and_clicks_shows_a_rename():
    header = "Day,Campaign,Spend,Impressions,Clicks\n"
    old = export(header + "2026-01-01,Winter,8,700,9\n2026-01-02,Winter,12.34,1207,31", "a.csv")
    new = export(header + "2026-01-02,Sale,12.34,1207,31\n2026-01-03,Sale,1,90,2", "b.csv")
    assert totals(load(old, new), "campaigns", "spend") == (1, 21.34)


@pytest.mark.parametrize(("restated", "expected"), [(41.1, 50.1), (70.1, 120.3)])
def test_among_the_same_campaigns_one_that_goes_as_another_comes_is_undecided(restated, expected):
    old = f"{DAILY}\n2026-01-01,Brand,4\n2026-01-01,Winter,41.2"
    new = f"{DAILY}\n2026-01-01,Brand,4\n2026-01-01,Sale,{restated}\n2026-01-02,Brand,5"
    data = load(export(old, "a.csv"), export(new, "b.csv"))
    assert spend(data) == expected
    assert "“Sale” in b.csv the same as “Winter” in a.csv" in data.undecided[0].why


def test_cost_beside_a_different_total_cost_is_not_guessed():
    sheet = export("Campaign,Clicks,Cost,Total cost\nBoots,100,0.5,50", "a.csv")
    named = export("spend: Total cost", "columns.yaml")

    assert (
        "“Cost” and “Total cost” hold different amounts"
        in Warehouse(None).update([sheet]).skipped[0].why
    )
    assert spend(load(sheet, named)) == 50


def test_campaigns_with_the_same_daily_budget_are_not_one():
    days = [1, 2, 3, 4]
    assert spend(load(daily("a.csv", days), daily("b.csv", days, campaigns=["Generic"]))) == 80


def test_a_derived_id_is_short_and_outlasts_new_files():
    names = ["Été [001] <2025 & a very long name indeed", "봄 세일", "Brand", "brand"]
    first = daily("a.csv", [1], campaigns=names)
    before = rows(load(first), "campaign, id")
    after = load(first, daily("other/b.csv", [2], 3, campaigns=names))
    assert all(re.fullmatch(r"cmp_[a-z0-9-]{4,25}", id) for _, id in before)
    assert set(before) < set(rows(after, "campaign, id"))
    assert totals(after, "campaigns") == (8,)


def test_ids_that_a_spreadsheet_rounded_are_not_used():
    text = "Campaign ID,Campaign,Spend\n{0},A,1\n{0},B,2"
    for rounded in ("1.2021E+17", "120210123456789000"):
        assert totals(load(text.format(rounded)), "campaigns") == (2,)


def test_campaigns_that_share_a_name_count_once_beside_a_file_without_ids():
    with_ids = export(f"{DAILY},Campaign ID\n2026-01-01,Brand,10,1\n2026-01-01,Brand,10,2", "a.csv")
    assert spend(load(with_ids, daily("b.csv", [1, 1]))) == 20


@settings(max_examples=20)
@given(
    st.lists(
        st.tuples(
            st.sets(st.integers(1, 9), min_size=1), st.sets(st.sampled_from("ABC"), min_size=1)
        ),
        min_size=1,
        max_size=4,
    )
)
def test_any_slices_of_one_account_add_up_to_their_union(slices):
    files = [daily(f"{n}.csv", days, campaigns=names) for n, (days, names) in enumerate(slices)]
    union = {(day, name) for days, names in slices for day in days for name in names}
    assert rows(load(*files), "day(first_day), campaign") == sorted(union)
