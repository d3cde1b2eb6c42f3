import pytest

from agent.checks import check
from agent.sources import Evidence, Source
from tests.checks.shop import ROWS, assert_flags, report


def each(*answers):
    return pytest.mark.parametrize("answer", answers)


@pytest.mark.parametrize("spend", [
    "$12,431.50", "$12,432", "$12.4k", "12.4K USD",
    "USD 12,431.50", "US$12,431.5", "12.431,50 $", "12 431,50 $",
    "12'431.50", "about $12,000", "$12,400", "over $12k",
    "12.4 thousand dollars", "«$12,431.60»", "«$12.5k»", "«$13,000»",
    "«€12,431.50»", "«12,431.50 CAD»", "«$12.4M»", "«12,431.5%»",
    "over «$13k»",
])  # fmt: skip
def test_an_amount_is_compared_by_value_at_its_written_precision(spend):
    assert_flags(f"Trail Runners spent {spend} [cmp_104].")


@each(
    "Trail Runners had a ROAS of «3.1x» [qry_1].",
    "Rain Shells had a ROAS of 3.1 [qry_1].",
    "[001] Rain Shells || Prospecting 25-44 got 5,033 clicks [cmp_7].",
    "The Summer Sale campaign spent «$9,120» [qry_1].",
    "ROAS was 4.8x for Trail Runners and «6.4x» for Rain Shells [qry_1].",
    "Trail Runners and Rain Shells returned «3.1x» and «4.8x», respectively [qry_1].",
    "Revenue was $60,044 at Trail Runners, against $28,272 at Rain Shells [qry_1].",
    "Trail Runners beat Rain Shells, 4.8x to 3.1x [qry_1].",
    "Trail Runners (4.8x) is ahead of Rain Shells (3.1x) on spend of $12,431.50 [qry_1].",
    "Trail Runners did well [cmp_104]. It spent «$9,120» [qry_1].",
    "Trail Runners returned 4.8x [qry_1]. The runner-up returned 3.1x [qry_1].",
    "Trail Runners returned 4.8x against an account average of 4.2x [qry_1].",
    "Trail Runners returned 4.8x, but the worst returned 3.1x [qry_1].",
    "Trail Runners spent «$22,786» [qry_1].",
    "Total spend was «$12,431.50» [qry_1].",
    "Trail Runners took $12,431.50 of the $22,786.06 total [qry_1].",
    "Trail Runners took $12,431.50 of our $22,786.06 [qry_1].",
    "On Meta, Trail Runners returned 4.8x; on Google, Rain Shells returned 3.1x [qry_1].",
    "Move budget from Rain Shells (3.1x) to Trail Runners (4.8x) [qry_1].",
    "Rain Shells spent less than Trail Runners ($9,120 vs $12,432) [qry_1].",
    "**Trail Runners**\n- Spend: «$9,120»\n- ROAS: 4.83x\n\n[qry_1]",
    "Trail Runners leads [qry_1]:\n- TR: 4.8x\n- RS: 3.1x",
    "Campaign 104 spent $12,431.50 and cmp_7 spent $9,120 [qry_1].",
)
def test_a_figure_must_be_of_the_campaign_that_it_is_attached_to(answer):
    assert_flags(answer)


@each(
    "Trail Runners had revenue of «$12,431.50» [cmp_104].",
    "Trail Runners spent «$60,044» [cmp_104].",
    "Trail Runners got «412» clicks and 412 conversions [cmp_104].",
    "Trail Runners turned $12.4k of spend into $60.0k [cmp_104].",
    "Trail Runners spent $12.4k to earn $60.0k, at $30.17 per purchase [cmp_104].",
    "Trail Runners returned $4.83 for every $1 spent, a ROAS of 483% [cmp_104].",
    "Every $1 spent on Trail Runners returned $4.83 [cmp_104].",
    "Trail Runners converted 5.0% of clicks [cmp_104].",
    "Trail Runners was clicked 8,210 times [cmp_104].",
    "Trail Runners made 412 sales, worth $60,044 [cmp_104].",
    "Trail Runners had a CTR of 2.1% and a conversion rate of «2.1%» [cmp_104].",
    "Trail Runners: spend $12,432 revenue $60,044 ROAS 4.8 [cmp_104]",
    "Trail Runners tuvo ingresos de «12.431,50 $» [cmp_104].",
    "Der Umsatz von Trail Runners betrug «12.431,50 $» [cmp_104].",
    "Le chiffre d’affaires de Trail Runners est de 60 044 $ [cmp_104].",
    "Trail Runnersの費用は12,431.50ドル、ROASは«9.9»でした[cmp_104]。",
    "| Campaign | Spend | Revenue |\n|---|---|---|\n"
    "| [001] Rain Shells || Prospecting 25-44 | $9,120 | «$9,120» |\n\n[qry_1]",
    "| Campaign | Spend ($) | CTR (%) |\n|---|---|---|\n"
    "| Trail Runners | 12,432 | 2.13 |\n\n[qry_1]",
    "| Rank | Campaign | ROAS |\n|---|---|---|\n| 1 | Summer Sale | 6.4 |\n"
    "| 2 | Trail Runners | «3.1» |\n\n[qry_1]",
)
def test_a_figure_must_be_of_the_metric_that_it_is_attached_to(answer):
    assert_flags(answer)


