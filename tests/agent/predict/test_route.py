import csv
import io
import subprocess
import sys

import numpy as np
import pytest

from agent.agent import Agent
from agent.answering.markdown import to_markdown
from agent.answering.spreadsheet import to_csv
from agent.serve.shortening import shortened
from indices.building import build_index
from indices.embeddings.tables import Embeddings
from indices.errors import InputError
from indices.groups.embedding import embed_facts
from indices.time.value import Time
from retriever.local import LocalGraph
from retriever.plan.parser import parse
from retriever.soft.execution import SoftRun
from retriever.soft.links import Links
from tests.agent.model_server import calling, model_server
from tests.agent.predict.isles import (
    HOME,
    PEOPLE,
    SILENT,
    TOWNS,
    TRADE,
    copied,
    facts,
    port,
    trained,
    voyages,
)
from tests.agent.reader.ports import prompt_of, says
from tkgqa.cli import main

QUIET = SILENT[1]
TONGUE = TOWNS[HOME[QUIET]]
MISSING = f"What does {QUIET} speak?"


@pytest.fixture(scope="module")
def isles(make_index, tmp_path_factory):
    return trained(make_index(facts()), tmp_path_factory.mktemp("work"))[0]


@pytest.fixture(scope="module")
def agent(isles):
    return Agent.open(isles.path)


@pytest.fixture(scope="module")
def sailing(make_index, tmp_path_factory):
    return Agent.open(trained(make_index(voyages()), tmp_path_factory.mktemp("work"))[0].path)


@pytest.mark.parametrize("route", ["predict", "plan,predict"])
def test_missing_facts_are_recovered_and_marked(agent, route):
    for person in SILENT:
        answer, tongue = agent.ask(f"What does {person} speak?", route=route), TOWNS[HOME[person]]
        assert (answer.status, answer.route, answer.answers[0]) == ("predicted", "predict", tongue)
        assert all(answer.predicted) and len(answer.scores) == len(answer.answer_ids) == len(answer.answers)
        assert answer.scores == sorted(answer.scores, reverse=True) and 0.3 < answer.scores[0] < 1
        assert (answer.evidence, answer.text[:21]) == ([], "Predicted, not known:")
        (link,) = answer.predictions[0].links
        assert (link.subject, link.relation, link.object) == (person, "speaks", tongue)


def test_known_answers_come_first_and_stay_answered(agent):
    known, both = (agent.ask(f"Who speaks {TONGUE}?", route=route) for route in ("plan", "predict"))
    count = len(known.answers)
    assert (both.status, both.answers[:count], both.evidence) == ("answered", known.answers, known.evidence)
    assert both.predicted == [False] * count + [True] * (len(both.answers) - count)
    absent = {person for person in SILENT if HOME[person] == HOME[QUIET]}
    assert set(both.answers[count : count + len(absent)]) == absent
    assert set(both.scores[:count]) == {1.0}
    assert agent.ask(f"Who speaks {TONGUE}?", route="plan,predict") == known


def test_prediction_is_offered_but_never_runs_unasked(agent, make_index):
    answer = agent.ask(MISSING)
    assert (answer.status, answer.answers) == ("no_facts", [])
    assert answer.text.endswith("can be predicted with the route predict.")
    untrained = Agent.open(make_index(facts()).path)
    assert untrained.ask(MISSING).notes == []
    with pytest.raises(InputError, match="tkgqa train kge"):
        untrained.ask(MISSING, route="predict")


def test_a_prediction_never_makes_a_yes_or_a_count(agent):
    answer = agent.ask(f"Does {QUIET} speak {TONGUE}?", route="predict")
    assert (answer.answers, answer.predictions) == (["no"], [])
    assert "if a fact is missing, this one scores 0." in answer.text
    counting = f"How many people speak {TONGUE}?"
    assert agent.ask(counting, route="predict").answers == agent.ask(counting).answers


def test_an_unknown_name_is_not_guessed_at(agent):
    answer = agent.ask("What does Zebulon Quark speak?", route="plan,predict")
    assert (answer.status, answer.answers) == ("not_understood", [])


def test_an_entity_without_a_vector_is_named(agent):
    answer = agent.ask(
        "What is the height of Lone Rock?",
        route="predict",
    )
    assert (answer.answers, answer.predictions) == (["12"], [])
    assert "Lone Rock has no vector" in answer.text


def test_embeddings_that_are_older_than_the_facts_are_refused(isles, tmp_path):
    (file := tmp_path / "more.csv").write_text(
        "\n".join(map(",".join, [("subject", "relation", "object"), *facts(), ("Ivo", "speaks", TONGUE)]))
    )
    with pytest.warns(UserWarning, match="other facts"):
        index = build_index([file], copied(isles, tmp_path).path)
    with pytest.raises(InputError, match="older than the facts"):
        Agent.open(index.path).ask(MISSING, route="predict")


