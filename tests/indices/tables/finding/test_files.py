import csv
import gzip
import json
import random
from datetime import date, timedelta

import openpyxl
import polars as pl
import pytest
import xlwt
from odf import opendocument, table, text

from indices.errors import InputError
from indices.options import BuildOptions
from indices.progress import silent
from indices.rdf.parsing import read_triples
from indices.reading import lines
from indices.reading.cells import read_sheet
from indices.reading.problems import Problems
from indices.tables.cells.table import read_cells
from tests.indices.tables.loading import found, lines_of, saved, values_of

HEADINGS = ["area", "day", "fee", "share", "zip", "spent"]
ROWS = [
    ["North", date(2024, 3, 5), 1.234, 0.125, 2134, timedelta(hours=1.5)],
    [None, date(2024, 3, 6), -2.5, 0.5, 90210, timedelta(hours=30)],
]
FORMATS = [["General", "dd/mm/yy", fee, "0.0%", "00000", "[h]:mm:ss"] for fee in ('"£"0.00', "[$€-407] 0.00")]


def save_xlsx(path):
    sheet = (book := openpyxl.Workbook()).active
    for row, formats in zip([HEADINGS, *ROWS], [["General"] * 6, *FORMATS], strict=True):
        sheet.append(row)
        for cell, own in zip(sheet[sheet.max_row], formats, strict=True):
            cell.number_format = own
    sheet.merge_cells("A2:A3")
    sheet.row_dimensions[3].hidden = True
    book.save(path)


def save_xls(path):
    sheet = (book := xlwt.Workbook()).add_sheet("one")
    for column, heading in enumerate(HEADINGS):
        sheet.write(0, column, heading)
    sheet.write_merge(1, 2, 0, 0, "North")
    for line, (row, formats) in enumerate(zip(ROWS, FORMATS, strict=True), 1):
        for column, value in enumerate([*row[1:-1], row[-1] / timedelta(days=1)], 1):
            sheet.write(line, column, value, xlwt.easyxf(num_format_str=formats[column]))
    sheet.row(2).hidden = True
    book.save(path)


def save_ods(path):
    def cell(shown, kind="string", **attributes):
        (made := table.TableCell(valuetype=kind, **attributes)).addElement(text.P(text=shown))
        return made

    rows = [[cell(heading) for heading in HEADINGS]]
    for (area, day, fee, share, code, spent), currency in zip(ROWS, ("GBP", "EUR"), strict=True):
        minutes = spent // timedelta(minutes=1)
        rows.append(
            [
                cell(area, numberrowsspanned=2) if area else table.CoveredTableCell(),
                cell(f"{day:%d/%m/%y}", "date", datevalue=day.isoformat()),
                cell(f"{fee:.2f}", "currency", value=fee, currency=currency),
                cell(f"{share:.0%}", "percentage", value=share),
                cell(f"{code:05}", "float", value=code),
                cell("", "time", timevalue=f"PT{minutes // 60}H{minutes % 60}M00S"),
                table.TableCell(numbercolumnsrepeated=16000),
            ]
        )
    sheet = table.Table(name="one")
    for cells, visibility in zip(rows, ("visible", "visible", "collapse"), strict=True):
        sheet.addElement(row := table.TableRow(visibility=visibility))
        for own in cells:
            row.addElement(own)
    sheet.addElement(table.TableRow(numberrowsrepeated=1_000_000))
    (book := opendocument.OpenDocumentSpreadsheet()).spreadsheet.addElement(sheet)
    book.save(path)


@pytest.mark.parametrize(
    ("name", "save", "fees"),
    [
        ("a.xlsx", save_xlsx, "1.234 £|-2.5 €"),
        ("a.xls", save_xls, "1.234 £|-2.5 €"),
        ("a.xls", save_xlsx, "1.234 £|-2.5 €"),
        ("a.ods", save_ods, "1.234 GBP|-2.5 EUR"),
    ],
)
def test_every_workbook_is_read_as_it_is_shown(tmp_path, name, save, fees):
    save(tmp_path / name)
    (raw,) = found(tmp_path / name).tables
    typed = read_cells(raw, BuildOptions())
    assert [values_of(typed, at) for at in range(6)] == [
        "North|North",
        "2024-03-05|2024-03-06",
        fees,
        "12.5|50",
        "02134|90210",
        "5400|108000",
    ]
    assert "Read line 3, which the workbook hides." in raw.notes


