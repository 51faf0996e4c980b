import pytest

from indices.tables.nouns import singular

STAFF = """
    Emp No,First Name,Last Name,Dept,Salary,Born,Hire Date,Termination Date
    11,Luis,Ash,IT,51000,1980-03-04,2019-01-14,
    12,Luís,Berg,IT,48000,1975-10-21,2020-06-15,2022-01-31
    15,Cy,Cole,HR,48000,1991-07-30,2021-02-15,
    17,Di,Dunn,HR,39000,1988-12-25,2021-09-20,
"""


def test_a_list_of_people(typed):
    table = typed(all_employees_2024=STAFF)["all_employees_2024"]
    found = table.schema
    assert (found.noun, found.key, found.label) == ("employee", ("Emp No",), ("First Name", "Last Name"))
    assert (found.start, found.end, found.open_end) == ("Hire Date", "Termination Date", "ongoing")
    roles = ["identifier", "name", "name", "category", "measure", "time", "time", "time"]
    assert [column.role for column in found.columns] == roles
    assert table.rows["value1"].to_list()[:2] == ["Luis", "Luís"]


def test_the_lines_of_an_order_share_its_key(schema):
    found = schema(
        sales="""
        order_id,order_date,shipped,product,quantity
        7,2024-01-02,2024-01-05,Bolt,10
        7,2024-01-02,2024-01-05,Nut,10
        8,2024-01-03,2024-01-04,Bolt,4
    """
    )
    assert (found.noun, found.key, found.key_repeats) == ("order", ("order_id",), True)
    assert (found.time, found.is_event) == ("order_date", True)


def test_a_rank_is_no_key(schema):
    found = schema(league="Pos,Team,Pts\n1,Tern,9\n2,Gull,7\n3,Auk,7\n4,Skua,1")
    assert (found.noun, found.key, found.column("Pos").role) == ("team", ("Team",), "measure")


def test_sides_of_a_match_are_participants(schema):
    found = schema(
        matches="date,home_team,away_team\n2024-01-02,Tern,Gull\n2024-01-09,Gull,Auk\n2024-02-01,Auk,Tern"
    )
    assert (found.noun, found.participants) == ("match", {"team": ("home_team", "away_team")})


def test_a_later_effective_date_replaces_a_value(schema):
    found = schema(
        pay="""
        id,employee,salary,effective date
        1,Ann,40000,2021-01-01
        2,Bob,41000,2021-03-01
        3,Ann,45000,2022-01-01
    """
    )
    assert (found.key, found.time, found.start) == (("employee",), "effective date", None)
    assert found.column("salary").over_time == "level"


@pytest.mark.parametrize(
    ("headings", "open_end"),
    [("hired,team", "ongoing"), ("hired,status", "unknown"), ("appointed,team", "unknown")],
)
def test_a_start_without_an_end_column(schema, headings, open_end):
    found = schema(people=f"name,{headings}\nAnn,2019-01-14,Red\nBob,2020-06-15,Blue")
    assert (found.start, found.open_end) == (headings.split(",")[0], open_end)


def test_one_handover_among_gaps_is_a_succession(schema):
    terms = [(f"Holder {at}", f"{2000 + at}-01-20", f"{2000 + at}-12-15") for at in range(8)]
    rows = [("name", "start", "end"), *terms, ("Last", "2007-12-15", "")]
    assert schema(chairs=rows).succession == ((),)


def test_a_post_with_several_holders_does_not_hide_the_handovers_of_others(schema):
    chairs = [(f"C{at}", "Chair", f"{2000 + at}-01-20", f"{2001 + at}-01-20") for at in range(13)]
    clerks = [(f"K{at}", "Clerk", f"{2000 + at}-03-15", "2020-05-16") for at in range(9)]
    assert schema(terms=[("name", "post", "start", "end"), *chairs, *clerks]).succession == (("post",),)


def test_a_currency_column_is_the_unit_of_the_money(schema):
    found = schema(bills="ref,amount,items,currency\nA1,10,2,EUR\nA2,5,1,USD\nA3,7,1,EUR")
    assert [found.column(name).unit_column for name in ("amount", "items")] == ["currency", None]


def test_singulars():
    plurals = "cities boxes statuses people analyses movies series status shelves"
    assert (
        " ".join(map(singular, plurals.split()))
        == "city box status person analysis movie series status shelf"
    )


def test_a_part_of_the_time_may_be_all_that_tells_rows_apart(schema):
    found = schema(rates="month,effective date,rate\n1,2020-01-01,2.5\n1,2021-01-01,3\n2,2021-02-01,4")
    assert (found.time, found.column("rate").over_time) == ("effective date", "level")


def test_a_seat_is_a_place_and_seats_are_a_count(schema):
    found = schema(halls="hall,floor,seats,rooms,weeks at No. 1\nAsh,2,120,4,3\nElm,1,80,4,7")
    assert [column.role for column in found.columns[1:]] == ["category", *["measure"] * 3]


def test_a_list_in_several_columns_has_no_interval(schema):
    found = schema(chairs="chair,start of term,chair,start of term\nAnn,1900,Cy,1950\nBo,1910,Di,1960")
    assert found.end is None


@pytest.mark.parametrize(
    ("name", "text", "noun"),
    [
        ("elements", "atomic number,name\n1,Hydrogen\n2,Helium\n6,Carbon", "element"),
        ("port_weather", "port,year,rain\nAsh,2020,1\nAsh,2021,2\nElm,2020,3\nElm,2021,4", "port"),
        ("t1", "name of firm,staff\nAsh,4\nElm,9", "firm"),
        ("catch", "date,cod\n" + "".join(f"2020-0{at}-01,{at % 3}\n" for at in range(1, 9)), "month"),
    ],
)
def test_nouns(schema, name, text, noun):
    assert schema(**{name: text}).noun == noun


def test_an_id_that_comes_again_with_its_name_is_the_key(schema):
    found = schema(
        runners="id,name,year,race\n1,Ann,1992,Mile\n2,Bo,1988,Mile\n2,Bo,1988,Relay\n2,Bo,1992,Mile\n5,Bo,1920,Mile"
    )
    assert (found.key, found.key_repeats, found.label) == (("id",), True, ("name",))


@pytest.mark.parametrize(
    ("headings", "periods"),
    [
        ("1/12/20,1/13/20,2/1/20", ["2020-01-12", "2020-01-13", "2020-02-01"]),
        ("12/01/2020,13/01/2020,01/02/2020", ["2020-01-12", "2020-01-13", "2020-02-01"]),
        ("Nov-19,Dec-19,Jan-20", ["2019-11", "2019-12", "2020-01"]),
        ("01/02/2020,03/02/2020,04/05/2020", [None] * 3),
    ],
)
def test_headings_settle_the_order_of_their_days_and_months(typed, headings, periods):
    table = typed(boats=f"port,depth,{headings}\nAsh,3.5,0,1,2\nElm,4.1,3,4,9")["boats"]
    assert [column.period for column in table.schema.columns[2:]] == periods
    assert any("--day-first" in note for note in table.notes) == (None in periods)
