from agent.answering.answer import Answer
from agent.serve.shortening import shortened, size
from retriever.result import Evidence, ResultTable


def answer(**fields):
    return Answer(**{"question": "?", "status": "answered", "text": "", "confidence": 1} | fields)


def test_a_short_answer_is_whole():
    cut = shortened(answer(answers=["a"], answer_ids=["a"]), 1000)
    assert (cut.answers, cut.truncated, cut.answers_total) == (["a"], False, 1)


def test_long_texts_and_tables_are_cut_to_fit():
    long = "語" * 100_000
    table = ResultTable(["subject", "count"], [[long, 1]] * 5)
    fact = Evidence(long, "says", long, None, None, "facts.csv:2")
    cut = shortened(answer(text=long, answers=[long] * 5, table=table, evidence=[fact]), 40_000)
    assert size(cut.to_dict()) < 41_000
    assert (cut.truncated, cut.table.rows[0][1], cut.text[-2:]) == (True, 1, "語…")
