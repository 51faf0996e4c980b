import pytest

import tkgqa

HEADER = "subject,relation,object\n"
PAID = HEADER + "Ann,paid,10\nAnn,paid,10\nAnn,paid,4\n"


def test_equal_rows_with_an_amount_each_count(tmp_path):
    (tmp_path / "paid.csv").write_text(PAID)
    with pytest.warns(UserWarning, match=r"each counts: 1 \(paid\.csv:3\)"):
        agent = tkgqa.index(tmp_path / "paid.csv", tmp_path / "index")
        assert agent.add(tmp_path / "paid.csv")["unchanged"] == 3
    assert agent.ask("What is the total paid by Ann?").answers == ["24"]


def test_only_an_amount_keeps_equal_rows_apart(facts):
    assert facts(HEADER + "Ann,met,Bo\n" * 2) == ["Ann|met|Bo"]
    with pytest.warns(UserWarning, match="each counts"):
        assert facts("subject,relation,object,sum\n" + "Ann,paid,Bo,$5\n" * 2) == ["Ann|paid|Bo"] * 2
    with pytest.warns(UserWarning, match=r"earlier file, and count once: 1 \(1facts\.csv:2\)"):
        assert facts(HEADER + "Ann,paid,4\n", HEADER + "Ann,paid,4\n") == ["Ann|paid|4"]


def test_spellings_of_one_name_are_one_thing(read, facts):
    text = HEADER + "Ann,lives in,sao  brel\nBo,lives in,São Brel\nSAO BREL,is in,Norland\n"
    assert facts(text) == ["Ann|lives in|São Brel", "Bo|lives in|São Brel", "São Brel|is in|Norland"]
    assert {term.key: set(term.aliases) for term in read(text).terms}["São Brel"] == {"sao brel", "SAO BREL"}


@pytest.mark.parametrize(
    "names", [("<Red_Rock>", "<Red_rock>"), ("a3X", "a3x"), ("mW", "MW"), ("ex:Ab", "ex:ab")]
)
def test_ids_that_differ_in_case_stay_apart(facts, names):
    assert len(facts(HEADER + "".join(f"Ann,knows,{name}\n" for name in names))) == 2


def test_a_tag_is_not_the_thing_that_is_spelled_like_it(read):
    tags = "".join(f"Dry Fen,has tag,{tag}\n" for tag in ["fen", "a", "b", "c", "d", "e", "f", "g", "h", "i"])
    assert {"fen", "Fen"} <= {term.key for term in read(HEADER + tags + "Fen,made by,Ann\n").terms}
