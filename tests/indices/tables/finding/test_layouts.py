import pytest

from indices.errors import InputError
from tests.indices.tables.loading import found, lines_of, saved

PLAIN = ["name|pay", "Ann|10", "Bo|25"]


@pytest.fixture
def tables(tmp_path):
    """From a file's lines, with ` / ` between them."""
    return lambda text: [lines_of(raw) for raw in found(saved(tmp_path, text.replace(" / ", "\n"))).tables]


@pytest.mark.parametrize(
    "text",
    [
        "Pay by person /  / name,pay / Ann,10 / Bo,25 /  / Source: the payroll",
        "Account:;1234; / From:;01.03.2024; /  / name;pay; / Ann;10; / Bo;25;",
        "# made by a script / # contact: a, b, c, d / name,pay / Ann,10 / Bo,25",
        "name,pay / Ann,10 / Page 1 of 2, / name,pay / Bo,25 / Page 2 of 2,",
        "| name | pay | / |---|---:| / | Ann | 10 | / | Bo | 25 |",
        "```csv / name,pay / Ann,10 / Bo,25 / ```",
        ",name,pay / 0,Ann,10 / 1,Bo,25",
        'name,pay / Ann,="10" / Bo,="25"',
        "name,pay / Ann,10 / Bo,25 / Total,35",
        "name,pay / Total,35 / Ann,10 / Bo,25",
        "name,pay / Ann,10 / Bo,25 / ,35",
        "name,pay / Ann,10 / Bo,25 / Average,17.5 / Max,25 / Total,35",
    ],
)
def test_what_surrounds_a_table_is_left_out(tables, text):
    assert tables(text) == [PLAIN]


@pytest.mark.parametrize(
    "text",
    [
        "firm,sales,staff / Alder,380,90 / Birch,240,67 / Cedar,130,32 / Total,260,101",
        "player,goals,assists / Ann,6,3 / Bo,3,1 / Cy,2,1 / Di,1,1",
        "name,pay / Ann,100000 / Bo,50000 / Cy,30000 / Di,20000",
        "buyer,paid,items / Ann,10,1 / Bo,20,2 / ,30,1 / Cy,5,1",
        "buyer,paid / Ann,10 / ,4 / Bo,20 / Cy,5 / ,7 / Di,9",
        "land,measure,value / A,Total people,100 / A,Total area,50 / A,GDP,20 / B,Total area,70 / B,GDP,30",
        "name,age / Ann,30 / Bo,20 / Max,30",
        "team,gold / A,7 / B,4 / C,3 / D,2 / E,1 / F,1",
        "region,0-4,5-9,85+ / North,120,130,20 / South,220,230,30",
        "town,2019,2020 / Eastport,120,130 / Westlow,90,95",
        "student,subject,grade / Ann,maths,A / Bo,maths,B",
    ],
)
def test_rows_that_only_look_odd_are_kept(tables, text):
    assert tables(text) == [text.replace(",", "|").split(" / ")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "name,team,pay / Ann,A,50 / Bo,A,40 / A Total,,90 / Cy,B,30 / B Total,,30 / Grand Total,,120",
            "name|team|pay / Ann|A|50 / Bo|A|40 / Cy|B|30",
        ),
        (
            "area,sex,n / N,M,10 / S,M,5 / N,F,11 / S,F,6 / N,All,21 / S,All,11",
            "area|sex|n / N|M|10 / S|M|5 / N|F|11 / S|F|6",
        ),
        ("land,n / World,123457 / A,100001 / B,20002 / C,3454", "land|n / A|100001 / B|20002 / C|3454"),
        (
            "area,rep,n / N,Ann,1 / ,Bo,2 / S,Cy,3 / ,Di,4",
            "area|rep|n / N|Ann|1 / N|Bo|2 / S|Cy|3 / S|Di|4",
        ),
        (
            "who,n / North,30 / Ann,10 / Bo,20 / South,70 / Cy,30 / Di,40 / Grand Total,100",
            "who|n|section / Ann|10|North / Bo|20|North / Cy|30|South / Di|40|South",
        ),
        (
            ",item,n / Ann,, / ,pen,2 / ,ink,1 / Total for Ann,,3 / Bo,, / ,pen,5 / Total for Bo,,5",
            "item|n|section / pen|2|Ann / ink|1|Ann / pen|5|Bo",
        ),
        (
            "Spring / item,n / pen,1 / ink,2 /  / Autumn / item,n / pen,3",
            "item|n|section / pen|1|Spring / ink|2|Spring / pen|3|Autumn",
        ),
        (
            ",Men,,Women, / town,full,part,full,part / A,1,2,3,4 / B,5,6,7,9",
            "town|Men full|Men part|Women full|Women part / A|1|2|3|4 / B|5|6|7|9",
        ),
        ("item,mass / ,kg / pen,1 / ink,2", "item|mass (kg) / pen|1 / ink|2"),
        (
            "NAME,E1,M1 / Area name,Estimated people,Margin of error / A,50,1 / B,70,2 / C,9,5",
            "NAME|E1|M1 / A|50|1 / B|70|2 / C|9|5",
        ),
        ('id,name / 1,"The \\"Big\\", Two" / 2,"5\\""', 'id|name / 1|The "Big", Two / 2|5"'),
        ('id,path / 1,"C:\\a\\" / 2," say ""b"" "', 'id|path / 1|C:\\a\\ / 2|say "b"'),
    ],
)
def test_a_report_becomes_one_row_for_each_thing(tables, text, expected):
    assert tables(text) == [expected.split(" / ")]


@pytest.mark.parametrize(
    "text",
    [
        "name,pay / Ann,10 / Bo,25 /  / Stock / item,price,n / pen,1,5 / ink,3,6 / cap,2,9",
        "name,pay,,item,price,n / Ann,10,,pen,1,5 / Bo,25,,ink,3,6 / ,,,cap,2,9",
    ],
)
def test_a_sheet_may_hold_several_tables(tables, text):
    assert tables(text) == [["item|price|n", "pen|1|5", "ink|3|6", "cap|2|9"], PLAIN]


def test_rows_keep_their_lines_and_what_is_left_out_is_said(tmp_path):
    (raw,) = found(saved(tmp_path, 'Pay\n\nname,pay\n"Ann\nLee",10\nBo,25\nTotal,35\n')).tables
    assert raw.cells["line"].to_list() == [4, 6]
    assert raw.notes == ("Left out line 1 as a title: 'Pay'.", "Left out line 7 as a total: 'Total, 35'.")


@pytest.mark.parametrize(
    ("text", "message"),
    [("name,pay / Ann,10 / Lee, Bo,25 / Cy,5", ":3: has 3 cells instead of 2"), ("name,pay", "no rows")],
)
def test_a_broken_table_is_refused(tables, text, message):
    with pytest.raises(InputError, match=message):
        tables(text)


def test_only_a_triple_is_read_as_facts(tmp_path):
    facts = saved(tmp_path, "Ann,works at,Tern,2020\nBo,works at,Auk,2021\n", "facts.csv")
    table = saved(tmp_path, "from,to,amount,date\nAnn,Bo,5,2020-01-01\n")
    sources = found(facts, table)
    assert ([one.name for one in sources.facts], [one.name for one in sources.tables]) == (
        ["facts.csv"],
        ["data"],
    )
