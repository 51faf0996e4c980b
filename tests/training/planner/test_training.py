import json
from pathlib import Path
from random import Random

import pytest

import tkgqa
from indices.index import Index
from retriever.local import LocalGraph
from training.planner import shipped
from training.planner.contests import Contest, Contests
from training.planner.corpus import AS_OF, read_domain, with_a_gap
from training.planner.fitting import fit_ranking

CORPUS = Path(__file__).parents[3] / "corpus"
PEOPLE = [
    f"{first} {last}"
    for first in ("Ada", "Bo", "Cy", "Dov")
    for last in ("Lovell", "Strand", "Marsh", "Quint")
]


def fitted(*contests):
    found = Contests()
    found.add(
        Contest(Path("g"), (str(at),), [(good,), (bad,)], [[0], [1]], [True, False])
        for at, (good, bad) in enumerate(contests)
    )
    return fit_ranking(found, {}, lambda name: 1.0)


def test_a_signal_of_right_readings_outweighs_one_of_wrong_readings():
    weights = fitted(*[("a", "b")] * 3, ("b", "a"))
    assert weights["a"] > 0 > weights["b"]


def test_a_signal_with_a_known_sign_keeps_it():
    weights = fitted(*[("missing word", "exact word")] * 5)
    assert (weights["missing word"], weights["exact word"]) == (0, 0)


@pytest.fixture
def coded(tmp_path):
    """A graph whose relations are codes, and questions in words that no lexicon ties to them."""
    chance = Random(0)
    facts = [
        (p, code, chance.choice(PEOPLE), 2000 + chance.randrange(20)) for p in PEOPLE for code in ("R1", "R2")
    ]
    (tmp_path / "facts.csv").write_text(
        "subject,relation,object,time\n" + "".join(f"{s},{r},{o},{t}\n" for s, r, o, t in facts)
    )
    verbs = {"R1": "shadow", "R2": "vouch for"}
    return [
        ({"question": f"Whom did {s} {verbs[r]} in {t}?", "answers": [o]}) for s, r, o, t in facts if s != o
    ]


def test_answers_alone_teach_a_graph_s_wording_and_it_still_says_no(tmp_path, coded):
    (tmp_path / "train.jsonl").write_text("\n".join(map(json.dumps, coded[:-6])))
    tkgqa.index(tmp_path / "facts.csv", tmp_path / "index").train_planner(tmp_path / "train.jsonl", minutes=2)
    agent = tkgqa.open(tmp_path / "index")
    assert [agent.ask(row["question"]).answers for row in coded[-6:]] == [
        row["answers"] for row in coded[-6:]
    ]
    assert agent.ask("Whom did Ada Lovell shadow in 1950?").status == "no_facts"
    twin = coded[-1]["question"]
    assert agent.ask(twin.replace(" in ", " under duress in ")).answers == []
    assert agent.ask("Whom did Zorvath shadow in 2005?").status == "not_understood"


def test_questions_of_another_graph_are_refused_and_store_nothing(tmp_path, coded):
    (tmp_path / "train.jsonl").write_text(
        '{"question": "Who built the bridge?", "answers": ["Nobody Known"]}'
    )
    agent = tkgqa.index(tmp_path / "facts.csv", tmp_path / "index")
    with pytest.raises(tkgqa.InputError, match="nothing to learn from"):
        agent.train_planner(tmp_path / "train.jsonl")
    assert not agent.info()["parts"]


def test_a_gap_takes_away_a_relation_that_its_questions_need(tmp_path):
    examples = [example for _, example in read_domain(CORPUS / "staff", tmp_path / "whole")]
    needy = with_a_gap(CORPUS / "staff", examples, tmp_path / "gap", Random(0))
    whole, gap = (LocalGraph(Index.open(tmp_path / name)) for name in ("whole", "gap"))
    assert len(gap.relations) == len(whole.relations) - 1
    plans = {example.question: example.plan for example in examples if not example.history}
    with pytest.raises(tkgqa.InputError):
        gap.session(AS_OF).answers(plans[needy[0].question])


def test_the_shipped_recipe_learns_from_a_small_corpus(tmp_path):
    for name in ("staff", "shipping", "art", "cinema"):
        (folder := tmp_path / "corpus" / name).mkdir(parents=True)
        (folder / "facts.csv").write_bytes((CORPUS / name / "facts.csv").read_bytes())
        (folder / "questions.tsv").write_bytes(
            b"".join((CORPUS / name / "questions.tsv").read_bytes().splitlines(True)[:24])
        )
    weights, judged = shipped.train(tmp_path / "corpus", tmp_path, 0, lambda *_: None)
    right = [verdict.right for verdict in judged if verdict.example.plan and not verdict.spoiled]
    assert sum(right) > len(right) / 2
    assert weights.confidence
