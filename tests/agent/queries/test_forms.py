"""Logical forms, from a tuned model on a server or from a chat model."""

import pytest

from agent.agent import Agent
from agent.routes.sparql.alignment import Aligner
from agent.routes.sparql.catalogs import Catalogs
from agent.routes.sparql.fitting import fitted
from agent.routes.sparql.neighbourhood import Neighbourhood
from agent.routes.sparql.parts import SERVED_NAME
from agent.routes.sparql.vocabulary import Listed, Resource, Vocabulary
from indices.errors import InputError
from retriever.local import LocalGraph
from retriever.sexpr.text import form_text, read_form
from retriever.sparql.outline import Outline
from tests.agent.model_server import calling
from tests.agent.queries.studio import DIRECTOR, QUERY

FORM = "(JOIN (R [directed by]) [Amber Harbour])"


@pytest.fixture
def tuned(writing):
    return lambda *forms: writing(*(f"From [it].\nForm: {form}" for form in forms), sparql_model=SERVED_NAME)


@pytest.fixture(scope="module")
def graph(studio):
    return LocalGraph(studio)


def test_names_are_aligned_and_the_form_is_run(tuned, server):
    agent = tuned("(JOIN (R [theater play director]) [amber harbor])")
    answer = agent.ask(DIRECTOR)
    assert (answer.route, answer.answers, answer.evidence_total) == ("sparql", ["Ada Voss"], 1)
    assert (
        agent.query(answer.sparql, language="sparql").answers
        == agent.query(answer.plan).answers
        == ["Ada Voss"]
    )
    assert server.requests[0]["messages"][-1]["content"] == DIRECTOR


def test_later_candidates_stand_in_for_one_that_does_not_fit(tuned, server):
    agent = tuned("(JOIN (R", FORM.replace("directed by", "lives in"), FORM.replace("Amber", "Grey"), FORM)
    assert agent.ask(DIRECTOR).answers == ["Ada Voss"]
    assert [request["temperature"] > 0 for request in server.requests] == [False, True, True, True]


@pytest.mark.parametrize("relation", ["directed by", "director"])
def test_a_missing_fact_is_not_made_up_from_another_relation(tuned, server, relation):
    answer = tuned(f"(JOIN (R [{relation}]) [Lost Folio])").ask("Who directed Lost Folio?")
    assert (answer.status, len(server.requests)) == ("no_facts", 1)


def test_the_neighbourhood_turns_a_relation_round_and_says_so(tuned):
    answer = tuned("(JOIN (R [lives in]) (JOIN [directed by] [Amber Harbour]))").ask(
        "Where does the director of Amber Harbour live?"
    )
    assert answer.answers == ["Norhaven"]
    assert '"directed by" was read the other way round' in answer.text


def test_the_neighbourhood_rules_out_the_nearest_relation_by_embedding(graph):
    own = Catalogs(graph).vocabulary()
    names = [Resource("lives in", "place of residence"), Resource("written by", "place of writing")]
    vocabulary = Vocabulary(own.entities, Listed(names, graph.encoder), own.classes)
    form = read_form("(JOIN (R [the place of writing]) [Norhaven])")
    assert Aligner(vocabulary).align(form).form.relation == "written by"
    assert (
        form_text(Aligner(vocabulary, Neighbourhood(graph)).align(form).form) == "(JOIN [lives in] Norhaven)"
    )


def test_a_pattern_of_sparql_is_turned_round_too(graph):
    around, turned = Neighbourhood(graph), "SELECT ?x { ?x relation:directed%20by entity:Amber%20Harbour }"
    query, relations = fitted(Outline(turned, graph), graph, around)
    assert (relations, query.index("Amber") < query.index("directed")) == (("directed by",), True)
    assert fitted(Outline(QUERY, graph), graph, around) == (QUERY, ())
    with pytest.raises(InputError, match="nothing of that kind"):
        fitted(Outline(QUERY.replace("directed%20by", "lives%20in"), graph), graph, around)


@pytest.mark.parametrize(
    ("question", "form"),
    [
        (DIRECTOR, "[Ada Voss]"),
        (DIRECTOR, FORM.replace("directed by", "boiling point")),
        ("Who owns Amber Harbour?", FORM.replace("directed by", "owned by")),
        ("Who owns Amber Harbour?", FORM),
        ("Who directed the plays written by Ada Voss?", "(JOIN [written by] [Ada Voss])"),
        ("Who directed Hamlet?", FORM),
        ("Who directed Amber Castle?", FORM.replace("Harbour", "Castle")),
        ("Who was the first to visit Tern Sound?", "(JOIN [visited] [Tern Sound])"),
        ("Who visited Tern Sound in 2006?", "(JOIN [visited] [Tern Sound])"),
        ("How many people visited Tern Sound?", "(JOIN [visited] [Tern Sound])"),
        ("Who never visited Tern Sound?", "(JOIN [visited] [Tern Sound])"),
    ],
)
def test_a_form_that_does_not_keep_to_the_question_is_declined(tuned, question, form):
    answer = tuned(form).ask(question)
    assert (answer.status, answer.answers) == ("not_understood", [])


@pytest.mark.parametrize(
    ("question", "form", "answers"),
    [
        (
            "Who was the first to visit Tern Sound?",
            "(ARGMIN (JOIN [visited] [Tern Sound]) @time)",
            ["Ada Voss"],
        ),
        ("Who visited Tern Sound in 2006?", "(TC (JOIN [visited] [Tern Sound]) @time 2006)", ["Ben Oake"]),
        ("How many people visited Tern Sound?", "(COUNT (JOIN [visited] [Tern Sound]))", ["2"]),
        (
            "Which comedy did Ada Voss direct?",
            "(AND [comedy] (JOIN [directed by] [Ada Voss]))",
            ["Amber Harbour"],
        ),
    ],
)
def test_operators(tuned, question, form, answers):
    assert tuned(form).ask(question).answers == answers


def test_a_chat_model_stands_in_and_repairs_its_form(writing, server):
    agent = writing(
        "(JOIN (R [boiling point]) [Amber Harbour])", f"Then (surely): `{FORM}`", sparql_writer="chat-form"
    )
    assert agent.ask(DIRECTOR).answers == ["Ada Voss"]
    guide, prompt, _, told = (message["content"] for message in server.requests[-1]["messages"])
    assert "S-expression" in guide
    assert '"Amber Harbour": subject of "directed by"' in prompt
    assert 'no relation "boiling point"' in told


def test_the_model_may_have_the_tuned_writer_draft_its_query(writing, server):
    script = calling("draft_query"), f"Form: {FORM}", calling("answer", result=1)
    agent = writing(*script, routes="plan", sparql_model=SERVED_NAME, llm_trust=True, threshold=1)
    agent = Agent(agent._resources)  # With a planner of its own, which the threshold makes decline.
    assert agent.ask(DIRECTOR).answers == ["Ada Voss"]
    assert [request["model"] for request in server.requests] == ["only", SERVED_NAME, "only"]
