import random
from itertools import pairwise

import pytest

from indices.errors import InputError
from indices.time.value import Time
from retriever.plan.nodes import Date, Range
from retriever.timex.finder import find_times

AS_OF = Time.of(2024, 5, 15)


def show(times):
    if isinstance(times, Range):
        return f"{show(times.first)}..{show(times.last)}"
    return str(times.time) if isinstance(times, Date) else "now"


def rows(table):
    return [tuple(cell.strip() for cell in line.split("|")) for line in table.strip().splitlines()]


PHRASES = rows("""
in 2010 | in | 2010
in 2010-03 | in | 2010-03
on 2010-03-05 | in | 2010-03-05
on 2010/3/5 | in | 2010-03-05
at 2010-03-05T14 | in | 2010-03-05T14
at 2010-03-05 14:30 | in | 2010-03-05T14:30
at 2010-03-05T14:30:09Z | in | 2010-03-05T14:30:09
at 2010-03-05T00:30+02:00 | in | 2010-03-04T22:30
on 5 March 2010 at 3 pm | in | 2010-03-05T15
on March 5, 2010, 12:15 a.m. | in | 2010-03-05T00:15
in 198X | in | 198X
in 19XX | in | 19XX
in -0043 | in | -0043
in Oct, 2021 | in | 2021-10
in SEPT. 2021 | in | 2021-09
in May of 1999 | in | 1999-05
in 03/2021 | in | 2021-03
on 17 Aug 2003 | in | 2003-08-17
on 17-Aug-03 | in | 2003-08-17
on Jul 19, 2001 | in | 2001-07-19
on July 19th 2001 | in | 2001-07-19
on the 4th of July 1976 | in | 1976-07-04
on the twenty-first of June, 1976 | in | 1976-06-21
on 25/12/2020 | in | 2020-12-25
on 12/25/20 | in | 2020-12-25
on 25.12.2020 | in | 2020-12-25
on 25-12-2020 | in | 2020-12-25
during the 1990s | in | 199X
in the ’90s | in | 199X
in the nineties | in | 199X
in the 2000s | in | 200X
in the 1800s | in | 18XX
in the early 1990s | in | 1990..1993
in the mid-1990s | in | 1994..1996
in the late nineties | in | 1997..1999
in late 2010 | in | 2010-09..2010-12
in the 19th century | in | 18XX
in the twenty-first century | in | 20XX
in the first half of the 20th century | in | 1900..1949
in Q3 2021 | in | 2021-Q3
in 2021-Q3 | in | 2021-Q3
in the last quarter of 2021 | in | 2021-Q4
in the first quarter of last year | in | 2023-Q1
in the second half of 2021 | in | 2021-07..2021-12
in H1 2021 | in | 2021-01..2021-06
in the summer of 1969 | in | 1969-06..1969-08
in winter 2019/20 | in | 2019-12..2020-02
in 2019/20 | in | 2019..2020
in 1999-00 | in | 1999..2000
in the 2010-11 season | in | 2010..2011
in 2010-11 | in | 2010-11
in 44 BC | in | -0043
on 15 March 44 B.C. | in | -0043-03-15
in AD 79 | in | 0079
in the year 360 | in | 0360
in the year 79 | in | 0079
in the year 44 BC | in | -0043
on Christmas Day 1990 | in | 1990-12-25
on New Year's Eve 1999 | in | 1999-12-31
at the start of 2015 | in | 2015-01-01
at the end of 2015 | in | 2015-12-31
as of June 2015 | in | 2015-06
back in 1980 | in | 1980
throughout 1980 | in | 1980
over the course of 1980 | in | 1980
before 1980 | before | 1980
prior to the year 1980 | before | 1980
pre-1990 | before | 1990
post-1990 | after | 1990
later than 1990 | after | 1990
following March 1990 | after | 1990-03
since 1990 | since | 1990
from 1990 on | since | 1990
from 1990 onwards | since | 1990
in or after 1990 | since | 1990
in 1990 or later | since | 1990
in 1990 or earlier | until | 1990
up to 1990 | until | 1990
by 1990 | until | 1990
by the end of 1990 | until | 1990
before the end of 1990 | until | 1990
no later than 1990 | until | 1990
between 1990 and 1995 | in | 1990..1995
between the years 1995 and 1990 | in | 1990..1995
from 1990 to 1995 | in | 1990..1995
from 1990 until now | in | 1990..now
from 1990 to the present | in | 1990..now
1990–1995 | in | 1990..1995
1990-95 | in | 1990..1995
March to May 2010 | in | 2010-03..2010-05
from November to February 2010 | in | 2009-11..2010-02
between March and May 2010 | in | 2010-03..2010-05
between 3 and 9 March 2010 | in | 2010-03-03..2010-03-09
March 3-9, 2010 | in | 2010-03-03..2010-03-09
from March 3 to May 9, 2010 | in | 2010-03-03..2010-05-09
from 2010-03-01 to 2010-04-02 | in | 2010-03-01..2010-04-02
from Q1 to Q3 2010 | in | 2010-Q1..2010-Q3
between 500 and 400 BC | in | -0499..-0399
now | None | now
currently | None | now
these days | None | now
at present | in | now
at the moment | in | now
as of today | in | now
this year | None | 2024
last month | None | 2024-04
last week | None | 2024-05-06..2024-05-12
since last year | since | 2023
yesterday | None | 2024-05-14
last March | None | 2024-03
last May | None | 2023-05
last summer | None | 2023-06..2023-08
in March last year | in | 2023-03
three years ago | None | 2021
more than 3 months ago | before | 2024-02-15
at least two weeks ago | until | 2024-05-01
less than a year ago | in | 2023-05-16..now
in Q2 | in | 2024-Q2
in the fourth quarter | in | 2023-Q4
in quarter 3 of 2019 | in | 2019-Q3
in week 1 of 2020 | in | 2019-12-30..2020-01-05
in 2021-W10 | in | 2021-03-08..2021-03-14
in the week of 10 March 2021 | in | 2021-03-08..2021-03-14
last Wednesday | None | 2024-05-08
next Monday | None | 2024-05-20
last weekend | None | 2024-05-11..2024-05-12
on Sunday, 31 March 2024 | in | 2024-03-31
in the previous month | in | 2024-04
in the year ending March 2024 | in | 2023-04..2024-03
before the quarter ended June 2020 | before | 2020-04..2020-06
a decade ago | None | 2014
in the past five years | in | 2019-05-15..now
over the last 30 days | in | 2024-04-15..now
in the last year | in | 2023-05-15..now
year to date | None | 2024..now
""")


