import csv
from datetime import date, datetime

import openpyxl
import polars as pl
import pytest

import tkgqa
from indices.errors import InputError

POSTS = """\
subject,relation,object,start,fee,weight,code
=1+1,leads,Mill,2001-02-03,1.125,5 kg,007
Bo\x1b,leads,#N/A,2004-05-06,20.5,500 g,008
@Cy,leads,-Dock,2005-01-01,,,
"""
SELECT = "SELECT subject, start, fee, code FROM facts"


@pytest.fixture
def posts(tmp_path):
    (tmp_path / "posts.csv").write_text(POSTS)
    tkgqa.index(tmp_path / "posts.csv", tmp_path / "index")
    return tmp_path / "index"


def sheet(path):
    return list(openpyxl.load_workbook(path).active.iter_rows())


@pytest.mark.parametrize("command", [("export", "--table", "facts"), ("query", SELECT, "--sql", "--out")])
def test_each_format_keeps_types_and_holds_no_formula(cli, posts, tmp_path, command):
    files = [tmp_path / f"out.{suffix}" for suffix in ("csv", "parquet", "xlsx")]
    for file in files:
        ran = cli(command[0], posts, *command[1:], file)
        assert (ran.code, f"Wrote 3 rows to {file}." in ran.out + ran.err) == (0, True)
    rows = list(csv.DictReader(files[0].read_text().splitlines()))
    assert [(row["subject"], row["fee"]) for row in rows] == [
        ("'=1+1", "1.1250"),
        ("Bo\\u001b", "20.5"),
        ("'@Cy", ""),
    ]
    assert pl.read_parquet(files[1]).select("subject", "start", pl.col("fee").cast(float), "code").rows() == [
        ("=1+1", date(2001, 2, 3), 1.125, "007"),
        ("Bo\x1b", date(2004, 5, 6), 20.5, "008"),
        ("@Cy", date(2005, 1, 1), None, None),
    ]
    headings, *rows = sheet(files[2])
    first = {heading.value: cell.value for heading, cell in zip(headings, rows[0], strict=True)}
    assert [first[name] for name in ("subject", "start", "fee", "code")] == [
        "=1+1",
        datetime(2001, 2, 3),
        1.125,
        "007",
    ]
    assert not {"f", "e"} & {cell.data_type for row in rows for cell in row}


def test_a_unit_goes_with_its_numbers(posts, tmp_path):
    agent = tkgqa.open(posts)
    for suffix in ("csv", "parquet", "xlsx"):
        agent.export(tmp_path / f"out.{suffix}", table="facts")
    assert pl.read_csv(tmp_path / "out.csv")["weight"].to_list() == ["5 kg", "0.5 kg", None]
    assert pl.read_parquet(tmp_path / "out.parquet")["weight (kg)"].cast(float).to_list() == [5, 0.5, None]
    weight = sheet(tmp_path / "out.xlsx")[2][-1]
    assert (weight.value, weight.number_format) == (0.5, 'General" kg"')


def test_a_number_that_a_sheet_would_round_stays_text(posts, tmp_path):
    answer = tkgqa.open(posts).query("SELECT 12345678901234567 AS a, DATE '1850-01-02' AS a", language="sql")
    assert answer.save(tmp_path / "out.xlsx") == 1
    assert [cell.value for cell in sheet(tmp_path / "out.xlsx")[1]] == ["12345678901234567", "1850-01-02"]
    answer.save(tmp_path / "out.parquet")
    assert pl.read_parquet(tmp_path / "out.parquet").rows() == [(12345678901234567, date(1850, 1, 2))]


def test_no_source_or_index_file_is_overwritten(cli, posts, tmp_path):
    source, link, out = tmp_path / "posts.csv", tmp_path / "link.csv", tmp_path / "out.csv"
    link.symlink_to(source)
    manifest = (posts / "manifest.json").read_bytes()
    for arguments, cause in [
        (("export", posts, source), "is a source"),
        (("export", posts, link, "--table", "facts"), "is a source"),
        (("export", posts, out, "--labels", source), "is a source"),
        (("export", posts, out, "--labels", out), "Give two files"),
        (("export", posts, out, "--labels", posts / "manifest.json"), "file of an index"),
        (("query", posts, SELECT, "--sql", "--out", source), "is a source"),
        (("ask", posts, "Who leads Mill?", "--out", source), "is a source"),
        (("query", posts, SELECT, "--sql", "--out", tmp_path / "out.pdf"), "Cannot tell the format"),
        (("export", posts, out, "--table", "fact"), "no table"),
    ]:
        ran = cli(*arguments)
        assert (ran.code, cause in ran.err) == (2, True), ran.err
    with pytest.raises(InputError, match="overwrite=True"):
        tkgqa.open(posts).query(SELECT, language="sql").save(source)
    assert (source.read_text(), (posts / "manifest.json").read_bytes()) == (POSTS, manifest)
    assert not out.exists()


def test_a_file_gets_more_rows_than_a_screen(cli, posts, tmp_path):
    out = tmp_path / "out.csv"
    assert cli("query", posts, "SELECT range, 1 FROM range(10001)", "--sql", "--out", out).code == 0
    assert pl.read_csv(out).height == 10_001


def test_a_question_without_a_result_leaves_the_file_alone(cli, posts, tmp_path):
    out = tmp_path / "out.csv"
    assert cli("ask", posts, "Who leads -Dock?", "--out", out).code == 0
    assert "was not written" in cli("ask", posts, "Who painted Guernica?", "--out", out).err
    assert out.read_text().splitlines() == ["answer,answer_id", "'@Cy,'@Cy"]


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx"])
def test_an_exported_table_reads_back_the_same(tmp_path, suffix):
    (folder := tmp_path / "data").mkdir()
    source = folder / "sales.csv"
    source.write_text(
        "sold,item,price,margin,zip,month,fee\n"
        "13/01/2024,=SUM(A1),1.125,5%,01234,2024-01,-3\n"
        "14/01/2024,'+x,tbc,12.5%,,2024-02,\n"
        '14/01/2024,"a ""b"", c",20.5,7%,20001,2024-02,4\n'
    )
    agent = tkgqa.index(folder, tmp_path / "index")
    with pytest.raises(InputError, match="is a source"):
        agent.export(source, table="sales")
    copy = tmp_path / f"sales.{suffix}"
    for _ in range(2):
        assert agent.export(copy, table="Sales") == 3
    again = tkgqa.index(copy, tmp_path / "again")
    assert (
        again.query("FROM sales", language="sql").table.rows
        == agent.query("FROM sales", language="sql").table.rows
    )


def test_a_source_is_still_known_after_a_move(posts, tmp_path):
    (tmp_path / "moved").mkdir()
    source = (tmp_path / "posts.csv").rename(tmp_path / "moved" / "posts.csv")
    with pytest.raises(InputError, match="is a source"):
        tkgqa.open(posts).export(source)