@each(
    "Trail Runners spent «$10,001» in June [cmp_104].",
    "In May, Trail Runners spent $10,001 [cmp_104].",
    "In June, Trail Runners spent $12,432, against $10,001 the month before [cmp_104].",
    "Rain Shells spent «$9,120» in April [cmp_7].",
    "Trail Runners, launched in April, spent $12,432 [cmp_104].",
    "Trail Runners' ROAS is «5.11x» [cmp_104].",
    "Over June 1–30, 2026 (30 days), Trail Runners spent $12,432 [cmp_104].",
    "From 1 June to 30 June, Trail Runners spent $12,432 [cmp_104].",
    "From May 1 to May 31, Trail Runners spent $10,001 [cmp_104].",
    "Trail Runners spent $12,432, vs $10,001 in May [cmp_104]. Its ROAS was «5.11x» [cmp_104].",
    "Trail Runners: ROAS 4.83x (was 5.11x) [cmp_104].",
    "The data ends on «June 28» [qry_1].",
)
def test_a_figure_must_be_of_the_period_that_it_is_attached_to(answer):
    assert_flags(answer)


@each(
    "Trail Runners' spend is up 24% [cmp_104].",
    "Trail Runners' spend is down «24%» [cmp_104].",
    "Trail Runners saw a «5.5%» increase in ROAS [cmp_104].",
    "Trail Runners: ROAS 4.83x (−5.5%), spend $12,432 («-24.3%») [cmp_104].",
    "Trail Runners' ROAS fell from 5.1x to 4.8x [cmp_104].",
    "Trail Runners' ROAS rose from «4.8x» to «5.1x» [cmp_104].",
    "Trail Runners' ROAS was 4.8x, up from «5.1x» [cmp_104].",
    "Trail Runners' ROAS «rose» in June [cmp_104].",
)
def test_up_for_down_is_an_error(answer):
    assert_flags(answer)


@each(
    "Trail Runners has the «highest» ROAS [qry_1].",
    "Trail Runners has the highest ROAS of the active campaigns [qry_1].",
    "Trail Runners has the highest ROAS of those that spent over $5,000 [qry_1].",
    "Trail Runners has the second highest ROAS [qry_1].",
    "Summer Sale has the best CPA, and Trail Runners spent the most [qry_1].",
    "Rain Shells has the «lowest» CPA [qry_1].",
    "Rain Shells is the «top» performer by revenue [qry_1].",
    "Trail Runners has the «highest» ROAS [cmp_104].",
    "Rain Shells is behind [cmp_7]. Trail Runners has the highest ROAS [cmp_104].",
    "Rain Shells is fine. Of the two, Trail Runners has the highest ROAS [qry_1].",
    "The «top spender» was Rain Shells [qry_1].",
    "Rain Shells is the «winner», at 3.1x [qry_1].",
    "Our biggest campaign, Trail Runners, returned 4.8x [qry_1].",
    "The biggest risk is Rain Shells, at 3.1x [qry_1].",
)
def test_a_ranking_is_tested_against_the_whole_matching_set(answer):
    assert_flags(answer)


@each(
    "Rain Shells has a «higher» ROAS than Trail Runners [qry_1].",
    "Rain Shells has a worse CPA than Trail Runners [qry_1].",
    "Rain Shells «beat» Trail Runners on CPA [qry_1].",
    "Rain Shells needs a higher ROAS than Trail Runners [qry_1].",
    "Trail Runners' ROAS «improved» [cmp_104].",
    "Trail Runners saw a «rise» in ROAS [cmp_104].",
    "Trail Runners spent «less» in June than in May [cmp_104].",
    "Trail Runners is up on May: spend was $12,432 [cmp_104].",
    "An increase in ROAS is unlikely [cmp_104].",
    "Trail Runners: ROAS 4.83x («▲») [cmp_104]",
    "| Campaign | ROAS | Action |\n|---|---|---|\n| Trail Runners [cmp_104] | 4.83x | Increase |",
)
def test_a_comparison_with_no_figure_of_its_own_must_hold(answer):
    assert_flags(answer)


