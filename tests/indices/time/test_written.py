from datetime import UTC
from zoneinfo import ZoneInfo

import pytest

from indices.time.written import read_time

SPELLINGS = {
    "2020-03-05": [
        *("2020-3-5", "2020/03/05", "2020.03.05", "20200305", "05.03.2020", "5/3/2020", "2020年3月5日"),
        *("5 March 2020", "5th of March, 2020", "March 5, 2020", "Mar. 5th 2020", "05-MAR-2020", "05Mar2020"),
        "Thursday, 5 March 2020",
    ],
    "2020-03": ["2020-03", "March 2020", "Mar-2020", "03/2020", "2020-03-##", "2020-03-00"],
    "1952": ["1952", "1952-##-##", "1952-XX-XX", "1952.0", "1952-00-00", "1952-##-07", "AD 1952"],
    "0360": ["360", "360-##-##", "360 CE"],
    "-0043": ["-0043", "-43", "44 BC", "−43"],
    "-0043-03-15": ["-0043-03-15"],
    "12000": ["+12000"],
    "198X": ["1980s", "1980's", "198X", "198#-##-##"],
    "18XX": ["18XX", "18##-##-##", "19th century"],
    "2024-Q3": ["2024-Q3", "Q3 2024", "2024q3"],
    "2024-03-01T08:00": ["2024-03-01 08:00", "2024-03-01T10:00+02:00", "1 March 2024 at 8:00 AM"],
    "2024-03-01T20:00:05": ["2024-03-01T20:00:05.250Z", "1/3/2024 8:00:05 pm", "2024-03-01 15:00:05 -0500"],
    "2024-02-29T23:30": ["2024-03-01T05:00+05:30"],
}


@pytest.mark.parametrize(("text", "time"), [(text, time) for time in SPELLINGS for text in SPELLINGS[time]])
def test_spellings(text, time):
    assert str(read_time(text, True, UTC)) == time


def test_only_zoned_timestamps_move_to_the_index_zone():
    oslo = ZoneInfo("Europe/Oslo")
    assert str(read_time("2024-07-01T23:30Z", True, oslo)) == "2024-07-02T01:30"
    assert str(read_time("2024-01-01T12:00Z", True, oslo)) == "2024-01-01T13:00"
    assert str(read_time("2024-07-01T23:30", True, oslo)) == "2024-07-01T23:30"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("43895", "count of days"),
        ("1583366400", "count of days"),
        ("5/3/20", "two-digit year"),
        ("20-03-05", "two-digit year"),
        ("5-Mar-20", "two-digit year"),
        ("31 April 2020", "calendar"),
        ("3/25/2020", "day first"),
        ("2020-03-05 25:00", "time of day"),
        ("2020-03-05 10:00 CST", "not a date"),
        ("3", "not a date"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        read_time(text, True, UTC)
