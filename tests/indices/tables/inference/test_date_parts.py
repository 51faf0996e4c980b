import pytest

from tests.indices.tables.loading import values_of


@pytest.mark.parametrize(
    ("text", "heading", "values"),
    [
        ("year,month,day,delay / 2013,1,2,5 / 2013,12,31,4", "date", "2013-01-02|2013-12-31"),
        ("Month,Year,Sales / January,2020,5 / Feb,2020,4", "year-month", "2020-01-01|2020-02-01"),
        ("year,quarter,output / 2020,Q1,5 / 2020,Q3,4", "year-quarter", "2020-01-01|2020-07-01"),
        (
            "order_year,order_month,order_day,n / 2020,3,4,5 / 2020,3,5,4",
            "order date",
            "2020-03-04|2020-03-05",
        ),
        (
            "year,month,n / 2020,3,5 / 2021,NA,4",
            "year-month",
            "2020-03-01..2020-04-01|2021-01-01..2022-01-01",
        ),
    ],
)
def test_a_date_in_several_columns_dates_the_row(typed, text, heading, values):
    table = typed(log=text.replace(" / ", "\n"))["log"]
    assert (table.schema.time, values_of(table)) == (heading, values)
    assert [column.name for column in table.schema.columns[1:]] == text.split(" / ")[0].split(",")


@pytest.mark.parametrize(
    "text",
    [
        "date,year,month / 2020-03-04,2020,3 / 2020-04-05,2020,4",
        "fiscal year,fiscal month,n / 2020,3,5 / 2020,4,4",
        "year,month,n / 2020,3,5 / 2020,18,4",
        "year,birth month,n / 2020,3,5 / 2020,4,4",
    ],
)
def test_other_columns_are_not_joined(schema, text):
    assert len(schema(log=text.replace(" / ", "\n")).columns) == 3
