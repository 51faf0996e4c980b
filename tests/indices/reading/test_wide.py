import json

import pytest

from indices.errors import InputError

STAFF = 'name,team,salary,born,since\nMira,Nets,"1,200.50",1990-04-01,2019\nIvo,,900,,2021\n'
YEARS = "Town,Region,2019,2020 [YR2020]\nEastport,Coast,120,130\nWestlow,Hills,,95\n"
RACES = "date,first_boat,second_boat,course,laps\n2020-07-04,Tern,Gull,Sound,3\n2021-07-03,Gull,Auk,,4\n"


def test_each_other_column_is_a_relation(facts):
    expected = [
        "Mira|team|Nets ongoing 2019",
        "Mira|salary|1200.5 ongoing 2019",
        "Mira|born|1990-04-01 ongoing 2019",
        "Ivo|salary|900 ongoing 2021",
    ]
    assert facts(STAFF, subject="NAME") == facts("Staff,2021\n\n" + STAFF, subject="name") == expected
    assert facts(STAFF, subject="name", ignore=("born", "Salary")) == expected[:1]
    assert facts("name,town\nMira,Eastport\n", subject="name") == ["Mira|town|Eastport"]


def test_from_and_to_are_times_only_if_they_hold_times(facts):
    assert facts("ship,port,from,to\nTern,Oslo,2019,2020\n", subject="ship") == [
        "Tern|port|Oslo interval 2019 2020"
    ]
    assert facts("ship,from,to\nTern,Oslo,Kiel\n", subject="ship") == ["Tern|from|Oslo", "Tern|to|Kiel"]


def test_the_relation_may_be_a_constant(facts, read):
    text, flags = "now,then,from,to,by\nTern,Auk,1959,1975,law\n", {"subject": "now", "object": "then"}
    assert facts(text, **flags, relation="was called") == ["Tern|was called|Auk interval 1959 1975"]
    assert json.loads(read(text, **flags, relation="was called").qualifiers[0]) == {"by": "law"}
    assert facts("source,target\nA,B\n", relation="cites") == ["A|cites|B"]


def test_years_may_be_the_columns(facts):
    assert facts(YEARS, subject="town", relation="population") == [
        "Eastport|Region|Coast",
        "Eastport|population|120 point 2019",
        "Eastport|population|130 point 2020",
        "Westlow|Region|Hills",
        "Westlow|population|95 point 2020",
    ]
    text = "town,measure,2019,2020\nEastport,boats,12,\nEastport,rain,,7.5\n"
    assert facts(text, subject="town", relation="measure") == [
        "Eastport|boats|12 point 2019",
        "Eastport|rain|7.5 point 2020",
    ]


def test_a_row_may_be_an_event(facts):
    first = [
        "type|race",
        "first boat|Tern",
        "second boat|Gull",
        "course|Sound",
        "laps|3",
        "boat|Tern",
        "boat|Gull",
    ]
    assert facts(RACES, event="race")[:7] == [f"race (Tern, Gull)|{fact} point 2020-07-04" for fact in first]
    named = facts(RACES, event="race", participants=("first_boat", "course"), relation="entrant")
    assert [fact.split("|")[2][:4] for fact in named if "|entrant|" in fact] == ["Tern", "Soun", "Gull"]


def test_an_event_keeps_its_id_however_its_row_is_saved(read):
    def events(text):
        return [term.key for term in read(text, event="race").terms if term.key.startswith("_:")]

    resaved = "Laps;Course;Second Boat;First Boat;Date\n4.0;;Auk;Gull;3 July 2021\n"
    assert events(resaved) == events(RACES)[1:]
    assert len(set(events(RACES + RACES.partition("\n")[2]))) == 4


def test_the_decimal_mark_is_decided_for_each_column_of_each_file(facts):
    mixed = "name;mass;price\nA;1,5;1,234.50\nB;1.234;1,234\n"
    assert [fact[2:] for fact in facts(mixed, subject="name")] == [
        "mass|1.5",
        "price|1234.5",
        "mass|1234",
        "price|1234",
    ]
    two = facts("name;mass\nA;1,5\nB;2,250\n", "name;mass\nC;1.5\nD;2,250\n", subject="name")
    assert [fact[7:] for fact in two] == ["1.5", "2.25", "1.5", "2250"]


def test_a_cell_that_does_not_fit_leaves_the_rest_of_its_row(facts):
    rows = "".join(f"P{n},T,{n + 20},201{n}\n" for n in range(6))
    kept = facts(f"name,town,age,year\n{rows}Q,U,old,2020\nR,V,3,soon\n", subject="name")
    assert kept[12:] == ["Q|town|U point 2020", "R|town|V", "R|age|3"]


def test_a_date_that_dates_the_row_can_still_be_asked_about(facts):
    assert facts("name,team,hired\nMira,Nets,2019-03-05\n", subject="name") == [
        "Mira|team|Nets ongoing 2019-03-05",
        "Mira|hired|2019-03-05 ongoing 2019-03-05",
    ]


def test_totals_and_units_are_no_rows(facts):
    flags = {"subject": "town", "relation": "boats"}
    assert facts(YEARS + "Total,,120,225\n", **flags) == facts(YEARS, **flags)
    assert facts(RACES.replace("\n", "\n,,,,km\n", 1), event="race")[0] == facts(RACES, event="race")[0]


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        (
            "who,action,whom\nA,met,B\n",
            {"subject": "who", "object": "whom", "relation": "acton"},
            "names 'acton'",
        ),
        (STAFF, {"subject": "name", "relation": "earns"}, "--object"),
        (RACES, {"event": "race", "participants": ("crew",)}, "--participant names 'crew'"),
        (RACES, {"participants": ("course",)}, "goes with --event"),
    ],
)
def test_a_table_that_flags_do_not_settle_is_refused(facts, text, flags, message):
    with pytest.raises(InputError, match=message):
        facts(text, **flags)
