import warnings

import pytest

import tkgqa

HEADER = "subject,relation,object,start,end\n"


def timings(facts, rows, **options):
    return [line.split()[-2] for line in facts(HEADER + rows, **options) if line.split()[-3] != "interval"]


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        ("A,won,Cup,2004,\nB,won,Cup,2008,\nC,won,Cup,2012,\n", "its name"),
        ("A,hasWonPrize,Cup,2004,\n", "its name"),
        ("A,award received,Cup,2004,\nB,award received,Cup,2005,2005\n", "its name"),
        ("A,ran,X,2004-05-01,2004-05-01\nB,ran,X,2005-05-01,2005-05-01\nC,ran,X,2006-05-01,\n", "a day"),
        ("A,ran,X,2004,\nA,ran,X,2005,\nB,ran,X,2006,\n", "start again"),
    ],
)
def test_empty_ends_of_events(facts, rows, reason):
    with pytest.warns(UserWarning, match=f"read as an event.*{reason}.*=ongoing"):
        assert set(timings(facts, rows)) == {"point"}


@pytest.mark.parametrize(
    "rows",
    [
        "A,works at,X,2004,\nB,works at,X,2008,\nC,works at,X,2012,\n",
        "A,chairs,X,2004,2008\nB,chairs,X,2008,\n",
        "A,chairs,X,2004,2004\nB,chairs,X,2005,2005\nC,chairs,X,2006,\n",
        "A,joined,X,2004,2008\nB,joined,X,2008,\n",
        "A,joined,X,2004,present\nB,joined,X,2008,\n",
        "A,prize judge of,X,2004,\n",
        "A,works at,X,2004,\nA,works at,X,2004,\n",
    ],
)
def test_empty_ends_of_what_lasts(facts, rows):
    with warnings.catch_warnings(action="error"):
        assert timings(facts, rows)[-1] == "ongoing"


def test_a_setting_goes_first(facts):
    assert timings(facts, "A,won,Cup,2004,\n", open_end=("won=ongoing",)) == ["ongoing"]


@pytest.mark.filterwarnings("ignore:A fact of")
def test_an_addition_is_read_as_the_index_was(tmp_path):
    (first := tmp_path / "first.csv").write_text(
        f"{HEADER}A,ran,X,2004,\nA,ran,X,2005,\nA,joined,Y,2001,2003\nA,leads,Z,2001,\n"
    )
    (more := tmp_path / "more.csv").write_text(
        f"{HEADER}B,ran,X,2010,\nB,joined,Y,2010,\nB,leads,Z,2010,\nB,leads,Z,2011,\n"
    )
    agent = tkgqa.index(first, tmp_path / "index")
    agent.add(more)
    held = agent.query('(during (facts "B" _ _) "2015")').answers
    assert sorted(set(held)) == ["B | joined | Y", "B | leads | Z"]
    assert agent.add(first)["added"] == 0
