import itertools

import pytest

from indices.errors import InputError
from indices.time.value import Precision, Time
from retriever.execution import memo, scope
from retriever.graph import TimeLimitError
from retriever.local import LocalGraph
from retriever.plan.parser import parse
from retriever.result import Evidence

FAIR = '(facts _ "visits" "Fair")'
AFTER_ADA = f'(subjects (first (after {FAIR} (when (facts "Ada" "visits" "Fair")))))'


def cited(evidence):
    return [f"{fact.subject} {fact.relation} {fact.object} {fact.start}" for fact in evidence]


def test_a_result_cites_its_own_facts_and_then_the_anchor(run):
    result = run(AFTER_ADA)
    assert (result.answers, result.dates) == (["Cy", "Di"], ["2010-05-20", "2010-05-20"])
    assert result.evidence[0] == Evidence("Cy", "visits", "Fair", "2010-05-20", "2010-05-20", "facts.csv:13")
    assert cited(result.evidence[1:]) == ["Di visits Fair 2010-05-20", "Ada visits Fair 2010-05-01"]
    assert result.notes == ["of 2 occurrences, the earliest (2010-05-01) was used"]
    assert result.reading == "the first to visit Fair after Ada did (2010-05-01)"


@pytest.mark.parametrize(
    ("plan", "expected"),
    [
        (
            f'(and (objects (facts (subjects {FAIR}) "born in" _)) "Tarn")',
            ["Bo born in Tarn None", "Bo visits Fair 2010-05-01"],
        ),
        (
            f"(keys (top (group {FAIR} subject count)))",
            ["Ada visits Fair 2010-05-01", "Ada visits Fair 2010-06-02"],
        ),
        (
            '(during (facts "Cy" "leads" _) (when (facts "Ada" "visits" _)))',
            ["Cy leads Mill 2007", "Ada visits Fair 2010-05-01"],
        ),
        (
            '(of-type "Maker" (subjects (facts _ "born in" _)))',
            ["Ada born in Vale None", "Ada type Miller None", "Miller subclass of Maker None"],
        ),
        (f'(count (after {FAIR} (when (facts "Eli" "visits" _))))', ["Eli visits Fair 2014-05-01"]),
        (f'(subjects (after {FAIR} (when (facts "Eli" "visits" _))))', []),
    ],
)
def test_evidence_is_only_what_the_answers_rest_on(run, plan, expected):
    assert cited(run(plan).evidence) == expected


@pytest.mark.parametrize(
    ("plan", "note"),
    [
        ('(subjects (during (facts _ "leads" "Mill") (now)))', 'no end recorded for "Di leads Mill"'),
        ('(duration (facts "Bo" "leads" _))', "2 stints were summed, with any overlap counted once"),
        ('(group (during (facts _ "output" _) (range "2017" _)) year sum)', "there is no sum for 2017, 2018"),
        ('(shortest (facts _ "leads" "Mill"))', "stints were compared one by one, not summed"),
        ('(where (facts _ "founded" _) > 1900)', "left out 2 facts whose value is not a number"),
    ],
)
def test_notes(run, plan, note):
    assert run(plan).notes == [note]


def test_an_answer_with_an_end_has_no_note_about_the_open_end_of_its_anchor(run):
    result = run('(subjects (last (before (facts _ "leads" "Mill") (start (facts "Di" "leads" _)))))')
    assert (result.answers, result.notes, result.evidence[-1].ongoing) == (["Bo"], [], True)


@pytest.mark.parametrize(
    ("plan", "count"),
    [
        ('(subjects (during (facts _ "leads" "Forge") "1990"))', "1 fact"),
        ('(group (facts _ "leads" "Forge") year count)', "2 facts"),
        ('(longest (facts _ "leads" _))', "3 facts"),
    ],
)
def test_an_answer_says_how_many_facts_lacked_the_time_it_needs(run, plan, count):
    assert run(plan).notes[-1] == f"left out {count} for want of a date"


def test_a_table_has_its_keys_as_answers(run):
    result = run(f"(group {FAIR} year subjects)")
    assert result.answers == ["2010", "2011", "2012", "2013", "2014"]
    assert result.table.columns == ["year", "subjects"]
    assert result.table.rows == [["2010", 4], ["2011", 0], ["2012", 0], ["2013", 0], ["2014", 1]]