def workbook(path, **sheets):
    (book := openpyxl.Workbook()).remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def test_each_sheet_with_a_table_is_one(tmp_path):
    rows = [["name", "pay"], ["Ann", 10]]
    workbook(tmp_path / "a.xlsx", About=[["Pay"], ["Exported today"]], Staff=rows, Empty=[], Temps=rows)
    with pytest.warns(UserWarning, match=r"About\] holds notes"):
        tables = found(tmp_path / "a.xlsx").tables
    assert [(raw.name, raw.source) for raw in tables] == [
        ("Staff", "a.xlsx[Staff]"),
        ("Temps", "a.xlsx[Temps]"),
    ]


def test_a_stored_number_does_not_settle_the_mark_of_typed_text(tmp_path):
    workbook(tmp_path / "a.xlsx", one=[["name", "size", "fee"], ["Ann", "1.234", 2.5], ["Bo", "2.345", 1.5]])
    typed = read_cells(found(tmp_path / "a.xlsx").tables[0], BuildOptions())
    assert ("--decimal-comma" in typed.encodings[1].ambiguity, values_of(typed, 2)) == (True, "2.5|1.5")


RECORDS = [{"name": "Ann", "pay": 10}, {"name": "Bo", "pay": 25}]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps(RECORDS)),
        ("a.json", json.dumps({"ok": True, "result": {"count": 2, "records": RECORDS}})),
        ("a.json", json.dumps({"name": ["Ann", "Bo"], "pay": [10, 25]})),
        ("a.json", json.dumps({"name": {"0": "Ann", "1": "Bo"}, "pay": {"0": 10, "1": 25}})),
        ("a.json", json.dumps({"columns": ["name", "pay"], "data": [["Ann", 10], ["Bo", 25]]})),
        ("a.jsonl", "\n".join(map(json.dumps, RECORDS))),
        ("a.xls", "name\tpay\nAnn\t10\nBo\t25\n"),
    ],
)
def test_other_forms_give_the_same_table(tmp_path, name, content):
    (raw,) = found(saved(tmp_path, content, name)).tables
    assert (raw.name, lines_of(raw)) == ("a", ["name|pay", "Ann|10", "Bo|25"])


def test_json_may_hold_several_lists_or_a_record_for_each_key(tmp_path):
    lists = found(
        saved(tmp_path, json.dumps({"staff": RECORDS, "towns": [{"town": "Oslo"}]}), "a.json")
    ).tables
    assert [(raw.source, raw.cells.height) for raw in lists] == [("a.json[staff]", 2), ("a.json[towns]", 1)]
    (keyed,) = found(saved(tmp_path, '{"Ann": {"pay": 10}, "Bo": {"pay": 25}}', "a.json")).tables
    assert lines_of(keyed) == ["key|pay", "Ann|10", "Bo|25"]


def test_parquet_keeps_its_types_and_leaves_out_bytes(tmp_path):
    spent = [timedelta(hours=1.5), timedelta(days=2)]
    pl.DataFrame({"fee": [1.234, 2.345], "spent": spent, "shape": [b"\xff", b"a"]}).write_parquet(
        tmp_path / "a.pq"
    )
    typed = read_cells(found(tmp_path / "a.pq").tables[0], BuildOptions(decimal_comma=True))
    assert [values_of(typed, at) for at in range(3)] == ["1.234|2.345", "5400|172800", "|"]


def test_a_folder_gives_its_tables_and_says_what_it_passed_over(tmp_path):
    (tmp_path / "old").mkdir()
    for name in ("staff.csv", "old/staff.csv", "README.txt", ".hidden.csv"):
        saved(tmp_path, "name,pay\nAnn,10\n", name)
    with pytest.warns(UserWarning, match=r"did not read README\.txt\."):
        assert [raw.name for raw in found(tmp_path).tables] == ["staff", "staff 2"]