@each(
    "Trail Runners wydała «$60,044» i przyniosła «$60,044» [cmp_104].",
    "Trail Runners spent $12,432, and that $12,432 went far [cmp_104].",
    "Trail Runners needs $30.17 per order and Rain Shells needs «$9,120» [qry_1].",
    "Trail Runners spent $12,432 and Rain Shells pocketed $28,272 [qry_1].",
    "Trail Runners' revenue: $60,044 (May: «$10,001») [cmp_104]",
    "Good news: «3.1x» ROAS, 8,210 clicks and $12,432 spent [qry_1].",
    "Rain Shells returned 3.1x against 4.2x [qry_1].",
    "Spend fell to $22,786, with Rain Shells at $9,120 [qry_1].",
)
def test_the_figures_of_a_sentence_must_make_sense_together(answer):
    assert_flags(answer)


@each(
    "| Campaign | Spend ($k) |\n|---|---|\n| Trail Runners [qry_1] | 12.4 |",
    "| Campaign | Spend (€) |\n|---|---|\n| Trail Runners [qry_1] | «12,432» |",
    "| Campaign | ROAS | Δ |\n|---|---|---|\n| Trail Runners [qry_1] | 4.83x | «+24.3%» |",
)
def test_a_column_heading_gives_its_cells_a_scale_a_currency_and_a_metric(answer):
    assert_flags(answer)


def test_it_is_the_campaign_that_was_asked_about():
    assert_flags("It returned «3.1x» [qry_1].", question="How is Trail Runners doing?")


def test_a_campaigns_periods_may_be_in_separate_sources():
    may, june = (
        Source(id=id, rows=({"campaign": "Socks", "cpa": cpa, "start": day, "end": day},))
        for id, cpa, day in (("qry_2", 41.5, "2026-05-01"), ("qry_3", 33.5, "2026-06-01"))
    )
    assert_flags("Socks' CPA rose from «$33.50» to «$41.50» [qry_2, qry_3].", may, june)


def test_a_word_before_a_dollar_sign_is_not_its_country():
    row = {"campaign": "Socks", "currency": "CAD", "spend": 811.5}
    assert_flags("Socks cost us $811.50, not «US$811.50» [qry_2].", Source(id="qry_2", rows=(row,)))


def test_part_of_a_set_refutes_no_ranking():
    evidence = Evidence([Source(id="qry_1", rows=ROWS, complete=False)])
    assert not check("Trail Runners has the highest ROAS [qry_1].", evidence).problems


@each(
    "All 3 campaigns spent money, and 2 are active [qry_1].",
    "All «8» campaigns spent money [qry_1].",
    "Today is July 8, 2026, and the data covers the last 30 days.",
    "14 rows were set aside [qry_1].",
    "Two campaigns have a ROAS above 4x [qry_1].",
    "| # | Campaign |\n|---|---|\n| 1 | Summer Sale |\n| 2 | Trail Runners |\n\n[qry_1]",
    "A 10% budget increase would be a safe test, since a ROAS below 1x loses money.",
    "The sources do not say what we spent in 2024.",
    "Try 10% more budget for 2 weeks.",
    "I'd raise the budget of Trail Runners by 15–20% [cmp_104].",
    "Consider scaling Trail Runners, since its ROAS is «9.9x» [cmp_104].",
    "Consider pausing Rain Shells («1.2x» ROAS) [cmp_7].",
    "Pause Rain Shells if its CPA is above $55 for 3 days.",
    "Here are 3 options for Q4 in GA4:\n1. Option 1\n2) Step 2",
)
def test_counts_dates_and_advice_are_no_errors(answer):
    assert_flags(answer)


def test_the_askers_figure_may_be_repeated_but_is_not_traced():
    checked = report("Your $30,000 budget is not in the data.", question="Is 30k enough?")
    assert not checked.problems and not checked.traced


def test_the_askers_figure_is_not_affirmed_against_the_rows():
    assert_flags("Yes, Trail Runners' ROAS is «9.9» [cmp_104].", question="Is its ROAS 9.9?")
    assert_flags("No, its ROAS is not 9.9 [cmp_104].", question="Is its ROAS 9.9?")


def test_a_reason_names_what_the_figure_is_and_what_is_right():
    [problem] = report("Rain Shells has a ROAS of 4.8x [qry_1].").problems
    assert "ROAS of Trail Runners" in problem.why and "3.10x" in problem.why


def test_a_traced_figure_says_what_it_measures():
    [traced] = report("Trail Runners returned 4.8x [cmp_104].").traced
    assert (traced.source_id, traced.subject, traced.cited) == (
        "cmp_104",
        "ROAS of Trail Runners",
        True,
    )


