import pytest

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
        ("mentored", "Ada mentored Bo", "have mentored Bo"),
        ("engaged_to", "Ada was engaged to Bo", "be engaged to Bo"),
        ("painted by", "Ada was painted by Bo", "be painted by Bo"),
        ("patron of", "Ada was patron of Bo", "be patron of Bo"),
        ("hasTutor", "Bo was the tutor of Ada", "have Bo as tutor"),
        ("hasSoldPainting", "Ada had sold the painting Bo", "have sold the painting Bo"),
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
    ],
)
def test_readings(plan, reading):
    assert to_english(parse(plan)) == reading
