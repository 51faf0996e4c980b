import json
import shutil
import threading
from concurrent.futures import CancelledError

import pytest

import tkgqa
from agent.answering.markdown import to_markdown
from agent.answering.spreadsheet import to_csv
from indices.errors import InputError
from retriever.graph import TimeLimitError

POSTS = """
    subject,relation,object,start,end
    Ada,leads,Mill,2001-02-03,2004-05-06
    Bo,leads,Mill,2004-05-06,
    Ada,leads,Dock,2005-01-01,unknown
    Mill,is a,Plant,,
    Dock,is a,Plant,,
    Mill,output,10,2003-01-01,2003-01-01
    Dock,output,4.5,2003-01-01,2003-01-01
"""
ENDLESS = "SELECT sum(hash(range)) FROM range(1000000000000000)"


@pytest.fixture(scope="module")
def folder(make_index):
    return make_index(POSTS).path


@pytest.fixture(scope="module")
def agent(folder):
    return tkgqa.open(folder)


def sql(agent, query, **options):
    return agent.query(query, language="sql", **options)


def test_the_answers_are_the_first_column(agent):
    query = "SELECT subject FROM facts WHERE relation = 'leads'; -- all"
    answer = sql(agent, query)
    assert (answer.answers, answer.table, answer.route) == (["Ada", "Bo", "Ada"], None, "sql")
    assert (answer.status, answer.sql, answer.sparql) == ("answered", query, None)
    assert sql(agent, "SELECT subject, object FROM facts WHERE false").status == "no_facts"


def test_null_is_an_empty_cell(agent):
    answer = sql(agent, 'SELECT "end", subject, 1e-7 AS subject FROM facts LIMIT 2')
    assert answer.answers == ["2004-05-06"]
    assert json.loads(json.dumps(answer.to_dict()))["table"] == {
        "columns": ["end", "subject", "subject"],
        "rows": [["2004-05-06", "Ada", 1e-7], [None, "Bo", 1e-7]],
    }
    assert to_csv(answer).splitlines()[2] == ",Bo,0.0000001"
    assert "|  | Bo |" in to_markdown(answer)
    assert answer.notes == [
        "end is NULL in 1 row of facts whose cell is no value, such as 'unknown' at facts.csv:4"
    ]


@pytest.mark.parametrize(
    ("query", "answers"),
    [
        ("SELECT sum(output) FROM plant", ["14.5"]),
        ("SELECT _line FROM stored.FACTS JOIN main.Plant ON id = object_id ORDER BY 1 DESC", ["4", "3", "2"]),
        ("WITH a AS (FROM facts), facts AS (FROM a LIMIT 1) SELECT count(*) FROM facts", ["1"]),
        ("WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 2) FROM r", ["1", "2"]),
        ("SELECT object FROM facts QUALIFY rank() OVER (ORDER BY start DESC NULLS LAST) = 1", ["Dock"]),
        ("SELECT count(*) FILTER (number IS DISTINCT FROM 10) FROM facts", ["6"]),
        ("FROM (VALUES (1), (2)) EXCEPT FROM unnest([2])", ["1"]),
        ("SELECT {'a': [x.upper() FOR x IN ['b']]}.a[1] || extract(year FROM DATE '2001-01-01')", ["B2001"]),
        ("SELECT leads FROM (SELECT relation FROM facts) PIVOT (count(*) FOR relation IN ('leads'))", ["3"]),
        ("SELECT age(DATE '2004-03-01', DATE '2001-01-01')", ["3 years 2 months"]),
        ("SELECT [TIMESTAMPTZ '2001-01-01 12:00+02']", ["[2001-01-01T10:00:00]"]),
        ("SELECT 0.1::FLOAT AS a, 2 AS a; -- two", ["0.1"]),
    ],
)
def test_a_select_may_use_the_whole_language(agent, query, answers):
    assert sql(agent, query).answers == answers


