import pytest

from indices.time.value import Time
from tests.indices.tables.loading import typed, values_of


@pytest.fixture(autouse=True)
def today(monkeypatch):
    monkeypatch.setattr(Time, "today", lambda *_: Time.of(2026, 6, 1))


@pytest.mark.parametrize(
    ("heading", "cells", "values"),
    [
        ("born", "3/15/85|11/2/29|1/20/05", "1985-03-15|1929-11-02|2005-01-20"),
        ("date", "15/03/55|17/05/69|17/05/33", "1955-03-15|1969-05-17|1933-05-17"),
        ("expires", "1-Jan-31|2-Feb-45", "2031-01-01|2045-02-02"),
        ("day", "01/02/2024|13/02/2024", "2024-02-01|2024-02-13"),
        ("day", "11/1/2013|12/1/2013|2/1/2014|5/1/2014", "2013-11-01|2013-12-01|2014-02-01|2014-05-01"),
        ("day", "5. März 2024|15 août 2024|1 de mayo de 2024", "2024-03-05|2024-08-15|2024-05-01"),
        ("born", "3 May 1956 (age 57)|4 June 1960[2]", "1956-05-03|1960-06-04"),
        ("season", "1934/35|1999–2000", "1934-01-01..1936-01-01|1999-01-01..2001-01-01"),
        ("season", "99/00|00/01", "1999-01-01..2001-01-01|2000-01-01..2002-01-01"),
        ("week", "2021-W05|2021-W52", "2021-02-01..2021-02-08|2021-12-27..2022-01-03"),
        ("part", "2021-H2|Jan-Mar 2020", "2021-07-01..2022-01-01|2020-01-01..2020-04-01"),
        ("quarter", "1Q21|Q3 2021", "2021-01-01|2021-07-01"),
        ("month", "2021M01|Feb-21", "2021-01-01|2021-02-01"),
        ("period", "202101|202111", "2021-01-01|2021-11-01"),
        ("month", "19-Jan|19-Feb|20-Mar", "2019-01-01|2019-02-01|2020-03-01"),
        ("FY", "FY2019|FY 2020|FY21", "2019|2020|2021"),
        ("order date", "2459949.5|2460417.5", "2023-01-05|2024-04-17"),
        ("day", "20200105|20200106", "2020-01-05|2020-01-06"),
        ("closed", "1970|Open|1985", "1970|+|1985"),
        ("year", "98|99|00", "1998|1999|2000"),
        ("ship date", "44197|44228", "2021-01-01|2021-02-01"),
        ("created_at", "1609459260|1612137600000", "2021-01-01 00:01:00|2021-02-01 00:00:00"),
        (
            "at",
            "2024-03-05 14:30:15 -0500|2024-03-05 14:30:15 UTC",
            "2024-03-05 19:30:15|2024-03-05 14:30:15",
        ),
        (
            "at",
            "Wed Oct 10 20:19:24 +0000 2018|05MAR2024:14:30:15",
            "2018-10-10 20:19:24|2024-03-05 14:30:15",
        ),
        ("at", "2024-03-31 23:00|2024-03-31 24:00", "2024-03-31 23:00:00|2024-04-01 00:00:00"),
        ("end", "2021-01-05|0000-00-00|1900-01-01|2999-12-31|present", "2021-01-05||?|+|+"),
        ("born", "1900-01-01|1903-05-06", "1900-01-01|1903-05-06"),
    ],
)
def test_times_are_read_as_people_write_them(heading, cells, values):
    table = typed({heading: cells})
    assert (table.schema.columns[0].type, values_of(table)) == ("time", values)


@pytest.mark.parametrize(
    ("heading", "cells"),
    [("year", "10|11|12"), ("amount", "44197|44228"), ("order", "202101|202111"), ("price", "1999|2000")],
)
def test_numbers_that_only_look_like_times_are_numbers(heading, cells):
    table = typed({heading: cells})
    assert (table.schema.columns[0].type, values_of(table)) == ("number", cells)


def test_an_open_order_of_day_and_month_is_never_guessed():
    cells = "01/02/2024|03/04/2024"
    assert "--day-first" in typed({"sent": cells}).encodings[0].ambiguity
    assert values_of(typed({"sent": cells}, day_first=False)) == "2024-01-02|2024-03-04"
    assert values_of(typed({"sent": cells, "paid": "25/02/2024|"})) == "2024-02-01|2024-04-03"
    assert typed({"sent": "01/02/2024|13/02/2024|02/14/2024"}).encodings[0].ambiguity


def test_dates_with_no_year_keep_their_order_across_a_new_year():
    table = typed({"date": "20 Nov|5 Dec|3 Jan|1 Feb"})
    starts = table.rows["value0"].struct.field("start")
    assert table.encodings[0].yearless and starts.is_sorted()
    assert starts.dt.strftime("%d %b").to_list() == ["20 Nov", "05 Dec", "03 Jan", "01 Feb"]
