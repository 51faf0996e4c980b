"""An invented plant nursery as RDF: classes, categories, and prices that stand on nodes of their own."""

_HEAD = """
@prefix : <http://example.org/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Plant rdfs:subClassOf :Product .
:Workshop rdfs:subClassOf :Product .
"""
_GROWERS = [
    ("Verhagen Stock", "Netherlands", "Boskoop"),
    ("Lindeman Roots", "Netherlands", "Aalsmeer"),
    ("Vivai Sorrel", "Italy", "Pistoia"),
    ("Quinta Alva", "Portugal", "Sintra"),
]
_PLANTS = [  # name, categories, grower, price, height, weight
    ("Silver Lace FN110", "Fern", "Verhagen Stock", 12, 40, 3),
    ("Royal Plume FN120", "Fern", "Vivai Sorrel", 19, 90, 7),
    ("Hart Tongue FN130", "Fern Evergreen", "Quinta Alva", 8, 30, 2),
    ("Moon Moth OR210", "Orchid", "Lindeman Roots", 34, 55, 1),
    ("Tiger Slipper OR220", "Orchid", "Vivai Sorrel", 48, 35, 4),
    ("Desert Barrel CA310", "Cactus Evergreen", "Quinta Alva", 5, 20, 9),
    ("Blue Column CA320", "Cactus Evergreen", "Vivai Sorrel", 61, 140, 22),
]
_WORKSHOPS = [("Pruning Basics", 40), ("Grafting Day", 55)]
_STAFF = [  # name, team, specialty, telephone
    ("Anouk Brill", "Sales", "Fern", "555 0101"),
    ("Anouk Dressel", "Dispatch", "Orchid", "555 0102"),
    ("Piet Dressel", "Sales", "Cactus", "555 0103"),
    ("Yara Colm", "Dispatch", "Fern", "555 0104"),
    ("Olaf Tenn", "Propagation", "Orchid", "555 0105"),
]


def _iri(name):
    return ":" + name.replace(" ", "")


def _thing(name, sort, *properties):
    return "; ".join([f'{_iri(name)} a :{sort}; rdfs:label "{name}"', *properties]) + " ."


def turtle(workshop_currency="EUR"):
    def price(amount, currency="EUR"):
        return f':price [ :value {amount}; :currency "{currency}" ]'

    lines = [_thing(name, "Category") for name in ("Fern", "Orchid", "Cactus", "Evergreen")]
    lines += [_thing(name, "Team") for name in ("Sales", "Dispatch", "Propagation")]
    lines += [_thing(name, "Country") for name in ("Netherlands", "Italy", "Portugal")]
    for name, country, city in _GROWERS:
        lines.append(_thing(name, "Grower", f":country {_iri(country)}", f':city "{city}"'))
    for name, categories, grower, amount, height, weight in _PLANTS:
        sorted_into = ":category " + ", ".join(map(_iri, categories.split()))
        measures = f":height {height}; :weight {weight}"
        lines.append(_thing(name, "Plant", sorted_into, f":grower {_iri(grower)}", price(amount), measures))
    lines += [_thing(name, "Workshop", price(amount, workshop_currency)) for name, amount in _WORKSHOPS]
    for name, team, specialty, phone in _STAFF:
        work = f":worksIn {_iri(team)}; :specialty {_iri(specialty)}"
        lines.append(_thing(name, "Employee", work, f':telephone "{phone}"'))
    return _HEAD + "\n".join(lines)
