import random
import threading
import warnings
from collections import Counter
from functools import partial

import numpy as np
import polars as pl
import pytest

import tkgqa
from indices.encoder import Encoder
from indices.errors import InputError
from indices.index import Index
from indices.updating import compacting

HEADER = "subject,relation,object,start,end,role\n"
STAFF = """Mira Holm,works at,Tern,2019-03-05,,pilot
Ivo Park,works at,Tern,2015,2018,
Ivo Park,wrote,1984,,,
Ivo Park,wrote,Dry Fen,,,
Ivo Park,height,181,,,
"""


@pytest.fixture
def file(tmp_path):
    def write(rows, header=HEADER, name="change.csv"):
        (tmp_path / name).write_text(header + rows, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def agent(file, tmp_path):
    return tkgqa.index(file(STAFF, name="staff.csv"), tmp_path / "index")


def index_of(agent):
    return agent._resources.index


def held(agent):
    answer = agent.query("(facts _ _ _)")
    return [(f.subject, f.relation, f.object, f.start, f.end, f.qualifiers) for f in answer.evidence]


def changed(counts):
    return {name: count for name, count in counts.items() if count}


def test_added_facts_are_answered_and_cited_and_the_others_stay(agent, file):
    before = held(agent)
    new = file("Zoë Brandt,WORKS_AT,Tern,2021,,\nIvo Park,works at,Tern,2015,2018,\n")
    assert changed(agent.add(new)) == {"added": 1, "unchanged": 1}
    assert [fact for fact in held(agent) if fact[0] != "Zoë Brandt"] == before
    for reader in (agent, tkgqa.open(index_of(agent).path)):
        answer = reader.ask("Where does Zoe Brandt work?")
        assert (answer.answers, answer.evidence[0].source) == (["Tern"], "change.csv:2")
    assert (agent.info()["relations"], agent.info()["entities"]) == (3, 6)


def test_a_repeated_change_writes_nothing(agent, file):
    new = file("Zoë,works at,Tern,2021,,\n")
    agent.add(new)
    manifest = index_of(agent).manifest
    assert (changed(agent.add(new)), index_of(agent).manifest) == ({"unchanged": 1}, manifest)
    assert changed(agent.remove(new)) == {"removed": 1}
    with pytest.warns(UserWarning, match=r"does not hold.*change\.csv:2"):
        assert changed(agent.remove(new)) == {"unchanged": 1}
    assert agent.ask("Where does Zoë work?").answers == []


def test_only_new_names_are_embedded(agent, file, monkeypatch):
    encoded, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, texts: encoded.extend(texts) or encode(self, texts))
    tkgqa.open(index_of(agent).path).add(file("Zoë,works at,Tern,,,\nZoë,admires,Ivo Park,,,\n"))
    assert sorted(encoded) == ["Zoë", "admires"]


def test_a_known_relation_keeps_its_kind_and_its_open_end(file, tmp_path):
    first = file(STAFF + "Ivo Park,won,Cup,2001,,\n", name="staff.csv")
    agent = tkgqa.index(first, tmp_path / "index", open_end={"won": "point"})
    agent.add(file("Bo,wrote,1984,,,\nBo,won,Cup,2002,,\nBo,height,181.0,,,\n"))
    assert agent.query('(subjects (facts _ "wrote" "1984"))').answers == ["Ivo Park", "Bo"]
    assert ("Bo", "won", "Cup", "2002", "2002", {}) in held(agent)
    assert len(index_of(agent).terms.find("181")) == 1
    with pytest.raises(InputError, match="'tall' is not a number"):
        agent.add(file("Cy,height,tall,,,\n"))


@pytest.mark.parametrize("role", ["pilot", ""])
def test_a_row_with_an_end_closes_the_ongoing_fact(agent, file, role):
    ended = file(f"Mira Holm,works at,Tern,2019-03-05,2023-01-31,{role}\n")
    assert changed(agent.add(ended)) == {"closed": 1}
    assert changed(agent.add(ended)) == {"unchanged": 1}
    assert changed(agent.add(file(STAFF))) == {"unchanged": 5}
    own = [fact for fact in held(agent) if fact[0] == "Mira Holm"]
    assert own == [("Mira Holm", "works at", "Tern", "2019-03-05", "2023-01-31", {"role": "pilot"})]
    assert agent.ask("Who works at Tern now?").status == "no_facts"


def test_a_fact_is_closed_by_name(agent, file):
    agent.add(file("Mira Holm,works at,Gull,2020,,\n"))
    for arguments, end, message in [
        (("Mira Holm", "works at"), "2024", "several objects. Name one: Tern, Gull"),
        (("Mira Holm", "works at", "Tern"), "2018", "began after 2018"),
        (("Ivo Park", "works at", "Tern"), "2024", "not among the ongoing"),
        (("Nobody", "works at"), "2024", "nothing named 'Nobody'"),
        (("Mira Holm", "sails"), "2024", "no relation 'sails'"),
        (("Mira Holm", "works at", "Tern"), "03/04/2024", "day from the month"),
    ]:
        with pytest.raises(InputError, match=message):
            agent.close_fact(*arguments, end=end)
    assert changed(agent.close_fact("mira holm", "works at", "Tern", end="5 May 2023")) == {"closed": 1}
    assert changed(agent.close_fact("Mira Holm", "works at", "Tern", end="2023-05-05")) == {"unchanged": 1}
    (fact,) = agent.ask("When did Mira Holm work at Tern?").evidence
    assert (fact.end, fact.source, fact.qualifiers) == ("2023-05-05", "staff.csv:2", {"role": "pilot"})


