"""A model's SQL and plans over tables."""

import re

import pytest

from agent.tools.language import ROW_PLANS
from tests.agent.model_server import calling

TOTAL = "SELECT sum(amount) FROM orders"
OHIO = f"{TOTAL} WHERE state = 'Ohio'"


@pytest.fixture
def asking(ask, sales):
    return lambda question, *script: ask(question, *script, index=sales)


def told(model):
    return model.requests[-1]["messages"][-1]["content"]


def test_the_prompt_has_the_schema_and_real_rows(asking, model):
    assert asking("Total for Ohio?", OHIO).answers == ["27"]
    assert '- "date" DATE' in told(model)
    assert '[3, "2023-02-11", "Texas", "Ada Voss", "F", "paid", 4, null]' in told(model)
    assert '["orders", "state", "Ohio", 3]' in told(model)


@pytest.mark.parametrize(
    ("question", "query", "answers"),
    [
        (
            "Total for Ohio?",
            '(aggregate (filter (table "orders") (= [state] "Ohio")) (sum [amount]))',
            ["27"],
        ),
        (
            "Total for Ohio and Utah",
            '(aggregate (filter (table "orders") (in [state] (or "Ohio" "Utah"))) (sum [amount]))',
            ["52"],
        ),
        ("How much did women spend?", f"{TOTAL} WHERE gender = 'F'", ["39"]),
        ("How much has not been paid?", f"{TOTAL} WHERE status = 'open'", ["35"]),
        ("Sales in 2023", f"{TOTAL} WHERE date >= '2023-01-01' AND date < '2024-01-01'", ["36"]),
        ("Sales after 2022", f"{TOTAL} WHERE year(date) >= 2023", ["36"]),
        ("Sales last year", f"{TOTAL} WHERE year(date) = year(current_date) - 1", ["36"]),
        ("Who ordered first?", "SELECT customer FROM orders ORDER BY date LIMIT 1", ["Ada Voss"]),
        ("What did Voss spend?", f"{TOTAL} WHERE customer ILIKE '%voss%'", ["14"]),
        (
            "Did Ohio top 20?",
            "SELECT CASE WHEN sum(amount) > 20 THEN 'Yes' ELSE 'No' END FROM orders WHERE state = 'Ohio'",
            ["Yes"],
        ),
    ],
)
def test_a_faithful_query_passes(asking, model, question, query, answers):
    assert asking(question, calling("answer", query=query)).answers == answers
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    ("question", "query", "feedback"),
    [
        ("Total for Ohio?", TOTAL, 'leaves out "Ohio"'),
        ("Total for Texas?", OHIO, 'leaves out "Texas"'),
        ("Total for Oregon?", OHIO, 'leaves out "Oregon"'),
        ("What is the total amount?", f"{TOTAL} WHERE customer = 'Ada Voss'", 'does not mention "Ada Voss"'),
        ("Sales in 2023", TOTAL, "the question's time"),
        ("Sales in 2023", f"{TOTAL} WHERE year(date) = 2022", "the question's time"),
        ("Who ordered first?", "SELECT customer FROM orders ORDER BY date", 'leaves out "first"'),
        (
            "Who never ordered from Ohio?",
            "SELECT customer FROM orders WHERE state = 'Ohio'",
            'leaves out "never"',
        ),
        ("The top 2 customers", "SELECT customer FROM orders ORDER BY amount DESC LIMIT 5", 'leaves out "2"'),
        ("How many customers are there?", "SELECT customer FROM orders", "how many"),
        ("What is the total?", "SELECT 56", "reads no table"),
        ("What is the total?", "SELECT 56 FROM orders LIMIT 1", "states an answer"),
        ("What is the total?", '(select (table "orders") 56)', "states an answer"),
        ("Who ordered?", "SELECT CASE WHEN amount > 0 THEN 'Orson Pike' END FROM orders", "states an answer"),
        ("What is the total?", "SELECT * FROM read_csv('orders.csv')", "refused"),
    ],
)
def test_an_unfaithful_query_is_refused(asking, model, question, query, feedback):
    answer = asking(question, calling("answer", query=query))
    assert (answer.status, answer.answers) == ("not_understood", [])
    assert feedback in told(model)
    assert "Orson" not in answer.text


def test_a_misspelt_value_is_not_taken_for_a_zero(asking, model):
    count = "SELECT count(*) FROM orders WHERE state = '{}'"
    assert asking("How many orders from ohio?", count.format("ohio"), count.format("Ohio")).answers == ["3"]
    assert 'The nearest: "Ohio" in "state"' in told(model)
    answer = asking("How many orders from Oregon?", count.format("Oregon"))
    assert answer.answers == ["0"]
    assert "Oregon" in answer.notes[0]


@pytest.mark.parametrize(
    ("question", "query", "lines"),
    [
        ("Total for Ohio?", OHIO, [2, 3, 6]),
        (
            "Total for Ohio?",
            "WITH own AS (FROM orders WHERE state = 'Ohio') SELECT sum(amount) FROM own",
            [2, 3, 6],
        ),
        ("Sales in 2022", f"{TOTAL} WHERE year(date) = 2022", [2, 3]),
        ("Sales since 1 August 2023", f"{TOTAL} WHERE date >= DATE '2023-08-01'", [6]),
    ],
)
def test_sql_gets_a_reading_and_evidence_from_the_plan_that_says_the_same(asking, question, query, lines):
    answer = asking(question, query)
    assert "total amount" in answer.reading
    assert sorted(int(row.source.rpartition(":")[2]) for row in answer.evidence) == lines


def test_a_limit_that_cuts_a_tie_is_sent_back(asking, model):
    first = "SELECT customer FROM orders WHERE year(date) = 2022 ORDER BY amount DESC LIMIT 1"
    asking("Who placed the largest order in 2022?", first, "(unknown)")
    assert "cuts a tie" in told(model)


def test_the_guide_s_examples_run(leading, sales):
    renamed = {
        "loans": "orders",
        "crew": "orders",
        "branch": "state",
        "name": "customer",
        '"A"': '"Cora Lind"',
    }
    plans = [line.partition(": ")[2] for line in ROW_PLANS.splitlines()[-2:]]
    plans = [re.sub("|".join(renamed), lambda word: renamed[word[0]], plan) for plan in plans]
    assert [leading(sales).query(plan).answers for plan in plans] == [["Ohio"], ["Ben Oake"]]
