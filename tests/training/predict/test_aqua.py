"""Real steps of every Aqua-QA module, with a tiny T5. The questions are model-written."""

import json
from random import Random

import pytest
import tokenizers
import transformers

import tkgqa
from agent.agent import Agent
from agent.evaluation.questions import Question
from agent.llm.client import ModelClient
from agent.routes.predict.networks.extractor import read_symbols, symbols
from agent.routes.predict.queries import TYPES
from agent.understanding.decomposition import local_parts
from agent.understanding.loading import knowledge_of
from indices.embeddings.tables import Embeddings
from indices.errors import InputError
from indices.index import Index
from indices.time.value import Time
from retriever.linking.tokens import tokenize
from retriever.local import LocalGraph
from tests.agent.model_server import model_server
from tests.agent.predict.isles import (
    HOME,
    PEOPLE,
    SILENT,
    SMALL,
    TOWNS,
    TRADE,
    TRADES,
    copied,
    facts,
    trained,
)
from tkgqa.cli import main
from training.aqua.knobs import AquaKnobs
from training.aqua.lessons import Teacher
from training.aqua.recovery import Recovery
from training.aqua.walks import Walks

CONFIG = """
width = 32
layers = 1
synthesized = 4
extracted = 40
align = {epochs = 60, examples = 6000, batch_size = 24, learning_rate = 6e-3}
extractor = {epochs = 30, examples = 2400, learning_rate = 5e-3}
reasoner = {epochs = 40, examples = 4000, batch_size = 24, learning_rate = 6e-3}
"""
UNSEEN = ("Westlow", "nets")


def makers(town, trade, making):
    return {one for one in PEOPLE if HOME[one] == town and (TRADE[one] == trade) == making}


def questions():
    for person in PEOPLE:
        yield f"Which place is home to {person}?", [HOME[person]]
        if person not in SILENT:
            yield f"What is the tongue of {person}?", [TOWNS[HOME[person]]]
    for town, trade in ((town, trade) for town in TOWNS for trade in TRADES if (town, trade) != UNSEEN):
        for start in ("Which folk", "Who", "What people"):
            yield f"{start} of {town} craft {trade}?", sorted(makers(town, trade, True))
            yield f"{start} of {town} never craft {trade}?", sorted(makers(town, trade, False))


@pytest.fixture(scope="module")
def isles(make_index, tmp_path_factory):
    return trained(make_index(facts()), tmp_path_factory.mktemp("work"))[0]


@pytest.fixture(scope="module")
def taught(isles, tmp_path_factory):
    folder = tmp_path_factory.mktemp("aqua")
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(unk_token="<unk>"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    trainer = tokenizers.trainers.WordLevelTrainer(special_tokens=["<pad>", "<unk>"])
    tokenizer.train_from_iterator((text for text, _ in questions()), trainer)
    fast = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="<pad>")
    sizes = {"d_model": 32, "d_kv": 8, "d_ff": 64, "num_layers": 1, "num_heads": 4}
    transformers.set_seed(0)
    config = transformers.T5Config(vocab_size=len(fast), decoder_start_token_id=0, **sizes)
    for part in (fast, transformers.T5ForConditionalGeneration(config)):
        part.save_pretrained(folder / "t5")
    lines = (json.dumps({"question": text, "answers": answers}) for text, answers in questions())
    (folder / "questions.jsonl").write_text("\n".join(lines))
    (folder / "aqua.toml").write_text(CONFIG)
    index = copied(isles, folder)
    flags = ["--base-model", folder / "t5", "--config", folder / "aqua.toml", "--work-dir", folder]
    assert (
        main(list(map(str, ["--debug", "train", "aqua", index.path, folder / "questions.jsonl", *flags])))
        == 0
    )
    return Index.open(index.path)


def teacher(index, client=None, **knobs):
    knowledge = knowledge_of(LocalGraph(index))
    return Teacher(index, knowledge, Embeddings.of(index), AquaKnobs(**knobs), client, lambda *_: None)


def test_every_module_learns(taught):
    figures = taught.parts.cards()["aqua"].details
    assert figures["with_a_query"] == figures["questions"]
    for module in ("align", "extractor", "reasoner"):
        assert figures[module]["loss_at_last"] < 0.6 * figures[module]["loss_at_first"]
    assert figures["hits_at_1"][figures["predictor"]] == max(figures["hits_at_1"].values()) > 0.8


@pytest.mark.parametrize("predictor", ["soft", "aqua", "both"])
def test_held_out_facts_are_recovered_from_learned_wording(taught, predictor):
    agent = Agent.open(taught.path, routes="predict", predictor=predictor)
    answers = [agent.ask(f"What is the tongue of {person}?") for person in SILENT]
    assert all(answer.status == "predicted" and all(answer.predicted) for answer in answers)
    assert all(answer.answers[0] in TOWNS.values() for answer in answers)
    right = sum(answer.answers[0] == TOWNS[HOME[one]] for answer, one in zip(answers, SILENT, strict=True))
    assert right >= (2 if predictor == "aqua" else len(SILENT) - 1)


