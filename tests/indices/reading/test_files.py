import csv
import gzip
import io
import json
import random

import pytest

from indices.errors import InputError

HEADER = "subject,relation,object,start,end\n"
BODY = "Mira,works at,Tern,2019-03-25,2022-11-02\nZoë,works at,Kestrel,2020-01-15,\nIvo,knows,Mira,,\n"
CLEAN = HEADER + BODY
FACTS = [
    "Mira|works at|Tern interval 2019-03-25 2022-11-02",
    "Zoë|works at|Kestrel ongoing 2020-01-15",
    "Ivo|knows|Mira",
]
SAVINGS = {
    "clean": CLEAN,
    "no header": BODY,
    "tabs": CLEAN.replace(",", "\t"),
    "trimmed tabs": "\n".join(line.rstrip() for line in BODY.replace(",", "\t").splitlines()),
    "pipes": BODY.replace(",", "|"),
    "semicolons": "sep=;\n" + CLEAN.replace(",", ";"),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,,,\n  \n"),
    "title": "Staff, by employer\nExported in May,,,,\n\n" + CLEAN,
    "title and no header": "Staff list\n" + BODY,
    "spaces": CLEAN.replace(",", " ,\u00a0"),
    "quoted": "".join('"' + line.replace(",", '", "') + '"\n' for line in CLEAN.splitlines()),
    "other names": "Head,PREDICATE,Target,Valid From,valid_to\n" + BODY,
    "other order": "".join(",".join(line.split(",")[::-1]) + "\n" for line in CLEAN.splitlines()),
    "row numbers": "".join(f"{number or ''},{line}\n" for number, line in enumerate(CLEAN.splitlines())),
    "empty first column": "".join(f",{line}\n" for line in BODY.splitlines()),
    "trailing separator": BODY.replace("\n", ",\n"),
    "concatenated": CLEAN + CLEAN,
    "decomposed accent": CLEAN.replace("ë", "e\u0308"),
    "relation respelled": CLEAN.replace("Zoë,works at", "Zoë,WORKS_AT"),
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_every_saving_gives_the_same_facts(facts, saving):
    assert facts(SAVINGS[saving]) == FACTS


def test_gzip(facts):
    packed = gzip.compress(CLEAN.encode())
    assert facts(packed, name="facts.csv.gz") == FACTS
    with pytest.raises(InputError, match="not a whole gzip file"):
        facts(packed[:-12], name="facts.csv.gz")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_must_be_named(facts, encoding):
    with pytest.raises(InputError, match="--encoding"):
        facts(CLEAN.encode(encoding))
    assert facts(CLEAN.encode(encoding), encoding=encoding) == FACTS


@pytest.mark.parametrize("separator", ",;|\t")
def test_cells_and_lines_agree_with_the_csv_module(read, separator):
    chance = random.Random(separator)
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")
    writer.writerow(["subject", "relation", "object"])
    expected = []
    for number in range(150):
        ends = [f"n{number}{''.join(chance.choices(ALPHABET, k=4))}x" for _ in range(2)]
        expected.append((*ends, text.getvalue().count("\n") + 1))
        writer.writerow([ends[0], "knows", ends[1]])
    graph = read(text.getvalue())
    rows = zip(*(graph.facts[column] for column in ("subject", "object", "line")), strict=True)
    assert [(graph.terms[s].key, graph.terms[o].key, line) for s, o, line in rows] == expected


ALPHABET = 'ab ,;|\t"\n'


def test_stray_quotes_in_an_unquoted_file_swallow_nothing(facts):
    assert facts('"Big" Sal|plays|"Tuba\nIvo|plays|Disc 12"\nMira|plays|Harp\n') == [
        '"Big" Sal|plays|"Tuba',
        'Ivo|plays|Disc 12"',
        "Mira|plays|Harp",
    ]


def test_lists_in_a_cell_do_not_change_the_separator(facts):
    text = "subject,relation,object\nMira,likes,a;b;c\nIvo,likes,d;e;f\n"
    assert facts(text) == ["Mira|likes|a;b;c", "Ivo|likes|d;e;f"]


def test_all_bad_rows_are_listed_with_their_physical_lines(facts):
    text = HEADER + '\n"Two\nLines",met,Ivo,,\nMira,met\n,met,Ivo,,\nA,met,B,soon,\nA,met,B,2021,2020\n'
    with pytest.raises(InputError) as caught:
        facts(text + 'Holm, Mira,met,Ivo,2020,2021\nA,met,"B,,\n', BODY + "A,met,B,2021-02-30,\n")
    assert str(caught.value).splitlines() == [
        "Found 7 bad rows, so nothing was indexed:",
        "  1facts.csv:4: the start '2021-02-30' is not a date of the calendar",
        "  facts.csv:5: has 2 cells instead of 5",
        "  facts.csv:6: the subject is empty",
        "  facts.csv:7: the start 'soon' is not a date; write it like 2020-03-05, 5 March 2020 or 2020",
        "  facts.csv:8: the end (2020) is before the start (2021)",
        "  facts.csv:9: has 6 cells instead of 5; put quotes around a cell that holds the separator",
        "  facts.csv:10: a quote is opened and never closed",
        "Mend the rows, or pass --skip-bad-rows to leave them out.",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (HEADER, "no facts"),
        ("subject,relation,object,signed\nMira,met,Ivo,2020-01-05\n", "'signed' holds dates.*--time"),
        ("subject,relation,object,start,left\nMira,led,Tern,2020,2021\n", "'left' holds dates.*--end"),
        ("subject,relation,object,object\nMira,met,Ivo,Zoë\n", "two columns are named"),
        ("Ivo,met,Zoë\nsubject,relation,object\nMira,met,Ivo\n", ":1: looks like a fact"),
        ("Mira,met,Ivo,2020,\nIvo,met,Zoë,2021,\n", "--open-end point"),
        ("Mira\tmet\tIvo\t2020\nIvo\tZoë\t2021\nZoë\tmet\tIvo\t2022\n", ":2: has 3 cells instead of 4"),
        (HEADER + "A,met,B,\x1b[2J,\n" * 30, r"(?s)30 bad rows.*'\\x1b\[2J'.*and 10 more"),
    ],
)
def test_what_cannot_be_read_for_sure_is_refused(facts, text, message):
    with pytest.raises(InputError, match=message):
        facts(text)