def test_input_past_a_limit_is_refused_with_its_name(tmp_path, monkeypatch):
    book = workbook(path := tmp_path / "a.xlsx", one=[["name", "pay"], ["x" * 3000, 1]])
    book["one"].merged_cells.add("A3:XFD1048576")
    book.save(path)
    with pytest.raises(InputError, match="TKGQA_MAX_MERGED_AREA"):
        found(path)
    monkeypatch.setenv("TKGQA_MAX_CELL_SIZE", "1000")
    for long in (path, saved(tmp_path, f"name,pay\n{'x' * 3000},1\n")):
        with pytest.raises(InputError, match=r"1,000 characters.*TKGQA_MAX_CELL_SIZE"):
            found(long)
    monkeypatch.setenv("TKGQA_MAX_UNPACKED_SIZE", "1")
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"a,1\n" * 500_000))
    workbook(tmp_path / "b.xlsx", one=[[f"{n}{'x' * 30_000}"] for n in range(50)])
    for packed in ("a.csv.gz", "b.xlsx"):
        with pytest.raises(InputError, match="unpacks to more than 1 MB"):
            found(tmp_path / packed)


def test_json_ld_that_is_nested_too_deeply_is_refused(tmp_path):
    path = saved(tmp_path, '{"urn:p":' * 20_000 + '"}}"' + "}" * 20_000, "a.jsonld")
    with pytest.raises(InputError, match="TKGQA_MAX_NESTING"):
        read_triples([path], ["a.jsonld"], "utf-8", silent, {})


@pytest.mark.parametrize("seed", range(20))
def test_standard_csv_is_read_as_it_was_written(tmp_path, monkeypatch, seed):
    chance = random.Random(seed)
    monkeypatch.setattr(lines, "CHARACTERS_AT_ONCE", chance.choice([120, 10**6]))
    pieces, separator = ["x", "y z", '"', ",", ";", "\n", "\n\n", "é", "\\"], chance.choice(",;")
    rows = [["a", "b", "c"]] * 25
    rows += [[f"a{''.join(chance.choices(pieces, k=3))}z" for _ in range(3)] for _ in range(15)]
    with (tmp_path / "a.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator, quoting=chance.choice([0, 1])).writerows(rows)
    sheet = read_sheet(tmp_path / "a.csv", "a.csv", "utf-8", Problems())
    assert [list(row) for row in sheet.rows.select("0", "1", "2").rows()] == rows


def test_headings_may_have_more_lines_than_the_rows(tmp_path):
    heading = '"' + "\n".join("abcdefgh") + '"'
    (raw,) = found(saved(tmp_path, f'{heading},{heading},"x\ny"\nAnn,"1,5",3\nBo,"2,5",4\n')).tables
    assert lines_of(raw)[1:] == ["Ann|1,5|3", "Bo|2,5|4"]


@pytest.mark.parametrize("text", ["name,age,town\nAnn,30,Oslo\n", "a,b,c,d,e,f\nAnn,Red,Oslo,x,y,z\n"])
def test_the_header_flag_makes_no_triples_of_a_table(tmp_path, text):
    assert len(found(saved(tmp_path, text), header=True).tables) == 1


def test_a_table_in_a_file_for_each_year_gets_advice(tmp_path):
    files = [saved(tmp_path, f"date,sales\n{year}-01-02,5\n", f"sales_{year}.csv") for year in (2023, 2024)]
    with pytest.warns(UserWarning, match="sales_2023 and sales_2024 are separate tables"):
        found(*files)


@pytest.mark.parametrize(
    ("name", "text", "message"), [("a.json", " \n", "is empty"), ("a.jsonl", '[\n{"a": 1}\n]', "in .json")]
)
def test_json_of_the_wrong_form_is_named(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        found(saved(tmp_path, text, name))
