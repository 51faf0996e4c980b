import gzip

import pytest

from agent.evaluation.questions import Question, read_questions
from indices.errors import InputError
from indices.time.value import Time

EXPECTED = [
    Question("a", "Who, if anyone, won?", ("Voss, Ada", "김민준"), "lookup", Time.of(2020, 1, 2)),
    Question("b", "How many?", (), history=("Who won?",)),
    Question("c", "When?"),
]
JSONL = """\
{"id": "a", "question": "Who, if anyone, won?", "answers": ["Voss, Ada", "김민준"], "type": "lookup", \
"as_of": "2020-01-02"}

{"id": "b", "question": "How many?", "answers": [], "history": ["Who won?"]}
{"id": "c", "question": " When? ", "answers": null}
"""
CSV = """\
id,question,answers,type,as_of,history
a,"Who, if anyone, won?","Voss, Ada|김민준",lookup,2020-01-02,
b,How many?,[],,,Who won?
c,When?,,,,
"""
SPREADSHEET = """\ufeffQuestions;;;;;\r
;;;;;\r
ID;Question ;Answer;Type;As of;History\r
a;Who, if anyone, won?;['Voss, Ada', '김민준'];lookup;2020-01-02;\r
;;;;;\r
b;How many?;[];;;"[""Who won?""]"\r
c;When?\r
"""


def read(tmp_path, name, text):
    data = text if isinstance(text, bytes) else text.encode()
    (tmp_path / name).write_bytes(data)
    return read_questions(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("q.jsonl", JSONL),
        ("q.jsonl.gz", gzip.compress(JSONL.encode(), mtime=0)),
        ("q.json", "[" + ",".join(filter(None, JSONL.split("\n"))) + "]"),
        ("q.csv", CSV),
        ("q.CSV", SPREADSHEET),
    ],
    ids=lambda value: value if isinstance(value, str) and value.startswith("q.") else "",
)
def test_every_format_gives_the_same_questions(tmp_path, name, text):
    assert read(tmp_path, name, text) == EXPECTED


def test_multitq_field_names_are_understood(tmp_path):
    text = '[{"quid": 7, "question": "Who?", "answers": ["Ada"], "qtype": "equal", "qlabel": "Single"}]'
    assert read(tmp_path, "q.json", text) == [
        Question(7, "Who?", ("Ada",), "equal", extra={"complexity": "Single"})
    ]


def test_gold_values_become_text_and_ids_default_to_positions(tmp_path):
    text = '{"question": "a", "answers": [3, 4.0, 2.5, true]}\n{"question": "b", "answer": 0}'
    questions = read(tmp_path, "q.jsonl", text)
    assert [(q.id, q.answers) for q in questions] == [(1, ("3", "4", "2.5", "yes")), (2, ("0",))]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("q.jsonl", '{"question": "a"}\n{"question": ', r"q\.jsonl:2: not JSON"),
        ("q.jsonl", '{"question": "a"}\n\n{"text": "b"}', r"q\.jsonl:3: 'question' is missing"),
        ("q.jsonl", '{"question": "a", "as_of": "soon"}', r"q\.jsonl:1: .*soon"),
        ("q.jsonl", '{"question": "a", "answers": [{"name": "b"}]}', "'answers' holds"),
        ("q.json", '["Who?"]', "item 1: expected an object"),
        ("q.jsonl", "\n", "no questions"),
        ("q.jsonl.gz", "plain", "Cannot read"),
        ("q.csv", "query,answers\nWho?,Ada\n", "column named 'question'"),
        ("q.csv", "question,answers\nWho?,Ada\nWho, then?,Ben\n", r"q\.csv:3: more cells"),
        ("q.csv", 'question,answers\n"Who?,Ada\nWhen?,2010\n', r"q\.csv:2: not CSV"),
        ("q.csv", "question,answer,answers\nWho?,Ada,Ben\n", "two columns"),
        ("q.csv", "question\ncafé?\n".encode("cp1252"), "not UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, name, text)