def test_a_key_with_no_words_of_its_own_goes_by_its_name():
    row = {"projected_spend": 19257.45, "days_left": 14, "video_views": 7731, "budget": 30000}
    answer = "Spend is heading for $19,257 of $30,000, with 14 days left and 7,731 views [qry_2]."
    assert_flags(answer, Source(id="qry_2", rows=(row,)))


PACING = {
    "total": True, "currency": "USD", "spend": 10270.64, "budget": 30000, "budget_left": 19729.36,
    "daily_spend": 641.92, "projected_spend": 19257.45, "projected_under_budget": 10742.55,
    "daily_budget_left": 1409.24, "budget_used": 0.342355,
}  # fmt: skip


@each(
    "We have spent $10,271 so far",
    "We have spent «$19,257» so far",
    "Spend is «$641.92»",
    "Projected spend is $19,257",
    "Projected spend is «$10,271»",
    "Daily spend is «$10,271»",
    "The budget is «$19,729»",
    "The remaining budget is $19,729",
    "The remaining budget is «$30,000»",
    "Spend will be $19,257",
    "At this pace, we spend $19,257",
    "We are spending $641.92 a day",
    "We can spend $1,409 a day",
    "We are projected to end $10,743 under budget",
    "We are projected to spend $19,257 of the $30,000 budget",
    "Projected spend is $19,257, against a budget of $30,000",
    "Projected spend is under the $30,000 budget",
    "We have $19,729 left of the $30,000 budget",
    "We have $19,729 of budget left",
    "We have used 34% of the budget",
    "$10,271 of the $30,000 budget is spent",
    "We are on track, with $10,271 spent",
    "By month end:\n- Spend: $19,257",
    "Projection:\n- Spend: $19,257",
    "| | Actual | Projected |\n|---|---|---|\n| Spend | $10,271 | $19,257 |\n\n",
)
def test_a_pacing_figure_is_not_another_of_the_same_metric(answer):
    assert_flags(f"{answer} [qry_2]", Source(id="qry_2", rows=(PACING,)))


@each(
    "CPA is $33.40",
    "CPA is «$2.15»",
    "CPM added $2.15 to CPA",
    "CTR added «$2.15» to CPA",
    "Higher CPM added $2.15 to CPA, and a lower CTR $1.35",
    "CPA rose $3.50, and $2.15 of that is from CPM",
    "Dearer traffic added $2.15 to CPA",
    "| Driver | CPA |\n|---|---|\n| CPM | $2.15 |\n| CTR | «$2.15» |\n\n",
)
def test_a_part_of_a_change_is_of_its_own_driver(answer):
    row = {"total": True, "cpa": 33.4, "cpa_delta": 3.5, "cpa_from_cpm": 2.15, "cpa_from_ctr": 1.35}
    assert_flags(f"{answer} [qry_2]", Source(id="qry_2", rows=(row,)))


@pytest.mark.parametrize(("heading", "figure"), [
    ("Conv. value / cost", "4.83"), ("Revenue / spend", "4.83x"), ("Cost / conv.", "$30.17"),
    ("Spend per conversion", "$30.17"), ("Conv. value / cost", "«3.1»"),
    ("Valor de conversión de compras", "$60,044"), ("Conv.-Wert", "«$12,432»"),
    ("7 Day Total Sales", "$60,044"), ("14 Day Total Orders (#)", "412"),
])  # fmt: skip
def test_a_column_may_have_the_platforms_own_name(heading, figure):
    assert_flags(f"| Campaign | {heading} |\n|---|---|\n| Trail Runners [qry_1] | {figure} |")


@each(
    "Trail Runners' spend is up 24% at $12,432 [cmp_104].",
    "Trail Runners' spend is up 24% at «$60,044» [cmp_104].",
    "Trail Runners' spend is up 24% at $30.17 a head [cmp_104].",
    "A 24% rise in spend took Trail Runners to «$60,044» [cmp_104].",
    "Trail Runners spent $12,432, and Rain Shells «$28,272» [qry_1].",
    "Trail Runners and Rain Shells had CPAs of $30.17 and «$9,120» [qry_1].",
    "Trail Runners has a CPA of $30.17, and $12,432 went to Meta [qry_1].",
    "Trail Runners made «$10,001» in May [cmp_104].",
    "Trail Runners spent $12,432 [qry_1]. By contrast, Rain Shells was at «$28,272» [qry_1].",
)
def test_a_figure_with_no_metric_beside_it_has_the_one_that_the_words_lead_to(answer):
    assert_flags(answer)
