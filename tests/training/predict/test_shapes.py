"""The questions are model-written."""

import json
from random import Random

import pytest

from agent.agent import Agent
from agent.routes.planner.shapes import reranked
from agent.routes.predict.queries import TYPES
from agent.understanding.context import Context
from indices.time.value import Time
from retriever.local import LocalGraph
from retriever.plan.parser import parse
from retriever.plan.shapes import SHAPES, shape_of
from retriever.sexpr.plans import to_plan
from retriever.sexpr.text import read_form
from retriever.sparql.shapes import shape_of_query
from tests.agent.model_server import model_server
from tests.agent.predict.isles import PEOPLE, TOWNS, TRADES, facts
from tkgqa.cli import main
from training.aqua.walks import Walks
from training.embeddings.examples import Vocabulary
from training.shapes.examples import SHAPE_OF_TYPE

SCHEDULE = "width = 32\nschedule = {examples = 4800, epochs = 30, batch_size = 16, learning_rate = 1e-2}\n"


@pytest.fixture(scope="module")
def isles(make_index):
    return make_index(facts())


def train(folder, capsys, *arguments, config=""):
    (folder / "shapes.toml").write_text(SCHEDULE.replace("schedule", f"{config}\nschedule"))
    flags = ["--config", folder / "shapes.toml", "--work-dir", folder, "--json"]
    assert main(list(map(str, ["--debug", "train", "shapes", *arguments, *flags]))) == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize("kind", TYPES)
def test_a_plan_and_its_query_have_the_shape_of_their_type(isles, kind):
    graph, walks = LocalGraph(isles), Walks(isles, Vocabulary(isles, timed=False).rows())
    plan = walks.draw(kind, Random(0)).plan(graph)
    query = graph.session(Time.today()).sparql(plan)
    assert shape_of(plan) == shape_of_query(query) == SHAPE_OF_TYPE.get(kind)


@pytest.mark.parametrize(
    ("plan", "shape"),
    [
        (parse('(count (subjects (first (after (facts _ "r" "a") (when (facts "b" "r" "a"))))))'), "T-0"),
        (parse('(exists (facts "a" "r" "b"))'), "T-0"),
        (parse('(subjects (facts (objects (facts "a" "r" _)) "s" "b"))'), "T-2"),
        (to_plan(read_form("(AND (JOIN (R a.r) (JOIN a.s m.1)) (JOIN a.t m.2))")), "T-3"),
        (to_plan(read_form("(AND (JOIN a.t m.2) (JOIN a.r (JOIN (R a.s) m.1)))")), "T-3"),
        (to_plan(read_form("(JOIN (R a.r) (TC (ARGMAX (JOIN (R a.s) m.1) a.n) a.from 2001))")), "T-1"),
        (parse('(subjects (facts _ "r" _))'), None),
    ],
)
def test_order_direction_and_time_are_no_part_of_a_shape(plan, shape):
    assert shape_of(plan) == shape


@pytest.mark.parametrize("model", ["text", "graph", "both"])
def test_each_model_recovers_held_out_shapes_and_answers(make_index, tmp_path, capsys, model):
    index = make_index(facts())
    config = 'synthesized = 70\ntasks = ["shape", "answers"]'
    figures = train(tmp_path, capsys, index.path, "--model", model, config=config)
    assert figures["f1"]["macro"] > 0.5
    assert min(figures["hits_at_k"].values()) > 0.3
    assert figures["prior_weight"] == 0
    chances = Agent.open(index.path)._resources.shapes.chances("Who have rope as their makes?")
    assert list(chances) == list(SHAPES) and sum(chances.values()) == pytest.approx(1)


def test_a_text_model_is_attached_and_flags_a_query_of_another_shape(make_index, tmp_path, capsys):
    rows = [(f"Which place is home to {person}?", "(JOIN (R a.home) m.1)") for person in PEOPLE]
    rows += [
        (f"What do the neighbours of {one} craft?", "(JOIN a.craft (JOIN a.near m.1))") for one in PEOPLE
    ]
    both = "(AND (JOIN a.home m.1) (JOIN a.craft m.2))"
    rows += [(f"Which folk of {town} craft {trade}?", both) for town in TOWNS for trade in TRADES]
    (data := tmp_path / "forms.jsonl").write_text(
        "\n".join(json.dumps({"question": q, "sexpr": s}) for q, s in rows)
    )
    figures = train(tmp_path, capsys, "--data", f"isles={data}", "--out", tmp_path / "model")
    assert (figures["model"], figures["f1"]["macro"]) == ("text", 1)
    index = make_index(facts())
    assert main(["attach", str(index.path), str(tmp_path / "model")]) == 0
    home = "entity:Ada%20Moss relation:lives%20in"
    with model_server() as server:
        agent = Agent.open(index.path, llm_url=server.url, routes="sparql")
        for pattern, is_flagged in ((f"{home} ?x", False), (f"{home} ?y . ?x relation:lives%20in ?y", True)):
            server.script[:] = [f"SELECT ?x WHERE {{ {pattern} }}"]
            answer = agent.ask("Which place is home to Ada Moss?")
            assert answer.answers
            assert ("seems to ask for one relation" in answer.text) == is_flagged


def test_the_prior_lifts_readings_of_the_likely_shape(isles):
    planner, today = Agent.open(isles.path)._routes.planner.planner, Time.today()
    question = planner.classify("Who lives in Norhaven and makes rope?", today)
    readings = planner.decompose(planner.link(question, Context(), ()), LocalGraph(isles).session(today))
    shapes = {shape_of(reading.plan) for reading in readings.ranked} - {None}
    assert len(shapes) > 1
    for shape in shapes:
        ranked = reranked(readings.ranked, dict.fromkeys(SHAPES, 0.0) | {shape: 1.0}, weight=50)
        assert next(filter(None, (shape_of(reading.plan) for reading in ranked))) == shape
    assert reranked(readings.ranked, dict.fromkeys(SHAPES, 0.2), weight=2) == list(readings.ranked)
