import random

import pytest

from agent.querying import GraphSchema
from indices.building import build_index
from indices.errors import InputError
from indices.options import BuildOptions
from indices.time.value import Time
from retriever.graph import NotExpressibleError
from retriever.plan.parser import parse
from retriever.sexpr.plans import to_form, to_plan
from retriever.sexpr.text import form_text, read_form
from tests.retriever.sparql.agreement import Twins

FORMS = [
    "(JOIN (R port.keeper) p.1)",
    "(JOIN port.keeper k.1)",
    "(AND ship.class (JOIN ship.home p.1))",
    "(COUNT (JOIN (R ship.home) (JOIN ship.owner k.2)))",
    "(ARGMAX (JOIN ship.home p.1) ship.tons)",
    "(ARGMIN (JOIN ship.home p.1) (JOIN ship.owner keeper.born))",
    "(AND (le ship.tons 40.5) (JOIN ship.home p.1))",
    "(gt keeper.born 1950-03)",
    "(JOIN (R term.holder) (TC (JOIN (R port.terms) p.1) term.from 1999))",
    "(TC (JOIN (R port.keeper) p.1) @time NOW)",
    '(JOIN ship.motto "Fair (and \\"square\\")")',
]


@pytest.mark.parametrize("text", FORMS)
def test_a_form_becomes_a_plan_and_prints_back(text):
    assert form_text(to_form(to_plan(read_form(text)))) == text


def test_names_stand_in_square_brackets():
    text = "(JOIN (R [keeper of]) [Old Light (north)])"
    assert form_text(read_form(text.replace("JOIN", "join")), names=True) == text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(JOIN a.b)", "2 arguments"),
        ("(UNION a.b c.d)", "JOIN, AND"),
        ("(AND (COUNT a.b) c.d)", "a set"),
        ("(lt a.b (JOIN a.b c.d))", "a value"),
        ("(JOIN a.b " * 40 + "c.d" + ")" * 40, "32"),
    ],
)
def test_a_bad_form_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_form(text)


def test_a_plan_beyond_the_language_has_no_form():
    with pytest.raises(NotExpressibleError, match="No S-expression"):
        to_form(parse('(duration (facts "a" "b" _))'))


@pytest.fixture(scope="module", params=range(3))
def harbour(request, tmp_path_factory):
    """Ships with a weight and an owner, and terms of office of which some lack an end or a start."""
    rng, folder = random.Random(request.param), tmp_path_factory.mktemp("harbour")
    born = {f"k{at}": rng.randrange(1950, 1954) for at in range(5)}
    ships = {f"s{at}": (rng.choice([10, 20.5, 30, 30]), rng.choice(list(born))) for at in range(8)}
    terms = {}
    for at in range(12):
        start = rng.randrange(1990, 2000)
        terms[f"t{at}"] = (
            rng.choice([start] * 4 + [None]),
            rng.choice([start + rng.randrange(4)] * 3 + [None]),
        )
    lines = [f':{keeper} :born "{year}-06-01"^^xsd:date .' for keeper, year in born.items()]
    lines += [f":{s} :home :port ; :tons {tons} ; :owner :{owner} ." for s, (tons, owner) in ships.items()]
    for term, ends in terms.items():
        lines.append(f":port :terms :{term} .")
        lines += [f':{term} :{n} "{y}"^^xsd:gYear .' for n, y in zip(("from", "to"), ends, strict=True) if y]
    head = "@prefix : <http://example.org/> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .\n"
    (file := folder / "harbour.ttl").write_text(source := head + "\n".join(lines))
    twins = Twins(build_index([file], folder / "index", BuildOptions()), Time.of(2001), source)

    def answers(text):
        return set(twins.check(to_plan(read_form(text), GraphSchema(twins.graph))))

    return answers, born, ships, terms


@pytest.mark.parametrize(("operator", "best"), [("ARGMAX", max), ("ARGMIN", min)])
def test_extremes_keep_ties(harbour, operator, best):
    answers, born, ships, _ = harbour
    for path, values in (
        ("tons", {ship: tons for ship, (tons, _) in ships.items()}),
        ("(JOIN owner born)", {ship: born[owner] for ship, (_, owner) in ships.items()}),
    ):
        expected = {ship for ship, value in values.items() if value == best(values.values())}
        assert answers(f"({operator} (JOIN home port) {path})") == expected


@pytest.mark.parametrize("operator", ["lt", "le", "gt", "ge"])
def test_comparisons_of_numbers_and_times(harbour, operator):
    answers, born, ships, _ = harbour
    holds = getattr(float, f"__{operator}__")
    assert answers(f"({operator} tons 20.5)") == {
        s for s, (tons, _) in ships.items() if holds(1.0 * tons, 20.5)
    }
    assert answers(f"({operator} born 1951)") == {k for k, year in born.items() if holds(1.0 * year, 1951.0)}


@pytest.mark.parametrize("time", ["1991", "1995", "1999", "NOW"])
def test_a_time_constraint_keeps_what_its_ends_do_not_rule_out(harbour, time):
    answers, _, _, terms = harbour
    year = 2001 if time == "NOW" else int(time)
    expected = {term for term, (start, end) in terms.items() if (start or year) <= year <= (end or year)}
    assert answers(f"(TC (JOIN (R terms) port) from {time})") == expected
