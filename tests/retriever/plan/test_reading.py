import pytest

from indices.time.value import Time
from retriever.local import LocalGraph
from retriever.plan.parser import parse
from retriever.plan.reading import to_english


@pytest.mark.parametrize(
    ("relation", "statement", "first"),
    [
        ("wasRaisedIn", "Ada was raised in Bo", "be raised in Bo"),
        ("REPORTS_TO", "Ada reported to Bo", "report to Bo"),
        ("<http://example.org/paintsFor>", "Ada painted for Bo", "paint for Bo"),
        ("Send_a_letter", "Ada sent a letter to Bo", "send a letter to Bo"),
        ("Buy, sell or lend", "Ada bought, sold or lent Bo", "buy, sell or lend Bo"),
        ("lost a bet against", "Ada lost a bet against Bo", "lose a bet against Bo"),
        ("Promise to send help", "Ada promised to send help to Bo", "promise to send help to Bo"),
        ("leads", "Ada led Bo", "lead Bo"),
        ("tutored", "Ada tutored Bo", "have tutored Bo"),
        ("mentored", "Ada mentored Bo", "mentor Bo"),
        ("coaches", "Ada coached Bo", "coach Bo"),
        ("coach", "Bo was the coach of Ada", "have Bo as coach"),
        ("cause", "Bo was the cause of Ada", "have Bo as cause"),
        ("holds_post", "Ada held the post of Bo", "hold the post of Bo"),
        ("medal received", "Ada received the medal Bo", "receive the medal Bo"),
        ("servesOnPanel", "Ada served on the panel Bo", "serve on the panel Bo"),
        ("memberOfGuild", "Ada was a member of the guild Bo", "be a member of the guild Bo"),
        ("kept at", "Ada was kept at Bo", "be kept at Bo"),
        ("sparred against", "Ada sparred against Bo", "have sparred against Bo"),
        ("lost to", "Ada lost to Bo", "lose to Bo"),
        ("Blame for delays", "Ada blamed Bo for delays", "blame Bo for delays"),
        ("Openly praise", "Ada openly praised Bo", "openly praise Bo"),
        ("co-wrote with", "Ada co-wrote with Bo", "co-write with Bo"),
        (
            "Voice concern or alarm about",
            "Ada voiced concern or alarm about Bo",
            "voice concern or alarm about Bo",
        ),
        ("width_cm", "Bo was the width in cm of Ada", "have Bo as width in cm"),
        ("engaged_to", "Ada was engaged to Bo", "be engaged to Bo"),
        ("painted by", "Ada was painted by Bo", "be painted by Bo"),
        ("patron of", "Ada was patron of Bo", "be patron of Bo"),
        ("hasTutor", "Bo was the tutor of Ada", "have Bo as tutor"),
        ("hasSoldPainting", "Ada sold the painting Bo", "sell the painting Bo"),
        ("place of work", "Bo was the place of work of Ada", "have Bo as place of work"),
        ("start date", "Bo was the start date of Ada", "have Bo as start date"),
        ("스승", "Bo was the 스승 of Ada", "have Bo as 스승"),
    ],
)
def test_any_style_of_relation_name_reads_as_english(relation, statement, first):
    assert to_english(parse(f'(exists (facts "Ada" "{relation}" "Bo"))')) == f"whether {statement}"
    assert to_english(parse(f'(subjects (first (facts _ "{relation}" "Bo")))')) == f"the first to {first}"


LEADS = '(facts _ "leads" "Mill")'
ADA = '(facts "Ada" "leads" "Mill")'


@pytest.mark.parametrize(
    ("plan", "reading"),
    [
        (f'(subjects (during {LEADS} (range "2001" _)))', "those that led Mill from 2001 onwards"),
        (
            f"(subjects (last (before {LEADS} (start {ADA}))))",
            "the last to lead Mill before Ada began to lead Mill",
        ),
        (
            f"(subjects (during {LEADS} (coarse year (when {ADA}))))",
            "those that led Mill in the same year that Ada did",
        ),
        ('(objects (nth (facts "Ada" "tutor" _) -2))', "the second to last tutor of Ada"),
        (f'(objects (facts (subjects {LEADS}) "tutor" _))', "the tutor of anyone who led Mill"),
        ('(subjects (where (facts _ "height" _) >= 2))', "those that had a height of at least 2"),
        (f"(keys (top (group {LEADS} subject count)))", "those that led Mill most often"),
        (
            f'(count (starts-in {ADA} "2001-02-03"))',
            "the number of times when Ada led Mill starting on 2001-02-03",
        ),
        (f'(during (first {LEADS}) "2001")', "the first time that anyone led Mill, but only in 2001"),
        ('(subjects (facts _ "patron of" "Mill"))', "those that were patron of Mill"),
        ('(subjects (facts _ "member of" "Mill"))', "those that were members of Mill"),
        ('(subjects (facts (or "Ada" "Bo") "born in" _))', "those among (Ada or Bo) that were born"),
        (
            '(exists (facts (named "Ada") "born in" "Vale"))',
            'whether (anything with "Ada" in the name) was born in Vale',
        ),
        (
            f'(exists (facts (subjects (first {LEADS} 2)) "born in" "Vale"))',
            "whether (any of the first 2 to lead Mill) was born in Vale",
        ),
        ('(objects (facts "Ada" "wonTrophy" _))', "the trophies that Ada won"),
        ('(count (facts "Ada" "wonTrophy" _))', "the number of times when Ada won any trophy"),
        ('(exists (facts "Ada" "wonTrophy" "Mill Trophy"))', "whether Ada won Mill Trophy"),
        ('(subjects (where (facts _ "sold for" _) > 5))', "those that were sold for a value of more than 5"),
        ('(objects (highest (facts "Mill" "sold for" _)))', "the highest value that Mill was sold for"),
        (
            f'(subjects (before (during {LEADS} "198X") "1985"))',
            "those that led Mill in the 1980s and before 1985",
        ),
        (f"(coarse year (end {ADA}))", "the year in which Ada ceased to lead Mill"),
        (
            f'(subjects (after {LEADS} (start (during {ADA} "2001"))))',
            "those that led Mill after the start of the time when Ada led Mill in 2001",
        ),
        (
            f'(objects (during (facts (subjects {LEADS}) "tutor" _) "2001"))',
            "the tutor of (anyone who led Mill) in 2001",
        ),
        (
            f"(not (or (exists {ADA}) (exists {LEADS})))",
            "whether it is untrue that (Ada led Mill, or anyone led Mill)",
        ),
    ],
)
def test_readings(plan, reading):
    assert to_english(parse(plan)) == reading


def test_a_reading_follows_what_the_graph_knows_of_a_relation(make_index):
    index = make_index(
        [("Ada", "wins", "Cup", "2001"), ("Mill", "founded", "1890-05-02"), ("Fire", "injured", "3")]
    )
    session = LocalGraph(index).session(Time.of(2020))
    readings = {
        '(coarse year (start (facts "Ada" "wins" "Cup")))': "the year in which Ada won Cup",
        '(subjects (where (facts _ "founded" _) < "1900"))': "those that were founded in a time before 1900",
        '(objects (facts "Fire" "injured" _))': "the number injured of Fire",
    }
    assert {plan: session.run(parse(plan)).reading for plan in readings} == readings
