import pytest

import tkgqa


@pytest.fixture
def taught(workshop, tmp_path):
    def open_with(text):
        (tmp_path / "aliases.toml").write_text(text, encoding="utf-8")
        return tkgqa.open(workshop, aliases=tmp_path / "aliases.toml", as_of="2026-01-01")

    return open_with


def test_an_alias_names_an_entity(museum, taught):
    question = "Who was the director of Zebbleton in 2000?"
    assert museum.ask(question).status == "not_understood"
    assert taught('[entities]\n"Fenwick Museum" = ["Zebbleton"]').ask(question).answers == ["Boris Tann"]


def test_a_phrase_words_a_relation_either_way_round(taught):
    agent = taught('[relations]\ncriticised = "zinged"\n[inverse]\ncriticised = ["took flak from"]')
    assert agent.ask("Who zinged Carla Voss?").answers == ["Boris Tann"]
    assert agent.ask("Who took flak from Boris Tann?").answers == ["Carla Voss"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[entities]\n"Fenwick Musem" = ["x"]', "no entity 'Fenwick Musem'.*Fenwick Museum"),
        ('[relations]\npraised = ["x"]', "no relation 'praised'"),
        ('[names]\n"Oslo" = ["x"]', "'names' is not one of"),
        ('[entities]\n"Oslo" = [3]', "needs a list of wordings"),
        ("[entities\n", "line 1"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(taught, text, cause):
    with pytest.raises(tkgqa.InputError, match=cause):
        taught(text).ask("Where was Carla Voss born?")
