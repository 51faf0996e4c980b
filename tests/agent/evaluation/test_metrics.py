import pytest

from agent.evaluation.metrics import METRICS, mark, summarise
from agent.evaluation.questions import Question


def marks(gold, answers, hard=None):
    found = mark(Question(1, "q", gold, hard_answers=hard), answers, [f"id:{name}" for name in answers])
    return {name: value for name, value in found.items() if name in METRICS}


def test_partial_answers():
    expected = {"hits_at_1": 0, "hits_at_10": 1, "f1": 0.4, "exact": 0, "wrong": 1}
    assert marks(("a", "b"), ["x", "a", "y"]) == pytest.approx(expected)


def test_gold_may_mix_names_and_ids_but_substrings_do_not_count():
    assert marks(("id:a", "b"), ["b", "a"]) == {
        "hits_at_1": 1,
        "hits_at_10": 1,
        "f1": 1,
        "exact": 1,
        "wrong": 0,
    }
    assert marks(("2010",), ["2010-03"])["hits_at_1"] == 0


@pytest.mark.parametrize(
    ("gold", "answer"),
    [("31 Jan 2024", "2024-01-31"), ("1,200", "1200"), ("2.50", "2.5"), ("1,200", "1,200")],
)
def test_gold_that_a_spreadsheet_respelled_still_matches(gold, answer):
    assert marks((gold,), [answer])["exact"] == 1


def test_hits_at_10_stops_at_ten():
    assert [marks(("a",), [*map(str, range(n)), "a"])["hits_at_10"] for n in (9, 10)] == [1, 0]


def test_declining_is_a_miss_but_never_wrong():
    assert marks(("a",), []) == {"hits_at_1": 0, "hits_at_10": 0, "f1": 0, "exact": 0, "wrong": 0}
    assert marks((), []) == {"declined": 1, "wrong": 0}
    assert marks((), ["a"]) == {"declined": 0, "wrong": 1}
    assert marks(None, ["a"]) == {}


def test_mrr_ranks_each_hard_answer_among_wrong_ones_only():
    scored = marks(("easy", "h1", "h2", "h3"), ["easy", "h1", "x", "h2"], hard=("h1", "h2", "h3"))
    assert scored["mrr"] == pytest.approx((1 + 1 / 2 + 0) / 3)


def test_each_metric_is_averaged_over_the_questions_it_applies_to():
    questions = [
        Question(1, "q", ("a",), "who", extra={"complexity": "Single"}),
        Question(2, "q", ("b",), "who"),
        Question(3, "q", (), "none"),
        Question(4, "q"),
    ]
    scores = summarise(questions, [mark(q, ["a"], ["a"]) | {"seconds": q.id / 1000} for q in questions])
    overall = scores["overall"]
    assert (overall["questions"], overall["answerable"], overall["unanswerable"]) == (4, 2, 1)
    assert (overall["hits_at_1"], overall["wrong"], overall["declined"]) == (0.5, pytest.approx(2 / 3), 0)
    assert (overall["mrr"], overall["median_ms"], overall["p95_ms"]) == (None, 2.5, 4)
    assert scores["by_type"]["none"]["hits_at_1"] is None
    assert scores["by_complexity"]["Single"]["exact"] == 1


def test_qald_f1_does_not_hold_silence_against_precision():
    cases = [(("a", "b"), ["a"]), (("a",), []), ((), []), ((), ["x"])]
    questions = [Question(at, "q", gold) for at, (gold, _) in enumerate(cases)]
    marked = [mark(q, given, given) | {"seconds": 0} for q, (_, given) in zip(questions, cases, strict=True)]
    overall = summarise(questions, marked)["overall"]
    assert (overall["macro_precision"], overall["macro_recall"]) == (2 / 4, 1.5 / 4)
    assert overall["macro_f1"] == pytest.approx((2 / 3 + 1) / 4)
    assert overall["qald_f1"] == pytest.approx(2 * 0.75 * 0.375 / (0.75 + 0.375))
