import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

import tkgqa
from indices.encoder import Encoder
from indices.index import Index
from indices.storage.writer import writing
from indices.tables.graph import vocabulary
from indices.tables.graph.naming import graph_names

FILES = {
    "customers.csv": "id,name,city\n1,Alder,Oslo\n2,Birch,Kiel\n3,Cedar,oslo\n",
    "orders.csv": "id,customer_id,date,amount\n1,2,2024-01-05,10\n2,2,2024-01-05,10\n3,1,2024-02-01,4\n",
}


@pytest.fixture
def build(tmp_path):
    def make(files=FILES, **options):
        (tmp_path / "data").mkdir(exist_ok=True)
        for name, text in files.items():
            (tmp_path / "data" / name).write_text(text, encoding="utf-8")
        return tkgqa.index(tmp_path / "data", tmp_path / "index", **options)

    return make


def objects(agent, subject, relation):
    return agent.query(f'(objects (facts {subject} "{relation}" _))').answers


def test_rows_are_nodes_of_their_own_table_and_foreign_keys_are_edges(build):
    agent = build()
    assert objects(agent, '"order 1"', "customer") == ["Birch"]
    assert objects(agent, '"Alder"', "amount") == []
    assert agent.query('(subjects (facts _ "city" "Oslo"))').answer_ids == ["customers/1", "customers/3"]
    (fact,) = agent.query('(facts "order 3" "amount" _)').evidence
    assert (fact.object, fact.start, fact.source) == ("4", "2024-02-01", "orders.csv:4")
    assert agent.ask("What is the city of Birch?").answers == ["Kiel"]
    assert agent.query("SELECT (COUNT(*) AS ?n) { ?s ?p 10 }", language="sparql").answers != ["0"]
    names = graph_names(agent._resources.index.tables)
    assert (names["orders"].relations["amount"], names["orders"].relations["id"]) == ("amount", "order id")


@pytest.mark.parametrize("options", [{}, {"subject": "shop"}, {"event": "purchase"}])
def test_equal_amounts_stay_apart(build, options):
    agent = build({"spending.csv": "shop,amount\nKiosk,10\nKiosk,10\nKiosk,4\nTram,1\n"}, **options)
    assert agent.ask("What is the total amount?").answers == ["25"]


def test_the_view_is_made_when_facts_are_first_needed_and_only_once(build, tmp_path, monkeypatch):
    agent = build()
    revision = agent._resources.index.parts.revision
    assert agent.query("SELECT sum(amount) FROM orders", language="sql").answers == ["24"]
    assert agent.schema() and Index.open(tmp_path / "index").manifest.view_is_due
    waiting = tkgqa.open(tmp_path / "index")
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda _: objects(agent, '"Birch"', "city"), range(2))) == [["Kiel"]] * 2
    monkeypatch.setattr(Encoder, "encode", None)
    for reader in (waiting, tkgqa.open(tmp_path / "index")):
        assert objects(reader, '"Birch"', "city") == ["Kiel"]
    assert Index.open(tmp_path / "index").parts.revision == revision


def test_the_view_stays_in_memory_where_it_cannot_be_stored(build, tmp_path):
    agent = build()
    with writing(tmp_path / "index"):
        assert objects(agent, '"Birch"', "city") == ["Kiel"]
    assert Index.open(tmp_path / "index").manifest.view_is_due


def test_a_reader_of_a_replaced_index_leaves_the_new_one_alone(build, tmp_path):
    old = build()
    build({"customers.csv": FILES["customers.csv"].replace("Kiel", "Riga")})
    assert objects(old, '"Birch"', "city") == ["Kiel"]
    assert objects(tkgqa.open(tmp_path / "index"), '"Birch"', "city") == ["Riga"]


