import duckdb
import pytest

from retriever.sql.values import cell, text


@pytest.mark.parametrize(
    ("expression", "written", "shown"),
    [
        ("NULL", "", None),
        ("1 < 2", "yes", "yes"),
        ("0.1::DOUBLE + 0.2::DOUBLE", "0.3", 0.3),
        ("-0.0::DOUBLE", "0", 0),
        ("1e21", "1" + "0" * 21, 10**21),
        ("1200.00", "1200", 1200),
        ("12345678901234567.89", "12345678901234567.89", "12345678901234567.89"),
        ("'inf'::DOUBLE", "inf", "inf"),
        ("TIMESTAMP '2020-01-02'", "2020-01-02", "2020-01-02"),
        ("TIMESTAMP '2020-01-02 03:04:05'", "2020-01-02T03:04:05", "2020-01-02T03:04:05"),
        ("INTERVAL (-1) HOUR", "-1:00:00", "-1:00:00"),
        ("INTERVAL 3 DAY", "3 days", "3 days"),
        ("{'amount': 2.5, 'unit': 'kg'}", "2.5 kg", "2.5 kg"),
        ("[1.50, 2]", "[1.5, 2]", "[1.5, 2]"),
    ],
)
def test_values_are_written_plainly(expression, written, shown):
    [(value,)] = duckdb.execute(f"SELECT {expression}").fetchall()
    assert text(value) == written
    assert (cell(value), type(cell(value))) == (shown, type(shown))
