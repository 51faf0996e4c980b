"""Questions whose answers turn on the rules of time."""

import pytest

TOWNS = """subject,relation,object,start,end
Ida Moss,mayor of,Northam,2001-06-01,2009-06-01
Jon Reed,mayor of,Northam,2009-06-01,2017-06-01
Lea Thorn,mayor of,Southam,2010-03-01,
Ida Moss,works at,Gull Foundry,1990-01-01,1998-01-01
Ida Moss,works at,Gull Foundry,1995-01-01,2000-01-01
Kai Sand,works at,Gull Foundry,2003-02-01,unknown
Lea Thorn,works at,Heron Mill,2000-01-01,2005-01-01
Lea Thorn,works at,Heron Mill,2005-01-01,2008-01-01
Max Ulm,works at,Heron Mill,2001-01-01,2007-01-01
Nia Vale,works at,Crane Bank,2015-01-01,
Ola Wren,works at,Crane Bank,2010-01-01,2012-12-31
Ola Wren,works at,Crane Bank,2013-01-01,2016-12-31
Ola Wren,works at,Crane Bank,2020-01-01,
Jon Reed,works at,Stork Press,,
Max Ulm,lives in,Northam,1980-01-01,2010-01-01
Nia Vale,lives in,Southam,1999-01-01,
Max Ulm,married to,Nia Vale,1999-01-01,2011-01-01
Ida Moss,visited,Oak Museum,2015-04-01,2015-04-01
Ida Moss,visited,Oak Museum,2015-09-01,2015-09-01
Ida Moss,visited,Oak Museum,2017-02-01,2017-02-01
"""


@pytest.fixture(scope="module")
def towns(agent_over):
    return agent_over(TOWNS)


ANSWERS = {
    "Who was mayor of Northam on 1 June 2009?": ["Jon Reed"],
    "Who was mayor of Northam in June 2009?": ["Ida Moss", "Jon Reed"],
    "Who was mayor of Northam just before Jon Reed?": ["Ida Moss"],
    "Were Ida Moss and Jon Reed mayor of Northam at the same time?": ["no"],
    "How many years did Ida Moss work at Gull Foundry?": ["10"],
    "Who worked at Heron Mill the longest?": ["Lea Thorn"],
    "Who had the longest stint at Heron Mill?": ["Max Ulm"],
    "When did Lea Thorn join Heron Mill?": ["2000-01-01"],
    "When did Lea Thorn leave Heron Mill?": ["2008-01-01"],
    "When did Ida Moss leave Gull Foundry?": ["2000-01-01"],
    "When did Ola Wren join Crane Bank?": ["2010-01-01", "2020-01-01"],
    "Did Lea Thorn leave Heron Mill in 2005?": ["no"],
    "Who joined Heron Mill in 2005?": [],
    "Who left Heron Mill in 2005?": [],
    "Who left Heron Mill in 2003?": [],
    "Who became mayor of Northam in 2005?": [],
    "Who joined Heron Mill last?": ["Max Ulm"],
    "Did Kai Sand work at Gull Foundry in 2001?": ["no"],
    "How many people work at Heron Mill?": ["0"],
    "Where does Jon Reed work?": ["Stork Press"],
    "Who are the people who worked at Heron Mill?": ["Lea Thorn", "Max Ulm"],
    "Who are all the mayors of Northam in history?": ["Ida Moss", "Jon Reed"],
    "Who are the former mayors of Northam?": ["Ida Moss", "Jon Reed"],
    "Is there anyone who ever worked at Heron Mill?": ["yes"],
    "Is it true that Max Ulm lived in Northam?": ["yes"],
    "In which year did Ida Moss visit Oak Museum the least?": ["2016"],
}


@pytest.mark.parametrize(("question", "expected"), ANSWERS.items())
def test_answers(towns, question, expected):
    assert towns.ask(question).answers == expected


@pytest.mark.parametrize(
    "question",
    [
        "Who is the mayor of Northam?",
        "Who is the current mayor of Northam?",
        "Who works at Heron Mill?",
        "Where does Max Ulm live?",
        "Who is Max Ulm married to?",
        "Who is Max Ulm's wife?",
    ],
)
def test_the_present_tense_asks_about_now_even_when_nothing_holds(towns, question):
    answer = towns.ask(question)
    assert answer.status == "no_facts"
    assert "(now)" in answer.plan
    assert answer.nearby


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ("Did Kai Sand work at Gull Foundry in 2010?", "has an unknown end"),
        ("How many people worked at Gull Foundry in 2010?", "has an unknown end"),
        ("Who works at Gull Foundry?", "has an unknown end"),
        ("How long did Kai Sand work at Gull Foundry?", "has an unknown end"),
        ("Did Jon Reed work at Stork Press in 2005?", "has no date"),
    ],
)
def test_without_grounds_the_data_does_not_say(towns, question, cause):
    answer = towns.ask(question)
    assert (answer.status, answer.answers) == ("no_facts", [])
    assert answer.text.startswith("The data does not say")
    assert cause in answer.text


@pytest.mark.parametrize(
    "words", ["per year from 2014 to 2018", "each year from 2014 to 2018", "by year between 2014 and 2018"]
)
def test_a_count_per_year_lists_the_whole_range(towns, words):
    rows = towns.ask(f"How many times did Ida Moss visit Oak Museum {words}?").table.rows
    assert rows == [["2014", 0], ["2015", 2], ["2016", 0], ["2017", 1], ["2018", 0]]


@pytest.mark.parametrize("verb", ["worked at", "left"])
def test_stints_are_not_counted_by_their_starts_unless_that_is_asked(towns, verb):
    assert towns.ask(f"How many people {verb} Heron Mill per year?").status == "not_understood"
    assert towns.ask("How many people joined Heron Mill per year?").table.rows == [
        ["2000", 1],
        ["2001", 1],
    ]
