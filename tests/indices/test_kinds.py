def kinds_of(index, name):
    return {(kind.noun, kind.basis) for kind in index.kinds.of(index.terms.find(name)[0])}


def members(index, noun):
    return sorted(map(index.terms.name, index.kinds.members(noun).tolist()))


def test_plain_triples_have_kinds_by_their_names_and_relations(make_index):
    index = make_index(
        [
            *((f"Memo {number}", "has author", "Mira Holm") for number in (7, 12, 31)),
            ("Mira Holm", "mayor of", "Eastport"),
            ("Mira Holm", "works at", "Tern"),
            ("Mira Holm", "visited", "Westlow"),
            ("Tern", "home port", "Eastport"),
        ]
    )
    assert kinds_of(index, "Memo 12") == {("memo", "name")}
    assert kinds_of(index, "Mira Holm") == {("author", "relation"), ("mayor", "relation")}
    assert kinds_of(index, "Tern") == kinds_of(index, "Westlow") == set()
    assert members(index, "Ports") == ["Eastport"]


def test_a_class_has_the_members_of_those_below_it(make_index):
    index = make_index([("Tern", "type", "Ferry"), ("Auk", "type", "Ship"), ("Ferry", "subclass of", "Ship")])
    assert (members(index, "ships"), members(index, "ferries")) == (["Auk", "Tern"], ["Tern"])


def test_a_table_gives_kinds_by_its_noun_and_its_headings(make_index):
    index = make_index("date,home_team,away_team\n2020-07-04,Tern,Gull\n2021-07-03,Gull,Auk\n", event="match")
    assert members(index, "teams") == ["Auk", "Gull", "Tern"]
    assert kinds_of(index, "Tern") == {("home team", "heading"), ("team", "heading")}
    assert [(kind.basis, len(kind.members)) for kind in index.kinds.named("matches")] == [("table", 2)]
