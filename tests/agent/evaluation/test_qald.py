import json

import pytest

from agent.evaluation.questions import read_questions
from indices.errors import InputError
from tests.agent.scripted import EMPTY, VISITORS

TRUE = '(exists (facts "Ada Voss" "visited" "Norhaven"))'


def item(id, text, result):
    wordings = [{"language": "de", "string": "Wer?"}, {"language": "en", "string": text}]
    return {"id": id, "question": wordings, "query": {"sparql": "ASK {}"}, "answers": [result]}


def rows(*values):
    bindings = [{"x": {"type": "literal", "value": value}} for value in values]
    return {"head": {"vars": ["x"]}, "results": {"bindings": bindings}}


@pytest.fixture
def gold(tmp_path):
    items = [
        item(1, VISITORS, rows("Ada Voss", "Ben Oake", "김민준", "Cora Lind")),
        item("two", TRUE, {"head": {}, "boolean": True}),
        item(3, EMPTY, rows()),
    ]
    (path := tmp_path / "gold.json").write_text(json.dumps({"dataset": {"id": "guild"}, "questions": items}))
    return path


def test_answers_are_scored_against_qald_and_written_as_qald(guild_agent, gold, tmp_path):
    out, written = tmp_path / "out.jsonl", tmp_path / "answers.json"
    guild_agent.evaluate(gold, out, limit=1, qald=written)
    scores = guild_agent.evaluate(gold, out, qald=written)
    assert scores["resumed"] == 1
    assert scores["overall"]["macro_precision"] == 1
    assert scores["overall"]["macro_recall"] == pytest.approx(2.75 / 3)
    document = json.loads(written.read_bytes())
    assert document["dataset"] == {"id": "guild"}
    assert document["questions"][1]["answers"] == [{"head": {}, "boolean": True}]
    assert "SELECT" in document["questions"][0]["query"]["sparql"]
    back = [(question.id, set(question.answers)) for question in read_questions(written)]
    assert back == [(1, {"Ada Voss", "Ben Oake", "김민준"}), ("two", {"yes"}), (3, set())]


def test_no_file_of_gold_answers_is_written_over(guild_agent, gold, tmp_path):
    (copy := tmp_path / "copy.json").write_bytes(before := gold.read_bytes())
    for target in (gold, copy, tmp_path):
        with pytest.raises(InputError, match=r"Name another|of its own"):
            guild_agent.evaluate(gold, qald=target)
    assert gold.read_bytes() == copy.read_bytes() == before


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"question": [{"language": "de", "string": "Wer?"}]}, "no English"), ({"answers": [7]}, "not as QALD")],
)
def test_a_bad_question_is_refused_with_its_place(tmp_path, change, cause):
    (path := tmp_path / "bad.json").write_text(json.dumps({"questions": [item(1, "Who?", rows()) | change]}))
    with pytest.raises(InputError, match=f"question 1: .*{cause}"):
        read_questions(path)
