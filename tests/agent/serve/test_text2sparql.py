from agent.agent import Agent
from tests.agent.serve.graphs import LEADER

DATASET = "https://example.org/2025/guild/"


def translated(server, **params):
    return server.get("/text2sparql", params=params)


def test_the_query_gives_the_answer(open_server, guild_folder):
    reply = translated(open_server, dataset="https://example.org/any/", question=LEADER).json()
    query = reply.pop("query")
    assert reply == {"dataset": "https://example.org/any/", "question": LEADER}
    agent = Agent.open(guild_folder, home=open_server.home)
    assert agent.query(query, language="sparql").answers == ["Ada Voss"]


def test_a_question_that_is_not_understood_has_an_empty_query(open_server):
    assert translated(open_server, dataset=DATASET, question="Who is Zorblax?").json()["query"] == ""
    assert translated(open_server, dataset=DATASET).json()["error"]["param"] == "question"


def test_the_dataset_names_the_graph(full_server):
    for dataset in ("guild", DATASET):
        assert "Harbour" in translated(full_server, dataset=dataset, question=LEADER).json()["query"]
    unknown = translated(full_server, dataset="https://example.org/other/", question=LEADER)
    assert (unknown.status_code, unknown.json()["error"]["param"]) == (404, "dataset")
