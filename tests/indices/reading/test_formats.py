import datetime as dt
import gzip
import io
import json

import openpyxl
import pandas as pd
import polars as pl
import pytest

from indices.errors import InputError
from indices.options import BuildOptions
from indices.reading import frames, lines, records
from tests.indices.reading.conftest import described, read_graph
from tests.indices.reading.test_files import CLEAN, FACTS, SAVINGS

NAMES = ["Head", "Predicate", "Target", "valid_from", "valid_to"]
ROWS = [
    ["Mira", "works at", "Tern", dt.date(2019, 3, 25), dt.date(2022, 11, 2)],
    ["Zoë", "works at", "Kestrel", dt.date(2020, 1, 15), None],
    ["Ivo", "knows", "Mira", None, None],
]
FRAME = pl.DataFrame(ROWS, NAMES, orient="row")
RECORDS = [{key: str(value) for key, value in row.items() if value} for row in FRAME.to_dicts()]


def workbook(*sheets, change=None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for number, rows in enumerate(sheets):
        page = book.create_sheet(f"Page {'ABC'[number]}")
        for row in rows:
            page.append(row)
    if change:
        change(book.worksheets[0])
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def parquet(frame):
    frame.write_parquet(saved := io.BytesIO())
    return saved.getvalue()


def of_frame(frame, **options):
    return described(read_graph([frame], BuildOptions(**options)))


JSON_LINES = "\n".join(map(json.dumps, RECORDS))
FILES = {
    "plain.xlsx": workbook([NAMES, *ROWS]),
    "titled.XLSX": workbook([["Staff"], [], [None, *NAMES], *([None, *row] for row in ROWS)], []),
    "headerless.xlsx": workbook(ROWS),
    "dates.parquet": parquet(FRAME),
    "a=[times]*.parquet": parquet(FRAME.cast({pl.Date: pl.Datetime("ns")})),
    "list.json": json.dumps(RECORDS, indent=1),
    "reversed keys.json": "\ufeff" + json.dumps([dict(reversed(row.items())) for row in RECORDS]),
    "wrapped.json": json.dumps({"count": 3, "facts": RECORDS}),
    "arrays.json": json.dumps(ROWS, default=str),
    "split.json": json.dumps({"columns": NAMES, "index": [0, 1, 2], "data": ROWS}, default=str),
    "lines.jsonl": JSON_LINES.replace("\n", "\r\n\r\n"),
    "lines.json": JSON_LINES,
    "lines.ndjson.gz": gzip.compress(JSON_LINES.encode()),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_facts(facts, name):
    assert facts(FILES[name], name=name) == FACTS


@pytest.mark.parametrize(
    "frame",
    [
        FRAME,
        FRAME.lazy(),
        pl.DataFrame(ROWS, orient="row"),
        pd.DataFrame(ROWS),
        pd.read_csv(io.StringIO(CLEAN), parse_dates=["start", "end"]),
        pd.read_csv(io.StringIO(CLEAN), index_col="subject"),
    ],
)
def test_frames_give_the_same_facts(frame):
    assert of_frame(frame) == FACTS


def test_batches_change_nothing(facts, read, monkeypatch):
    text = CLEAN + "".join(f'"A{n}\n\n""B""",met,C{n},2020,2021\n\n' for n in range(40))
    whole, lined = facts(text), read(text).facts["line"].tolist()
    monkeypatch.setattr(lines, "CHARACTERS_AT_ONCE", 130)
    monkeypatch.setattr(frames, "_ROWS_AT_ONCE", 2)
    monkeypatch.setattr(records, "_RECORDS_AT_ONCE", 2)
    assert (facts(text), read(text).facts["line"].tolist(), len(whole)) == (whole, lined, 43)
    assert facts(SAVINGS["concatenated"]) == of_frame(FRAME) == facts(JSON_LINES, name="f.jsonl") == FACTS
    assert facts("A,met,B,03/04/2020\n" * 30 + "A,met,C,25/04/2020\n")[0] == "A|met|B point 2020-04-03"
    with pytest.raises(InputError, match=":5: a quote is opened"):
        facts(CLEAN + 'A,met,"B,,\n' + "A,met,B,,\n" * 50)


def test_stored_numbers_need_no_decimal_mark(facts):
    rows, expected = [["name", "mass"], ["Ada", 1.234], ["Bo", 2.0]], ["Ada|mass|1.234", "Bo|mass|2"]
    assert facts(workbook(rows), name="f.xlsx", subject="name") == expected
    assert facts(json.dumps(rows), name="f.json", subject="name", decimal_comma=True) == expected
    assert of_frame(pl.DataFrame(rows[1:], rows[0], orient="row"), subject="name") == expected
    with pytest.raises(InputError, match="--decimal-comma"):
        facts(workbook([["subject", "relation", "object"], ["Ada", "mass", "1.234"]]), name="f.xlsx")


def test_years_that_a_frame_made_floats_are_years():
    frame = pd.DataFrame({"s": ["A", "B"], "p": "led", "o": "C", "start": [1999, 2001], "end": [2001, None]})
    assert of_frame(frame) == ["A|led|C interval 1999 2001", "B|led|C ongoing 2001"]


def test_zoned_timestamps_of_a_frame_are_converted():
    when = pl.Series([dt.datetime(2024, 3, 1, 10)]).dt.replace_time_zone("Europe/Helsinki")
    frame = pl.DataFrame({"s": "A", "p": "met", "o": "B", "time": when})
    assert of_frame(frame) == of_frame(frame.to_pandas()) == ["A|met|B point 2024-03-01T08:00:00"]


def test_lists_are_several_facts_and_nested_keys_are_columns(facts):
    record = {"name": "Ada", "speaks": ["Norse", "Sami"], "home": {"town": "Eastport"}, "pets": []}
    expected = ["Ada|speaks|Norse", "Ada|speaks|Sami", "Ada|home town|Eastport"]
    assert facts(json.dumps([record]), name="f.json", subject="name") == expected
    assert of_frame(pl.DataFrame([record]), subject="name") == expected


def test_a_cell_is_read_as_its_format_shows_it(facts):
    def formatted(page):
        for cell, pattern in {"B2": "000", "C2": "0.0%", "D2": "mmm yyyy", "E2": '"$"#,##0.00'}.items():
            page[cell].number_format = pattern

    rows = [["name", "badge", "share", "hired", "pay"], ["Ada", 7, 0.07, dt.date(2020, 3, 1), 1234.5]]
    assert facts(
        workbook(rows, change=formatted), name="f.xlsx", subject="name", start="none", time="none"
    ) == [
        "Ada|badge|007",
        "Ada|share|7",
        "Ada|hired|2020-03",
        "Ada|pay|1234.5",
    ]


def test_a_merged_cell_holds_for_each_of_its_rows(facts):
    rows = [["s", "p", "o", "year"], ["A", "met", "B", 2020], ["C", "met", "D", None]]
    saved = workbook(rows, change=lambda page: page.merge_cells("D2:D3"))
    assert facts(saved, name="f.xlsx") == ["A|met|B point 2020", "C|met|D point 2020"]


def test_sheets_are_chosen_by_name_or_number(facts, read):
    saved = workbook([NAMES, *ROWS[:2]], [NAMES, ROWS[2]])
    assert facts(saved, name="f.xlsx") == FACTS
    assert facts(saved, name="f.xlsx", sheets=("page b",)) == FACTS[2:]
    assert read(saved, name="f.xlsx", sheets=("1", "2")).sources == ["f.xlsx[Page A]", "f.xlsx[Page B]"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("f.xlsx", b"PK", "not a whole .xlsx"),
        ("f.xlsx", workbook([]), "is empty"),
        ("f.xlsx", workbook([NAMES, ["A", "met", "#REF!"]]), ":2: the cell C2 holds the error #REF!"),
        ("f.xlsx", workbook([NAMES, ["A", "met", "B", "=TODAY()"]]), ":2: the formula in D2 has no result"),
        ("f.parquet", parquet(FRAME)[:-9], "not a whole Parquet"),
        ("f.parquet", parquet(FRAME.clear()), "is empty|no facts"),
        ("f.json", "[]", "is empty"),
        ("f.json", '[\n{"subject": }]', ":2: not valid JSON"),
        ("f.json", "[" * 100_000, "nested too deeply"),
        ("f.json", '{"@context": {}}', r"\.jsonld"),
        ("f.json", '{"a": [1], "b": {}}', "no list of records"),
        ("f.jsonl", JSON_LINES + "\n{oops\n7\n", r"(?s):4: is not JSON.*:5: is not an object"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(facts, name, content, message):
    with pytest.raises(InputError, match=message):
        facts(content, name=name)


@pytest.fixture
def coded(tmp_path):
    def read_folder(files, given=".", **options):
        names = {
            "entity2id.txt": "<Mira_Holm>\t0\tx\n<Tern>\t1\tx\n",
            "relation2id.txt": "2\nleads 0\nowns 1\n",
        }
        for name, text in (names | files).items():
            (tmp_path / name).write_text(text)
        return described(read_graph([tmp_path / given], BuildOptions(**options)))

    return read_folder


@pytest.mark.parametrize(
    ("files", "when"),
    [
        ({"train.txt": "0\t0\t1\t1952-##-##\t1964-##-##\n"}, " interval 1952 1964"),
        ({"train2id.txt": "1\n0 1 0\n"}, ""),
        ({"test.txt": "0 0 1 24 0\n", "ts2id.json": '{"2014-01-02": 24}'}, " point 2014-01-02"),
        ({"valid.txt": "0 0 1 1999\n", "entity2id.txt": "0\tMira Holm\n1\tTern\n"}, " point 1999"),
    ],
)
def test_a_coded_folder_is_read_with_its_names(coded, files, when):
    assert coded(files) == coded(files, next(iter(files))) == [f"Mira Holm|leads|Tern{when}"]


def test_codes_that_cannot_be_read_are_refused(coded):
    with pytest.raises(InputError, match=r"train.txt:2: the object 7 is not in entity2id.txt"):
        coded({"train.txt": "0 0 1\n0 1 7\n"})
    with pytest.raises(InputError, match=r"step numbers.*--time none"):
        coded({"train.txt": "0 0 1 240 0\n"})
    assert coded({}, time="none") == ["Mira Holm|leads|Tern"]