def test_the_clock_follows_as_of(agent):
    query = "SELECT current_date, year(now()), age(DATE '2000-01-01')"
    assert sql(agent, query, as_of="2003-01-01").table.rows == [["2003-01-01", 2003, "3 years"]]
    with pytest.raises(InputError, match="as_of 2003 is not one day"):
        sql(agent, query, as_of="2003")
    assert sql(agent, "SELECT current_date > DATE '2020-01-01' AND now() IS NOT NULL").answers == ["yes"]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("DELETE FROM facts", "only read"),
        ("CREATE TABLE t AS SELECT 1", "only read"),
        ("WITH a AS (INSERT INTO facts DEFAULT VALUES RETURNING *) FROM a", "INSERT is refused"),
        ("COPY (SELECT 1) TO '{new}'", "only read"),
        ("SELECT 1; COPY (SELECT 1) TO '{new}'", "only read"),
        ("SELECT 1; SELECT 2", "2 statements"),
        ("ATTACH '{new}'", "only read"),
        ("INSTALL '{new}'", "only read"),
        ("LOAD json", "only read"),
        ("SET enable_external_access = true", "only read"),
        ("PRAGMA database_list", "only read"),
        ("EXPLAIN ANALYZE SELECT 1", "only read"),
        ("SHOW ALL TABLES", "SHOW"),
        ("FROM read_csv('{file}')", "read_csv is refused"),
        ("SELECT (FROM range((SELECT count(*) FROM read_text('{file}'))))", "read_text is refused"),
        ("FROM query('FROM duckdb_settings()')", "query is refused"),
        ("FROM '{file}'", "no table"),
        ("WITH '{file}' AS (FROM '{file}') FROM '{file}'", "no table"),
        ("WITH a AS (FROM duckdb_databases), duckdb_databases AS (SELECT 1) FROM a", "no table"),
        (
            "WITH RECURSIVE pg_type AS (FROM pg_type UNION FROM pg_type) FROM pg_type",
            "no table",
        ),
        ("FROM (WITH duckdb_views AS (SELECT 1) SELECT 1), duckdb_views", "no table"),
        ('WITH "duc\u212adb_databases" AS (SELECT 1) FROM duckdb_databases', "no table"),
        ("FROM information_schema.tables", "refused"),
        ("FROM facts, copy0.rows", "refused"),
        ("SELECT getenv('HOME')", "getenv is refused"),
        ("SELECT 1 ORDER BY ('home_directory').current_setting()", "current_setting is refused"),
        ("SELECT sleep_ms(1)", "sleep_ms is refused"),
        ("SELECT $1", "parameter"),
        ("SELECT 1\0; SELECT 2", "NUL"),
        ("-- nothing", "0 statements"),
        ("SELECT 'é',\n  FROM WHERE", "not valid SQL at line 2"),
        ("SELECT " + "abs(" * 400 + "1" + ")" * 400, "nested too deeply"),
        ("SELECT subjct FROM facts", 'cannot be run.*"subjct" not found.*"subject"'),
        ("FROM fact", 'no table "fact". The index has: "facts", "Plant"'),
    ],
)
def test_all_else_is_refused(agent, folder, tmp_path, query, cause):
    file, new = tmp_path / "own.csv", tmp_path / "new"
    file.write_text("word\nswordfish\n")
    with pytest.raises(InputError, match=cause) as refusal:
        sql(agent, query.format(file=file, new=new))
    assert not any(hidden in str(refusal.value) for hidden in ("swordfish", str(folder), "tkgqa-"))
    assert not new.exists()


def test_the_database_is_locked_even_without_the_guard(tmp_path):
    from retriever.sql.worker import _run

    file = tmp_path / "own.csv"
    file.write_text("word\nswordfish\n")
    with pytest.raises(Exception, match="disabled"):
        _run({"files": [], "views": [], "query": f"FROM read_csv('{file}')", "rows": 1}, 256)


def test_a_query_is_stopped_at_each_limit_and_the_next_one_works(folder):
    agent = tkgqa.open(folder, max_query_memory=64, max_rows=2, max_query_length=200)
    for query in (
        "SELECT len(list(range::VARCHAR)) FROM range(1000000000)",
        "SELECT repeat('a', 2000000000)",
    ):
        with pytest.raises(InputError, match="64 MB of memory"):
            sql(agent, query)
    with pytest.raises(InputError, match="TKGQA_MAX_QUERY_LENGTH"):
        sql(agent, "SELECT 1" + " " * 200)
    stop = threading.Event()
    threading.Timer(0.5, stop.set).start()
    with pytest.raises(CancelledError):
        sql(agent, ENDLESS, stop=stop)
    answer = sql(agent, "FROM range(1000000000000)")
    assert (answer.answers, answer.notes) == (
        ["0", "1"],
        ["the result was cut after 2 rows (TKGQA_MAX_ROWS)"],
    )
    assert sql(agent, "SELECT count(*) FROM facts").answers == ["7"]
    with pytest.raises(TimeLimitError):
        sql(tkgqa.open(folder, time_limit=0.3), ENDLESS)


def test_an_agent_keeps_its_version_of_the_facts(make_index):
    index = make_index(POSTS)
    agent = tkgqa.open(index.path)
    tkgqa.open(index.path).close_fact("Bo", "leads", end="2010-01-01")
    query = "SELECT count(\"end\") FROM facts WHERE relation = 'leads'"
    assert sql(agent, query).answers == ["1"]
    agent.refresh()
    shutil.rmtree(index.path)
    assert sql(agent, query).answers == ["2"]


SALES = "id,sold,amount\n1,01/02/2024,10\n2,03/04/2024,10\n3,02/09/2024,4\n"


def test_a_column_that_reads_two_ways_blocks_only_the_queries_that_name_it(tmp_path):
    (tmp_path / "sales.csv").write_text(SALES)
    agent = tkgqa.index(tmp_path / "sales.csv", tmp_path / "index")
    assert sql(agent, "SELECT sum(amount) FROM sales").answers == ["24"]
    with pytest.raises(InputError, match="--day-first"):
        sql(agent, "SELECT max(sold) FROM sales")
    assert sql(agent, "SELECT sold FROM stored.sales LIMIT 1").answers == ["01/02/2024"]


def test_a_table_is_read_as_it_was_when_opened(tmp_path):
    (tmp_path / "sales.csv").write_text(SALES)
    old = tkgqa.index(tmp_path / "sales.csv", tmp_path / "index")
    (tmp_path / "sales.csv").write_text(SALES + "4,20/09/2024,1\n")
    new = tkgqa.index(tmp_path / "sales.csv", tmp_path / "index")
    assert [sql(agent, "SELECT sum(amount) FROM sales").answers for agent in (old, new)] == [["24"], ["25"]]
    with pytest.raises(InputError, match="refused"):
        sql(new, "FROM sales, file0.rows0")
