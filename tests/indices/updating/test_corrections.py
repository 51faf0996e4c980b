import pytest

import tkgqa
from indices.errors import InputError
from tests.indices.rdf.turtle import with_prefixes

pytestmark = pytest.mark.filterwarnings("ignore:.*replace")

FACTS = """subject,relation,object,start,end
Mira Holm,salary,100,2019,
Ivo Park,salary,90,2015,
Ivo Park,leads,Tern,2015,2018
Mira Holm,leads,Tern,2019,
"""
LOG = "date,shop,amount\n2024-01-05,Kiosk,4\n2024-01-05,Tram,3\n2024-01-06,Kiosk,4\n2024-01-20,Kiosk,1\n"
BOATS = ":ada :owns [ :height 12 ] , [ :height 12 ] .\n:bo :owns [ :height 30 ] .\n"


def total(agent, relation):
    return agent.query(f'(sum (facts _ "{relation}" _))').answers[0]


@pytest.mark.parametrize("name", ["facts.csv", "copy.csv"])
def test_an_edited_file_of_facts_corrects_values_ends_and_objects(write, tmp_path, name):
    agent = tkgqa.index(write("facts.csv", FACTS), tmp_path / "index")
    assert agent.add(write(name, FACTS.replace("100", "110")))["removed"] == 1
    agent.add(write(name, FACTS.replace("100", "110").replace("2018", "2020")))
    assert total(agent, "salary") == "200"
    assert [fact.end for fact in agent.query('(facts "Ivo Park" "leads" _)').evidence] == ["2020"]
    with_notes = (
        FACTS.replace("100", "110").replace("2018", "2020").replace("\n", ",a\n").replace("end,a", "end,note")
    )
    agent.add(write(name, with_notes))
    agent.add(write(name, with_notes.replace("Tern,2019", "Gull,2019")))
    assert (agent.info()["facts"], agent.query('(objects (facts "Mira Holm" "leads" _))').answers) == (
        4,
        ["Gull"],
    )


def test_a_known_key_in_another_file_corrects_a_value_and_adds_to_a_list(write, tmp_path):
    agent = tkgqa.index(write("facts.csv", FACTS), tmp_path / "index")
    agent.add(
        write(
            "fix.csv",
            "subject,relation,object,start,end\nMira Holm,salary,110,2019,\nMira Holm,leads,Gull,2019,\n",
        )
    )
    assert (total(agent, "salary"), agent.info()["facts"]) == ("200", 5)


@pytest.mark.parametrize(
    ("text", "edited"),
    [
        (FACTS, FACTS.replace("Tern,2015", "Tern,2014")),
        (
            "subject,relation,object,date\nKiosk,paid,4,2024-01-05\n",
            "subject,relation,object,date\nKiosk,paid,5,2024-01-05\n",
        ),
        (LOG, LOG.replace("05,Tram", "07,Bus")),
    ],
)
def test_what_may_be_new_or_a_correction_stops_and_names_the_ways_on(write, tmp_path, text, edited):
    agent = tkgqa.index(write("data.csv", text), tmp_path / "index")
    with pytest.raises(InputError, match=r"Cannot tell.*data\.csv:\d.*tkgqa sync.*--keep-both"):
        agent.add(write("data.csv", edited))
    assert len(agent.history()) == 1
    counts = agent.add(tmp_path / "data.csv", keep_both=True)
    assert (counts["added"], counts["removed"]) == (1, 0)


def test_an_edited_table_without_a_key_is_not_counted_twice(write, tmp_path):
    agent = tkgqa.index(write("log.csv", LOG), tmp_path / "index")
    agent.add(write("log.csv", LOG.replace("Tram,3", "Tram,5")))
    agent.add(
        write("log.csv", LOG.replace("Tram,3", "Tram,5").replace("\n", ",Oslo\n").replace("t,Oslo", "t,city"))
    )
    assert agent.query("SELECT sum(amount), count(city) FROM log", language="sql").table.rows == [[14, 4]]


def test_a_corrected_end_replaces_its_row(write, tmp_path):
    terms = (
        "post,holder,from,to\nMayor,Ada,2001,2004\nMayor,Bo,2005,2009\nMayor,Ada,2010,\nClerk,Cy,2001,2012\n"
    )
    agent = tkgqa.index(write("terms.csv", terms), tmp_path / "index")
    agent.add(write("fix.csv", "post,holder,from,to\nMayor,Bo,2005,2008\n"))
    assert agent.query("SELECT \"to\" FROM terms WHERE holder = 'Bo'", language="sql").answers == ["2008"]


def test_blank_nodes_are_known_again_in_an_edited_file(write, tmp_path):
    agent = tkgqa.index(write("boats.ttl", with_prefixes(BOATS)), tmp_path / "index")
    assert agent.add(write("boats.ttl", with_prefixes(f"# Checked.\n{BOATS}")))["added"] == 0
    more = write("boats.ttl", with_prefixes(f":cy :owns [ :height 1 ] .\n{BOATS}"))
    assert [agent.add(more)["added"] for _ in range(2)] == [2, 0]
    with pytest.raises(InputError, match="Cannot tell"):
        agent.add(write("boats.ttl", more.read_text().replace("30", "31")))
    agent.sync()
    assert total(agent, "height") == "56"
    assert agent.query("SELECT (SUM(?h) AS ?t) { ?b :height ?h }", language="sparql").answers == ["56"]


def test_a_build_does_not_silently_drop_updates(write, tmp_path):
    facts, folder = write("facts.csv", FACTS), tmp_path / "index"
    more = write("more.csv", "subject,relation,object\nBo Lind,leads,Gull\n")
    tkgqa.index(facts, folder).add(more)
    agent = tkgqa.index([facts, more], folder)
    agent.add(write("late.csv", "subject,relation,object\nCy Voss,leads,Auk\n"))
    agent.close_fact("Mira Holm", "leads", end="2024")
    with pytest.raises(InputError, match=r"lose the 1 added from late\.csv, and the 1 closed.*--force"):
        tkgqa.index(facts, folder)
    assert tkgqa.open(folder).info()["facts"] == 6
    assert tkgqa.index(facts, folder, force=True).info()["facts"] == 4