def test_and_or_and_not_are_fuzzy_and_known_facts_score_one(isles):
    session = LocalGraph(isles).session(Time.today())
    run, (quiet,) = SoftRun(isles, session, Links(Embeddings.of(isles))), isles.terms.find(QUIET)
    speaks, makes = (
        f'(subjects (facts _ "speaks" "{TONGUE}"))',
        f'(subjects (facts _ "makes" "{TRADE[QUIET]}"))',
    )
    chance = run.terms(parse(speaks)).score(quiet)
    assert 0 < chance < 1
    for text, expected in (("and", chance), ("or", 1), ("except", 1 - chance)):
        assert run.terms(parse(f"({text} {makes} {speaks})")).score(quiet) == pytest.approx(expected)
    onward = parse(f'(subjects (facts _ "speaks" (objects (facts "{QUIET}" "speaks" _))))')
    neighbour = next(one for one in PEOPLE if HOME[one] == HOME[QUIET] and one not in SILENT)
    guessed, known = run.support(onward, *isles.terms.find(neighbour))
    assert (guessed.row, guessed.subject, known.score, known.object) == (-1, quiet, 1, guessed.object)
    for plan in map(parse, (speaks, f"(and {makes} {speaks})", f"(or {makes} {speaks})")):
        soft, exact = run.terms(plan), SoftRun(isles, session, None).terms(plan)
        assert np.array_equal(soft.terms[soft.scores == 1], exact.terms)
        assert np.array_equal(exact.terms, session.term_ids(plan))


def test_a_plan_over_rows_is_run_exactly_and_links_are_predicted_from_its_things(agent, isles):
    def answer(text):
        return agent._routes.predicting.predictor.of_plan(
            "?", parse(text), 1, LocalGraph(isles).session(Time.today())
        )

    rows = f'(filter (rows (facts _ "lives in" _)) (in [subject_id] (or "{QUIET}" "Nobody At All")))'
    assert (answer(f"(count {rows})").answers, answer(f"(terms {rows})").answers) == (["1"], [QUIET])
    silence = answer(f'(rows (facts "{QUIET}" "speaks" _))')
    assert (silence.status, silence.notes) == ("no_facts", ["only entities are predicted"])
    onward = answer(f'(objects (facts (terms {rows}) "speaks" _))')
    assert (onward.status, onward.answers[0]) == ("predicted", TONGUE)


def test_a_time_window_picks_its_own_answer(sailing):
    asked = [sailing.ask(f"What did {person} visit in 2002?", route="plan,predict") for person in SILENT]
    assert [answer.answers[0] for answer in asked] == [port(person, 2002) for person in SILENT]
    assert {answer.status for answer in asked} == {"predicted"}
    assert "lies outside" in sailing.ask(f"What did {QUIET} visit in 2020?", route="predict").text


def test_every_view_of_an_answer_marks_its_predictions(agent, isles, capsys):
    answer = agent.ask(f"Who speaks {TONGUE}?", route="predict")
    rows = list(csv.DictReader(io.StringIO(to_csv(answer))))
    assert [row["predicted"] == "yes" for row in rows] == answer.predicted
    assert "**Predicted, not known:**" in to_markdown(answer)
    later = shortened(answer, 100_000, offset=answer.predicted.index(True) + 1)
    assert later.answers == [one.answer for one in later.predictions] and all(later.predicted)
    assert main(["ask", str(isles.path), MISSING, "--route", "predict"]) == 0
    assert f"predicted: {QUIET} | speaks | {TONGUE}" in " ".join(capsys.readouterr().out.split())
    why = agent.ask("Why?", history=[MISSING], route="predict")
    assert f"{TONGUE} is predicted from" in why.text


def test_predicting_needs_no_torch(isles):
    code = "import sys, tkgqa; answer = tkgqa.open(sys.argv[1]).ask(sys.argv[2], route='predict'); "
    code += "print(answer.status, 'torch' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", code, isles.path, MISSING], capture_output=True, text=True)
    assert done.stdout == "predicted False\n"


def test_the_reasoner_is_handed_candidates_beside_the_facts(isles, tmp_path):
    index = embed_facts(copied(isles, tmp_path), tmp_path, "cpu")
    with model_server() as server:
        agent = Agent.open(index.path, llm_url=server.url, routes="read,predict")
        server.script[:] = [says(TONGUE)]
        answer = agent.ask(MISSING)
        assert (answer.status, answer.answers, answer.predicted) == ("predicted", [TONGUE], [True])
        assert "a model chose" in answer.text
        assert f"Predicted, not facts. Answer with one only if no fact answers:\n- {TONGUE} (" in prompt_of(
            server.requests[0]
        )
        server.script[:] = [says("Atlantean")]
        answer = agent.ask(MISSING)
        assert (answer.status, answer.answers[0], answer.notes) == ("predicted", TONGUE, [])
        server.script[:] = [says(HOME[QUIET])]
        answer = agent.ask(f"Where does {QUIET} live?")
        assert (answer.status, answer.route, answer.answers) == ("answered", "read", [HOME[QUIET]])


def test_the_model_may_end_with_predictions_that_it_asked_for(isles):
    with model_server() as server:
        plan = f'(objects (facts "{QUIET}" "speaks" _))'
        server.script[:] = [calling("predict_links", plan=plan), calling("answer", result=1)]
        agent = Agent.open(isles.path, llm_url=server.url, llm_trust=True, threshold=1)
        answer = agent.ask(f"What is {QUIET} likely to speak?")
    assert (answer.status, answer.answers[0]) == ("predicted", TONGUE)