@pytest.mark.parametrize("making", [True, False])
def test_a_new_combination_is_read_with_or_without_its_negation(taught, making):
    question = f"Which folk of {UNSEEN[0]} {'' if making else 'never '}craft {UNSEEN[1]}?"
    answer = Agent.open(taught.path, routes="predict", predictor="soft").ask(question)
    known = {
        name for name, mark in zip(answer.answers, answer.predicted or [False] * 99, strict=False) if not mark
    }
    assert (answer.status, known) == ("answered", makers(*UNSEEN, making))
    assert ("except" in answer.plan) != making


def test_unknown_names_and_names_without_a_vector_are_declined(taught):
    agent = Agent.open(taught.path, routes="predict", predictor="soft")
    answer = agent.ask("What is the tongue of Zebulon Quark?")
    assert (answer.status, answer.unplaced) == ("not_understood", ["Zebulon", "Quark"])
    assert "Lone Rock has no vector" in agent.ask("What is the tongue of Lone Rock?").text


@pytest.mark.parametrize("time", ["in 2010", "before March 1999", "last year"])
def test_a_time_is_not_dropped_on_an_undated_graph(taught, time):
    agent, question = Agent.open(taught.path, routes="predict"), f"What is the tongue of {PEOPLE[1]}"
    assert agent.ask(f"{question}?").status == agent.ask(f"{question} now?").status == "answered"
    assert agent.ask(f"{question} {time}?").status != "answered"


def test_predictions_outlast_an_update_and_say_so(taught, tmp_path):
    agent = tkgqa.open(copied(taught, tmp_path).path, routes="predict", predictor="both")
    (new := tmp_path / "new.csv").write_text(f"subject,relation,object\n{SILENT[0]},admires,Zeb Quark\n")
    agent.add(new)
    answer = agent.ask(f"What is the tongue of {SILENT[0]}?")
    assert answer.answers[0] == TOWNS[HOME[SILENT[0]]] and "older than the facts" in answer.text
    assert "has no vector, since it is new" in agent.ask("What is the tongue of Zeb Quark?").text
    assert (sorted(agent.info()["parts"]), len(agent.info()["warnings"])) == (["aqua", "kge"], 2)
    with pytest.warns(UserWarning, match="not used"):
        rebuilt = tkgqa.index(new, tmp_path / "copy")
    new.write_text("subject,relation,object\nAda,admires,Bo\n")
    rebuilt.add(new)
    assert rebuilt.info()["parts"] == {}


def test_new_embeddings_put_aqua_aside(taught, tmp_path):
    index = trained(copied(taught, tmp_path), tmp_path, SMALL.model_copy(update={"seed": 1, "epochs": 2}))[0]
    with pytest.warns(UserWarning, match="trained on other embeddings"):
        assert Agent.open(index.path).ask(f"Where does {PEOPLE[1]} live?", route="predict").answers
    with pytest.raises(InputError, match="tkgqa train aqua"):
        Agent.open(index.path, predictor="aqua").ask("Who makes rope?", route="predict")


@pytest.mark.parametrize("kind", TYPES)
def test_a_drawn_query_runs_as_its_plan_and_is_recovered_from_its_answers(isles, kind):
    walks, rng, graph = Walks(isles, Embeddings.of(isles)), Random(kind), LocalGraph(isles)
    for query in (walks.draw(kind, rng) for _ in range(5)):
        answers = walks.answers(query)
        assert answers == set(graph.session(Time.today()).term_ids(query.plan(graph)).tolist()) != set()
        assert read_symbols([*symbols(query.signed_roles), 7]) == query.signed_roles
        anchors = [path.anchor for path in query.paths]
        found = Recovery(walks, anchors, answers, [0] * len(isles.relations)).best([kind])
        assert walks.answers(found) == answers


def test_a_stated_query_may_follow_relations_backwards(isles):
    for back in ("-lives in", "lives in_reverse"):
        extra = {"anchors": ["Westlow", "nets"], "relations": [back, "-makes"]}
        (lesson,) = teacher(isles).given([Question(1, "Who?", type="2in", extra=extra)])
        assert set(map(isles.terms.name, lesson.answers.tolist())) == makers(*UNSEEN, False)


def test_a_model_words_questions_and_only_verified_paraphrases_are_used(isles):
    def reply(request):
        task, text = (message["content"] for message in request["messages"])
        if "noun phrase" in task:
            return "the misty burgh" if "Norhaven" in text else "some such item"
        if "numbered names" in task:
            return next(
                (line[0] for line in text.splitlines() if '. "Norhaven' in line and "misty" in text), "0"
            )
        return "Anything at all?" if "rope" in text else f"Pray, {json.loads(text)}"

    with model_server() as server:
        server.script[:] = [reply]
        texts = [one.text for one in teacher(isles, ModelClient(server.settings()), synthesized=12).made()]
    assert any("the misty burgh" in text for text in texts)
    assert not any("some such item" in text for text in texts)
    assert all(text.startswith("Pray, ") != ("rope" in text) for text in texts)


def test_a_question_is_split_outside_its_names():
    tokens = tokenize("Who lives in Salt and Sand but does not make rope?")
    parts = local_parts(tokens, named=0b111000)
    assert [" ".join(one.text for one in tokens[first : last + 1]) for first, last in parts] == [
        "Who lives in Salt and Sand",
        "but does not make rope ?",
    ]
