import random
from collections import Counter

import numpy as np
import pytest

from indices.facts.timing import Timing
from indices.index import Index
from indices.profiling import measure_profile
from indices.relations import RelationRecord
from indices.storage.manifest import read_manifest
from indices.storage.segments import SegmentContent, pack_segment
from indices.storage.writer import writing
from indices.terms import TermKind, TermRecord
from indices.time.value import Time

NEW_TERMS = [
    TermRecord(TermKind.ENTITY, "http://example.org/Lighthouse", "Lighthouse", ("Beacon",)),
    TermRecord(TermKind.TEXT, "fyr", "fyr", language="nb"),
    TermRecord(TermKind.NUMBER, "042", "42", datatype="http://www.w3.org/2001/XMLSchema#integer"),
]


def build(make_index):
    """An index, and its facts by id as (subject, relation, object, year)."""
    chance = random.Random(0)
    drawn = [[chance.randrange(size) for size in (8, 3, 8, 5)] for _ in range(120)]
    rows = list(dict.fromkeys((f"P{s}", f"r{r}", f"P{o}", str(2000 + y)) for s, r, o, y in drawn))
    index = make_index(rows)
    term, relation = index.terms.find, index.relations.find
    return index, {n: (*term(s), relation(r), *term(o), int(y)) for n, (s, r, o, y) in enumerate(rows)}


def update(index, added, removed):
    """Appends a segment and tombstones, as an update would."""
    subjects, relations, objects, years = zip(*added.values(), strict=True)
    times = [Time.of(year) for year in years]
    columns = {
        "id": list(added),
        "subject": subjects,
        "relation": relations,
        "object": objects,
        "timing": [Timing.POINT] * len(added),
        **dict.fromkeys(["start", "end"], tuple(time.lo for time in times)),
        **dict.fromkeys(["start_hi", "end_hi"], tuple(time.hi for time in times)),
        **dict.fromkeys(["start_precision", "end_precision"], tuple(time.precision for time in times)),
    }
    facts = {name: np.array(values, getattr(index.facts, name).dtype) for name, values in columns.items()}
    facts |= {name: np.zeros(len(added), np.int32) for name in ("source", "qualifiers")}
    facts["line"] = np.array(list(added), np.int32)
    relation = RelationRecord("guards", "guards", (), TermKind.ENTITY)
    content = SegmentContent(NEW_TERMS, [relation], facts, ["more.ttl"], ['{"by":"Ivo"}'], len(index.terms))
    with writing(index.path) as writer:
        old = read_manifest(index.path)
        segment = writer.add_arrays("segment", pack_segment(content, index.encoder, lambda *progress: None))
        tombstones = writer.add_arrays("tombstones", {"ids": np.array(removed, np.int64)})
        new = old.model_copy(update={"segments": (*old.segments, segment), "tombstones": (tombstones,)})
        view = Index(index.path, new, index.encoder)
        profile = measure_profile(view.facts, view.terms, view.relations, view.names, index.encoder)
        writer.commit(new.model_copy(update={"profile": writer.add_arrays("profile", profile)}))
    return Index.open(index.path)


@pytest.fixture(scope="module")
def plain(make_index):
    return build(make_index)


@pytest.fixture(scope="module")
def updated(make_index):
    index, facts = build(make_index)
    chance = random.Random(1)
    added = {500 + n: (*(chance.randrange(size) for size in (9, 4, 11)), 1998 + n % 9) for n in range(60)}
    facts |= added
    removed = list(facts)[::4]
    return update(index, added, removed), {id: fact for id, fact in facts.items() if id not in removed}


@pytest.mark.parametrize("state", ["plain", "updated"])
def test_matching_agrees_with_a_scan(request, state):
    index, expected = request.getfixturevalue(state)
    facts, chance = index.facts, random.Random(2)
    assert len(facts) == len(facts.id) == len(expected)
    for _ in range(500):
        pattern = [
            chance.choice([None, chance.choices(range(size), k=chance.choice([0, 1, 1, 1, 3]))])
            for size in (12, 4, 12)
        ]
        subjects, objects = (None if ids is None else np.array(ids, np.int32) for ids in pattern[::2])
        found = facts.id[facts.match(subjects, pattern[1], objects)].tolist()
        fitting = [
            id
            for id, fact in expected.items()
            if all(ids is None or value in ids for value, ids in zip(fact, pattern, strict=False))
        ]
        assert sorted(found) == fitting
        if pattern[1] is not None and all(ids is None or len(ids) == 1 for ids in pattern):
            assert found == sorted(fitting, key=lambda id: expected[id][3])
    for term in range(len(index.terms)):
        roles = [
            2 * fact[1] + side for fact in expected.values() for side in (0, 1) if fact[2 * side] == term
        ]
        assert facts.roles(term) == Counter(roles)


@pytest.mark.parametrize("state", ["plain", "updated"])
def test_some_rows_of_a_column_are_those_of_the_whole(request, state):
    index = request.getfixturevalue(state)[0]
    facts, rows = Index.open(index.path).facts, np.random.default_rng(0).permutation(len(index.facts))
    for name in ("id", "object", "end", "end_precision"):
        assert facts.take(name, rows).tolist() == getattr(index.facts, name)[rows].tolist()


def test_appended_terms_names_and_sources_are_read(updated):
    index, expected = updated
    terms, names, facts = index.terms, index.names, index.facts
    assert (terms.find("beacon"), terms.key(8), terms.aliases(8)) == ((8,), NEW_TERMS[0].key, ("Beacon",))
    assert (terms.language(9), terms.datatype(9)) == ("nb", None)
    assert (terms.number(10), terms.datatype(10)) == (42, NEW_TERMS[2].datatype)
    assert index.relations.find("guards") == 3
    entries, cosines = names.nearest(index.encoder.vector("lighthouse"), len(names))
    assert names.term[entries[0]] == 8
    assert np.allclose(names.vectors(entries) @ index.encoder.vector("lighthouse"), cosines, atol=1e-5)
    for row, id in enumerate(facts.id.tolist()):
        origin = (f"more.ttl:{id}", {"by": "Ivo"}) if id >= 500 else (f"facts.csv:{id + 2}", {})
        assert (facts.source(row), facts.qualifiers(row)) == origin
    assert sum(relation.facts for relation in index.profile.relations) == len(expected)