@pytest.mark.parametrize(("phrase", "relation", "times"), PHRASES)
def test_phrase(phrase, relation, times):
    question = f"Who led İzmir Rowing {phrase}?"
    (mention,) = find_times(question, AS_OF)
    assert question[mention.start : mention.end] == phrase
    assert (str(mention.relation), show(mention.times)) == (relation, times)
    assert mention.alternative is None
    assert not mention.bare_number


@pytest.mark.parametrize(
    "question",
    [
        "What was the last year that Ana won?",
        "In the last year of her term, who advised Ana?",
        "What was Ana's last year at the club?",
        "Who came first last?",
        "Who may march on the capital?",
        "Who sold more than 2000?",
        "Who won by 2000 votes?",
        "Which towns have between 1000 and 2000 inhabitants?",
        "Who paid $1999 or 1,500 or 3.1415?",
        "Who was present at the launch of version 1.2.10?",
        "Who retired in her sixties?",
        "Who flew the B1900 or the 737-800?",
    ],
)
def test_no_time(question):
    assert find_times(question, AS_OF) == []


@pytest.mark.parametrize(
    "written", ["31 February 2020", "Feb 29, 2021", "2020-13-01", "13/13/2020", "2020-01-01T25:00", "2020-13"]
)
def test_impossible_date_is_named(written):
    with pytest.raises(InputError, match=written):
        find_times(f"Who won on {written}?", AS_OF)


@pytest.mark.parametrize(
    ("written", "day_first", "times", "alternative"),
    [
        ("03/04/2020", None, "2020-03-04", "2020-04-03"),
        ("03.04.2020", None, "2020-04-03", "2020-03-04"),
        ("03/04/2020", True, "2020-04-03", None),
        ("03.04.2020", False, "2020-03-04", None),
        ("04/04/2020", None, "2020-04-04", None),
        ("03/04/2020 to 05/06/2020", None, "2020-03-04..2020-05-06", "2020-04-03..2020-06-05"),
    ],
)
def test_order_of_day_and_month(written, day_first, times, alternative):
    (mention,) = find_times(written, AS_OF, day_first)
    assert show(mention.times) == times
    assert (mention.alternative and show(mention.alternative)) == alternative


def test_offset_is_moved_to_the_time_zone():
    (mention,) = find_times("at 2020-07-01T23:30Z", AS_OF, timezone="Europe/Oslo")
    assert show(mention.times) == "2020-07-02T01:30"


def test_several_mentions_and_bare_numbers():
    question = "Who won the 1988 Harbour Cup after the year 1990 and before May 1995?"
    assert [
        (question[m.start : m.end], question[m.value_start : m.end], m.relation, m.bare_number)
        for m in find_times(question, AS_OF)
    ] == [
        ("1988", "1988", None, True),
        ("after the year 1990", "1990", "after", False),
        ("before May 1995", "May 1995", "before", False),
    ]


def test_any_mix_gives_ordered_mentions_or_a_clear_error():
    generator = random.Random(7)
    pieces = [word for phrase, _, _ in PHRASES for word in phrase.split()] + ["0", "00", "²", "٢٠١٠", "-"]
    for _ in range(3000):
        text = generator.choice([" ", " ", "-", "  "]).join(generator.choices(pieces, k=7))
        try:
            mentions = find_times(text, AS_OF)
        except InputError:
            continue
        assert all(m.start <= m.value_start < m.end <= len(text) for m in mentions), text
        assert all(a.end <= b.start for a, b in pairwise(mentions)), text
