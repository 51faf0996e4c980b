import random

import pytest

from indices.time.value import Time
from retriever.plan import nodes as n
from retriever.plan.parser import parse
from retriever.plan.printer import to_text
from retriever.plan.syntax import PlanError
from retriever.plan.walk import children, depth, rebuild, walk
from tests.retriever.random_plans import RandomPlans, random_time

NAMES = [
    "Ada",
    'the "Inn" (old)',
    "back\\slash",
    "한솔",
    "2010",
    "_",
    "",
    "two\nlines",
    "\x1b[2J\x9b\u202e",
    "🜂",
]


def random_plans(count):
    rng = random.Random(0)
    times = [random_time(rng, year) for year in (2000, -2, -402, 12_000) for _ in range(40)]
    plans = RandomPlans(rng, times, NAMES)
    return [plans.plan(rng.randint(0, 4)) for _ in range(count)]


def test_printed_plans_parse_back():
    for plan in random_plans(1000):
        text = to_text(plan)
        assert parse(text) == plan, text
        assert text.isprintable()


def test_damaged_text_parses_or_is_refused_with_a_position():
    rng, refused = random.Random(1), 0
    for plan in random_plans(500):
        text = to_text(plan)
        cut = rng.randrange(len(text))
        text = (
            text[:cut]
            + rng.choice(["", "(", ")", '"', " _ ", " 1e999 ", "\\"])
            + text[cut + rng.randrange(4) :]
        )
        try:
            damaged = parse(text)
        except PlanError as error:
            assert 0 <= error.position <= len(text)
            refused += 1
        else:
            assert parse(to_text(damaged)) == damaged
    assert refused > 300


def test_a_bare_string_is_a_name_or_a_date_by_its_place():
    plan = parse('(DURING\n  (facts "2010" ("a" "b") _)\t"2010")')
    assert plan == n.Timed("during", n.Match(n.Term("2010"), ("a", "b"), None), n.Date(Time.of(2010)))
    assert to_text(n.Count(n.Date(Time.of(2010)))) == '(count (date "2010"))'
    assert to_text(n.Term("한솔")) == '"한솔"'


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("", 1, "expected a plan, found nothing"),
        ("(facts _ _ _", 13, "expected ) to close (facts ...)"),
        ("(facts _ _ _))", 14, "expected the end of the plan"),
        ('(facts "Ada _ _)', 8, 'expected " to close this string'),
        (r'(facts "A\da" _ _)', 10, "expected a JSON escape"),
        ("(facts _ _)", 11, "expected terms, found )"),
        ("(facts Ada _ _)", 8, "expected terms, found Ada"),
        ("(facts _ () _)", 11, "expected a name in double quotes"),
        ("(now 1)", 6, "expected ), found 1"),
        ("(frist (facts _ _ _))", 2, "did you mean first"),
        ("(first (subjects (facts _ _ _)))", 8, "expected facts, found (subjects ...), which gives terms"),
        ('(and "Ada" (facts _ _ _))', 12, "expected terms, found (facts ...), which gives facts"),
        ("(during (facts _ _ _) 2010)", 23, "dates go in double quotes"),
        ('(during (facts _ _ _) "2010-02-30")', 23, "expected a date such as"),
        ("(first (facts _ _ _) 0)", 22, "expected a count of 1 or more"),
        ("(nth (facts _ _ _) 0)", 20, "expected a position"),
        ("(coarse fortnight (now))", 9, "expected one of century decade year"),
        ("(keys (top (group (facts _ _ _) year count)))", 7, "use periods for this one"),
    ],
)
def test_an_error_says_where_and_what_was_expected(text, column, message):
    with pytest.raises(PlanError) as caught:
        parse(text)
    assert f"line 1, column {column}:" in str(caught.value)
    assert message in str(caught.value)


def test_an_error_shows_its_line_without_control_characters():
    with pytest.raises(PlanError) as caught:
        parse('(first\n  (facts "\x1b" _ ?))')
    assert str(caught.value).splitlines()[1:] == ['    (facts " " _ ?))', "                 ^"]


def test_nesting_is_refused_at_the_first_bracket_too_many():
    def nested(levels):
        return "(first " * (levels - 1) + "(facts _ _ _" + ")" * levels

    assert depth(parse(nested(32))) == 32
    for levels in (33, 1_000_000):
        with pytest.raises(PlanError, match="limit of 32") as caught:
            parse(nested(levels))
        assert caught.value.position == 32 * len("(first ")
    with pytest.raises(PlanError, match="too deeply"):
        parse(nested(5000), max_depth=5000)


def test_walking_and_rebuilding():
    plan = parse('(or (facts "Ada" "met" _) (first (facts _ "met" "Ada")))')
    assert children(plan) == plan.operands
    assert [type(node) for node in walk(plan)] == [n.FactSet, n.Match, n.Term, n.Extreme, n.Match, n.Term]
    renamed = rebuild(plan, lambda node: n.Term("Bo") if node == n.Term("Ada") else node)
    assert to_text(renamed) == to_text(plan).replace("Ada", "Bo")