def test_ids_and_notes_are_not_embedded_and_names_only_up_to_a_limit(build, monkeypatch):
    encoded, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, texts: encoded.extend(texts) or encode(self, texts))
    monkeypatch.setattr(vocabulary, "MOST_EMBEDDED", 4)
    towns = ["Oslo", "Oslo", "Oslo", "Kiel", "Kiel", "Riga", "Turku", "Visby"]
    rows = [
        f"T-{at},{town},the parcel number {at} was left with a neighbour as nobody was at home"
        for at, town in enumerate(towns)
    ]
    agent = build({"tickets.csv": "\n".join(["ticket_id,town,note", *rows])})
    assert not [text for text in encoded if text]
    assert len(agent.query('(subjects (facts _ "town" "Visby"))').answers) == 1
    assert "Oslo" in encoded and "Visby" not in encoded
    assert not [text for text in encoded if "T-" in text or "parcel" in text]


def test_a_file_of_facts_may_name_a_table_s_things(build):
    agent = build(
        FILES | {"links.csv": "subject,relation,object,start,end\nBirch,hosted,Fair,2020,\n"},
        open_end={"hosted": "point"},
    )
    assert objects(agent, '(subjects (facts _ "hosted" "Fair"))', "city") == ["Kiel"]
    assert agent.query('(facts _ "hosted" _)').evidence[0].end == "2020"


def test_rdf_and_tables_share_an_index(build):
    agent = build(
        FILES | {"g.ttl": "<http://example.org/tern> <http://example.org/flag> <http://example.org/blue> ."}
    )
    assert objects(agent, '"Birch"', "city") == ["Kiel"]
    assert agent.query("ASK { ?s <http://example.org/flag> ?o }", language="sparql").answers == ["yes"]


def test_labels_name_the_ids_in_a_table(build, tmp_path):
    (tmp_path / "labels.csv").write_text("id,name\nE1,Mira Holm\nT1,Nets\n")
    agent = build(
        {"staff.csv": "person,team\nE1,T1\nE2,T1\n"}, subject="person", labels=tmp_path / "labels.csv"
    )
    assert objects(agent, '"Mira Holm"', "team") == ["Nets"]


def test_a_database_url_is_recorded_without_its_query(tmp_path):
    pytest.importorskip("sqlalchemy")
    with sqlite3.connect(tmp_path / "shop.db") as connection:
        connection.executescript("CREATE TABLE towns (name TEXT); INSERT INTO towns VALUES ('Oslo')")
    connection.close()
    agent = tkgqa.index(f"sqlite:///{tmp_path}/shop.db?password=hush", tmp_path / "index")
    assert agent.tables()["towns"]["rows"] == 1
    assert "hush" not in (tmp_path / "index" / "manifest.json").read_text()


def test_an_edited_schema_changes_the_view(build, tmp_path):
    (tmp_path / "schema.toml").write_text('[customers]\nlabel = "city"\n')
    assert objects(build(schema=tmp_path / "schema.toml"), '"order 1"', "customer") == ["Kiel"]


def test_the_facts_of_tables_can_be_searched(build):
    agent = build()
    agent.embed(device="cpu")
    assert "Kiel" in str(agent.search("What is the city of Birch?", top_k=3))


@pytest.mark.parametrize(
    ("text", "question", "message"),
    [
        ("name,amount\nAlder,$100\nBirch,€200\n", "What is the total amount?", "different units"),
        (
            "name,amount,currency\nAlder,100,USD\nBirch,200,EUR\n",
            "What is the total amount?",
            "different units",
        ),
        ("name;amount\nAlder;1.234\nBirch;7\n", "What is the total amount?", "--decimal-comma"),
        (
            "name,amount,date\nAlder,5,03/04/2024\nBirch,7,01/02/2023\n",
            "What was the amount of Alder in April 2024?",
            "--day-first",
        ),
    ],
)
def test_a_column_that_cannot_be_computed_on_blocks_only_what_needs_that(build, text, question, message):
    agent = build({"deals.csv": text}, subject="name")
    answer = agent.ask(question)
    assert (answer.status, answer.answers) == ("not_understood", []) and message in answer.text
    assert len(objects(agent, '"Birch"', "amount")) == 1


def test_an_answer_names_the_cells_that_it_left_out(build):
    rows = "".join(f"P{number},{number}0\n" for number in range(1, 7))
    answer = build({"staff.csv": f"name,salary\n{rows}Q,tbc\n"}).ask("What is the total salary?")
    assert answer.answers == ["210"] and '"tbc" at staff.csv:8' in answer.text