def test_an_entity_may_go_by_its_name_unless_two_have_it(file, tmp_path):
    labels = file("E1,Li Wei\nE2,Li Wei\nE3,Tern\n", "", "labels.csv")
    agent = tkgqa.index(file("E1,leads,E3,,,\nE2,owns,E3,,,\n"), tmp_path / "index", labels=labels)
    agent.add(file("E4,owns,Tern,,,\n"), labels=file("E4,Li Wei\n", "", "labels.csv"))
    assert agent.query('(subjects (facts _ "owns" "E3"))').answer_ids == ["E2", "E4"]
    with pytest.raises(InputError, match=r"several entities.*E1, E2, E4"):
        agent.add(file("Li Wei,owns,Gull,,,\n"))
    agent.add(file("E1,leads,E3,,,\n"), labels=file("E3,Tern Shipping\n", "", "labels.csv"))
    assert agent.ask("Who leads Tern Shipping?").answer_ids == ["E1"]


def test_a_like_table_is_read_with_the_earlier_flags(file, tmp_path):
    header = "date,first_boat,second_boat,course\n"
    races = file("2020-07-04,Tern,Gull,Sound\n2021-07-03,Gull,Auk,Bay\n", header)
    agent = tkgqa.index(races, tmp_path / "index", event="race")
    assert changed(agent.add(file("3 July 2021,Gull,Auk,Bay\n2022-07-02,Auk,Tern,Bay\n", header))) == {
        "added": 1,
        "unchanged": 1,
    }
    assert changed(agent.remove(file("2020-07-04,Tern,Gull,Sound\n", header))) == {"removed": 1}
    assert changed(agent.add(file("Tern,built by,Ivo,,,\n"))) == {"added": 1}
    assert agent.ask("Who did Tern race?").answers == ["Auk"]


def test_an_index_may_be_emptied_and_filled_again(agent, file):
    agent.remove(file(STAFF))
    assert (agent.info()["facts"], agent.ask("Who works at Tern?").answers) == (0, [])
    agent.add(pl.DataFrame({"subject": ["Bo"], "relation": ["works at"], "object": ["Tern"]}))
    assert agent.ask("Who works at Tern?").answers == ["Bo"]


def test_bad_rows_change_nothing(agent, file):
    manifest = index_of(agent).manifest
    for change in (agent.add, agent.remove):
        with pytest.raises(InputError, match="1 bad row"):
            change(file(STAFF + "Bo,works at,Tern,soon,,\n"))
    assert Index.open(index_of(agent).path).manifest == manifest


def test_writers_take_turns_and_none_is_lost(agent, file):
    files = [file(f"P{n},works at,Tern,,,\n", name=f"{n}.csv") for n in range(4)]
    writers = [threading.Thread(target=tkgqa.open(index_of(agent).path).add, args=[own]) for own in files]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, writers))
    assert tkgqa.open(index_of(agent).path).info()["facts"] == 9


def test_embedded_facts_follow_an_update(agent, file):
    agent.embed(device="cpu")
    agent.add(file("Zoë Brandt,works at,Kestrel,2021,,\n"))
    assert "groups" in agent.info()["parts"]
    assert "Kestrel" in str(tkgqa.open(index_of(agent).path).search("Where does Zoë Brandt work?"))


@pytest.mark.parametrize("most_changed", [0.25, 100])
def test_any_series_of_changes_equals_a_build(file, tmp_path, monkeypatch, most_changed):
    monkeypatch.setattr(compacting, "_MOST_CHANGED", most_changed)
    monkeypatch.setattr(compacting, "_MOST_SEGMENTS", 3)
    chance = random.Random(5)

    def row(people):
        start = chance.choice(["", *map(str, range(2000, 2004))])
        end, role = start and str(int(start) + chance.randrange(2)), chance.choice(["", "", "a", "b"])
        one, other = chance.choices(range(people), k=2)
        return f"P{one},{chance.choice(['met', 'paid', 'led'])},P{other},{start},{end},{role}\n"

    live = dict.fromkeys(row(5) for _ in range(30))
    agent, ids = tkgqa.index(file("".join(live)), tmp_path / "index"), {}
    for step in range(12):
        rows = [*chance.sample(list(live), 2), *(row(5 + step) for _ in range(2))]
        with warnings.catch_warnings(action="ignore"):
            (agent.remove if step % 3 == 2 else partial(agent.add, keep_both=True))(file("".join(rows)))
        live = {r: None for r in live if r not in rows} if step % 3 == 2 else live | dict.fromkeys(rows)
        own, built = index_of(agent), index_of(tkgqa.index(file("".join(live)), tmp_path / "built"))
        assert Counter(described(own).values()) == Counter(described(built).values())
        assert all(
            ids.setdefault(term, own.terms.key(term)) == own.terms.key(term) for term in range(len(own.terms))
        )
        assert {p.words: (p.facts, p.subjects, p.objects) for p in own.profile.relations} == {
            p.words: (p.facts, p.subjects, p.objects) for p in built.profile.relations
        }
        for term in range(len(own.terms)):
            rows = own.facts.match(np.array([term]), [0], None)
            assert rows.tolist() == sorted(
                np.flatnonzero((own.facts.subject == term) & (own.facts.relation == 0)),
                key=lambda r: (own.facts.start[r], own.facts.id[r]),
            )
            assert (
                sum(own.facts.roles(term).values())
                == (own.facts.subject == term).sum() + (own.facts.object == term).sum()
            )
        assert len(own.manifest.segments) <= 3 and len(described(own)) == len(live)


def described(index):
    facts, name = index.facts, index.terms.name
    return {
        facts.id[r]: (
            *(name(facts.subject[r]), index.relations.name(facts.relation[r]), name(facts.object[r])),
            *(facts.timing[r], facts.start[r], facts.end[r], str(facts.qualifiers(r))),
        )
        for r in range(len(facts))
    }