@pytest.mark.parametrize(
    ("plan", "expected"),
    [
        (f'(subjects (during {FAIR} "2013"))', ["Eli visits Fair 2014-05-01", "Ada visits Fair 2010-06-02"]),
        (f'(exists (before {FAIR} "2001"))', ["Ada visits Fair 2010-05-01", "Bo visits Fair 2010-05-01"]),
        (
            f'(first (after {FAIR} (when (facts "Eli" "visits" "Fair"))))',
            ["Ada visits Fair 2010-06-02", "Cy visits Fair 2010-05-20"],
        ),
        ('(when (facts "Bo" "leads" "Forge"))', ["Bo leads Mill 2010-06-01", "Bo leads Mill 2005-03-04"]),
        (
            '(during (facts "Bo" "leads" "Forge") "2004")',
            ["Bo leads Mill 2005-03-04", "Bo leads Mill 2010-06-01"],
        ),
        ('(when (facts "Gus" "leads" _))', ["Gus leads Forge None"]),
        ('(facts "Gus" "visits" _)', []),
        (FAIR, []),
    ],
)
def test_nearby(session, plan, expected):
    assert cited(session.nearby(parse(plan), limit=2)) == expected


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ('(facts "Forj" _ _)', 'named "Forj". The nearest: "Forge"'),
        ('(facts _ "vists" _)', 'no relation "vists". The nearest: "visits"'),
        ('(before (facts "Gus" "visits" _) (when (facts _ "vists" _)))', "no relation"),
        ('(shift "2001" 1e15 century)', "cannot be shifted by more than"),
    ],
)
def test_a_plan_that_cannot_run_says_why(run, plan, message):
    with pytest.raises(InputError, match=message):
        run(plan)


def test_homonyms_are_told_apart_by_id(make_index):
    rows = [("p1", "keeps", "Inn", "2001"), ("p2", "keeps", "Inn", "2002")]
    graph = LocalGraph(make_index(rows, labels=[("id", "name"), ("p1", "Jo Reed"), ("p2", "Jo Reed")]))
    session = graph.session(Time.of(2024))
    with pytest.raises(InputError, match=r'named "Jo Reed".*their ids: "p1", "p2"'):
        session.size(parse('(facts "Jo Reed" _ _)'))
    result = session.run(parse('(subjects (facts "p2" "keeps" "Inn"))'))
    assert (result.answers, result.answer_ids) == (["Jo Reed"], ["p2"])
    assert "Jo Reed" in result.reading


def test_repeats_of_a_linked_fact_pair_off(make_index):
    text = "subject,relation,object,date,round\nAda,drew,Bo,2001,1\nAda,drew,Bo,2001,2\nBo,drew,Ada,2001,1\n"
    session = LocalGraph(make_index(text)).session(Time.of(2024))
    for ends in ('"Ada" "drew" _', '"Bo" "drew" _', '_ "drew" _'):
        assert session.size(parse(f"(linked {ends})")) == 2


def test_a_cut_list_of_evidence_keeps_its_anchor_and_its_count(make_index):
    days = [str(Time.of(2000, 1, 1).shift(day, Precision.DAY)) for day in range(3000)]
    rows = [
        ("Ada", "opens", "Inn", days[0]),
        *((f"Guest {i % 7}", "visits", "Inn", day) for i, day in enumerate(days)),
    ]
    session = LocalGraph(make_index(rows)).session(Time.of(2024))
    result = session.run(parse('(count (after (facts _ "visits" _) (when (facts "Ada" _ _))))'))
    assert (result.answers, result.evidence_total, len(result.evidence)) == (["2999"], 3000, 50)
    assert result.evidence[-1].subject == "Ada"


def test_the_time_limit_stops_a_plan_midway_and_the_session_goes_on(town, monkeypatch):
    clock = itertools.count()
    monkeypatch.setattr(scope, "monotonic", lambda: next(clock))
    session = town.session(Time.of(2024), time_limit=20)
    years = " ".join(f'(during {FAIR} "{year}")' for year in range(1000, 2000))
    with pytest.raises(TimeLimitError, match="time limit of 20 s"):
        session.size(parse(f"(or {years})"))
    assert next(clock) == 21
    assert session.answers(parse(AFTER_ADA)) == ["Cy", "Di"]


def test_an_equal_plan_is_not_run_again(town, monkeypatch):
    session = town.session(Time.of(2024))
    session.size(parse(AFTER_ADA))
    monkeypatch.setattr(town.index.facts, "match", None)
    assert session.size(parse(AFTER_ADA)) == 2


def test_forgetting_changes_no_result(town, run, monkeypatch):
    expected = run(AFTER_ADA)
    monkeypatch.setattr(memo, "_ROWS_KEPT", 0)
    assert town.session(Time.of(2024, 2, 1)).run(parse(AFTER_ADA)) == expected