def test_flags_settle_the_columns(facts):
    text = "Person,Company,Role,Signed\nMira,Tern,chef,2020\n"
    named = {"subject": "person", "relation": "Role", "object": "company"}
    assert facts(text, **named, time="signed") == ["Mira|chef|Tern point 2020"]
    assert facts(text, **named, time="none") == ["Mira|chef|Tern"]
    assert facts("person,role,company\nMira,chef,Tern\n", header=True) == ["Mira|chef|Tern"]
    assert facts("head,relation,tail\n", header=False) == ["head|relation|tail"]
    with pytest.raises(InputError, match="--time names 'when', but the columns are 'Person', "):
        facts(text, **named, time="when")


def test_further_columns_are_qualifiers_and_only_equal_rows_merge(read):
    rows = ['Mira,met,Ivo,"the ""Tern""",memo', "Mira,met,Ivo,,", "Mira,met,Ivo,,"]
    graph = read("\n".join(["subject,relation,object,Place,source", *rows]))
    qualifiers = [json.loads(graph.qualifiers[number]) for number in graph.facts["qualifiers"]]
    assert qualifiers == [{"Place": 'the "Tern"', "source": "memo"}, {}]
    assert graph.facts["line"].tolist() == [2, 3]


def test_other_formats_are_named(facts):
    with pytest.raises(InputError, match=r"\.numbers files cannot be read"):
        facts(b"PK", name="facts.numbers")
