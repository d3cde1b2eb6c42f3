from datetime import date

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from agent.evals import Case, read_cases
from agent.files import UnreadableFile
from agent.sample import write_sample

CLEAN = "- question: Café returns?\n  must_cite: doc_returns\n  must_include: 60 days\n"
CASE = Case(question="Café returns?", must_cite="doc_returns", must_include=["60 days"])


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace(" ", "\xa0").replace("é", "e\u0301"),
        f"# Ours\n---\ncases:\n{CLEAN}-\n---\n",
        CLEAN.replace("- ", "  "),
        CLEAN.replace("must_cite", "Must cite").replace("must_include", "must-include"),
        CLEAN.replace("doc_returns", "'[doc_returns]'").replace("60 days", "[60 days]  # policy"),
        CLEAN + "  must_not_include:\n  unanswerable: no\n",
    ],
)
def test_a_file_reads_the_same_however_it_is_written(content):
    assert read_cases(content) == [CASE]


def test_facts_stay_as_they_were_written():
    [case] = read_cases("- question: Q\n  must_include: [2.50, no, 060, 12:30, '1,200', 0]")
    assert case.must_include == ("2.50", "no", "060", "12:30", "1,200", "0")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "  question: Another\n", "Line 4 .* question comes twice"),
        (CLEAN.replace("must_include", "must_inclde"), "Line 3 .* Use must_include"),
        (CLEAN.replace("60 days", "[12,431.50]"), "Line 3 .* splits 12,431.50"),
        (CLEAN.replace("doc_returns", "returns.md"), "Line 2 .* not a source's id"),
        ("- question: Which is our #1 campaign?", "Line 1 .* drops everything from the #"),
        ("- question: Check this: Buy now", "Line 1 .* quotes around"),
        ("- question: Q\n\tmust_cite: qry", "Line 2 .* Indent with spaces"),
        ("- question: Q\n  must_include:\n    - ROAS: 4", "Line 3 .* in quotes"),
        ("- question: Q\n  unanswerable: maybe", "unanswerable is wrong"),
        ("- must_cite: qry", "question is wrong"),
        ("- What is our return window?", "starts with “- question:”"),
        (CLEAN.encode("cp1252"), "UTF-8"),
        ("[" * 5000, "not YAML"),
    ],
    ids=range(13),
)
def test_a_mistake_is_named_with_its_line(content, message):
    with pytest.raises(UnreadableFile, match=message):
        read_cases(content)


def test_an_empty_file_has_no_cases_and_a_missing_one_is_an_error(tmp_path):
    assert read_cases("# None yet\n") == []
    with pytest.raises(UnreadableFile, match="could not be opened"):
        read_cases(tmp_path / "evals.yaml")


def test_an_id_outlasts_edits_to_the_expectations_and_is_never_shared():
    edited, again = read_cases(CLEAN.replace("60", "90").replace("Café ", "café  ") + CLEAN)
    assert (edited.id, again.id) == (CASE.id, f"{CASE.id}-2")


def test_the_samples_cases_name_its_documents_and_keep_their_ids(tmp_path):
    def cases_on(today):
        write_sample(tmp_path, today)
        return read_cases(tmp_path / "evals.yaml")

    cases = cases_on(date(2027, 3, 10))
    assert len(cases) >= 30
    assert [case.must_cite for case in cases[:3]] == [
        ("doc_returns",),
        ("doc_voice",),
        ("cmp_104",),
    ]
    assert [case.id for case in cases_on(date(2027, 9, 1))] == [case.id for case in cases]
    for case in cases:
        for name in (id[4:] for id in case.must_cite if id.startswith("doc_")):
            article = (tmp_path / f"docs/{name}.md").read_text()
            assert all(fact in article for fact in case.must_include)


TEXT = st.text(min_size=1).map(str.strip).filter(bool)


@given(TEXT, st.lists(TEXT, max_size=3))
def test_what_a_yaml_writer_saves_reads_back(question, facts):
    [case] = read_cases(yaml.safe_dump([{"question": question, "must_include": facts}]))
    assert (case.question, list(case.must_include)) == (question, facts)


@given(st.lists(st.sampled_from([*"-:[]{},'#\n *&!?", "question", "must_cite", "a", "1"])))
def test_any_text_gives_cases_or_a_message(pieces):
    try:
        assert all(case.question for case in read_cases("".join(pieces)))
    except UnreadableFile as error:
        assert "eval cases" in str(error)
