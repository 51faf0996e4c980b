import random
from zoneinfo import ZoneInfo

import polars as pl
import pytest

from indices.errors import InputError
from indices.reading.timestamps import read_timestamps
from indices.time.written import read_time

HEADER = "subject,relation,object,start,end\n"


@pytest.mark.parametrize(
    ("cells", "timing"),
    [
        (",", ""),
        ("NA,null", ""),
        ("unknown,unknown", ""),
        ("2020,2020", " point 2020"),
        ("2020-03,2020", " interval 2020-03 2020"),
        ("2020,", " ongoing 2020"),
        ("2020,Present", " ongoing 2020"),
        ("2020,9999-12-31", " ongoing 2020"),
        ("2020,unknown", " unknown_end 2020"),
        ("2020-##-##,####-##-##", " unknown_end 2020"),
        (",2020", " unknown_start 2020"),
        ("?,present", " unknown_start_ongoing"),
        ("2020-03-05 00:00:00,", " ongoing 2020-03-05"),
    ],
)
def test_timings(facts, cells, timing):
    assert facts(f"{HEADER}Mira,leads,Tern,{cells}\n") == [f"Mira|leads|Tern{timing}"]


def test_one_time_column_gives_point_events(facts):
    rows = "A,met,B,2024-03-01 09:00\nA,met,C,2024-03-01T10:00+02:00\nA,met,D,\n"
    expected = ["A|met|B point 2024-03-01T09:00", "A|met|C point 2024-03-01T08:00", "A|met|D"]
    assert facts(rows) == facts(f"subject,relation,object,Date\n{rows}") == expected


def test_a_time_column_beside_start_and_end(facts):
    header = "subject,relation,object,date,start,end\n"
    assert facts(f"{header}A,met,B,2020,,\nA,led,C,,2018,2019\n") == [
        "A|met|B point 2020",
        "A|led|C interval 2018 2019",
    ]
    with pytest.raises(InputError, match="both a time and a start"):
        facts(f"{header}A,met,B,2020,2018,\n")


def test_open_end_applies_to_empty_ends_only(facts):
    text = f"{HEADER}A,leads,B,2020,\nA,leads,C,2020,present\nA,wonPrize,D,2021,\n"
    assert facts(text, open_end=("won prize=point", "unknown")) == [
        "A|leads|B unknown_end 2020",
        "A|leads|C ongoing 2020",
        "A|wonPrize|D point 2021",
    ]
    with pytest.raises(InputError, match=r"no relation 'leds'.*nearest are 'leads'"):
        facts(text, open_end=("leds=point",))
    with pytest.raises(InputError, match=r"ongoing\|unknown\|point"):
        facts(text, open_end=("leads=never",))


def test_day_and_month_order_comes_from_the_column_or_a_flag(facts):
    first = "A,met,B,03/04/2020\n"
    assert facts(first + "A,met,C,25/04/2020\n")[0].endswith("2020-04-03")
    assert facts(first + "A,met,C,04/25/2020\n")[0].endswith("2020-03-04")
    assert facts(first, day_first=False)[0].endswith("2020-03-04")
    assert facts("A,led,B,03/04/2020,25/04/2020\n")[0].endswith("2020-04-03 2020-04-25")
    with pytest.raises(InputError, match=r"facts.csv:1: .*'03/04/2020'.*--day-first or --month-first"):
        facts(first)
    with pytest.raises(InputError, match=r"facts.csv:3: .*when read day first"):
        facts(first + "A,met,C,25/04/2020\nA,met,D,04/25/2020\n")


def test_an_unknown_zone_is_refused(facts):
    with pytest.raises(InputError, match="not a time zone"):
        facts("A,met,B,2020\n", timezone="Middle/Nowhere")


@pytest.mark.parametrize("zone", ["UTC", "Europe/Oslo", "Asia/Kolkata"])
def test_a_column_of_timestamps_reads_as_each_does_alone(zone):
    chance = random.Random(zone)
    cells = [
        f"{chance.randint(1968, 2040)}-{chance.randint(1, 13):02}-{chance.randint(1, 31):02}"
        f"{chance.choice('T ')}{chance.randint(0, 24):02}:{chance.randint(0, 60):02}"
        + chance.choice(["", ":07", ":59.250", ":60"])
        + chance.choice(["", "Z", "+02:00", "-09:30"])
        for _ in range(600)
    ]
    read = read_timestamps(pl.Series(cells), zone)
    assert read.height > 300
    for cell, *bounds in read.iter_rows():
        time = read_time(cell, False, ZoneInfo(zone))
        assert bounds == [time.lo, time.hi, time.precision], cell
