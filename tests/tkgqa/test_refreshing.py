"""An agent, and so the terminal's chat, going over to a new version of its index."""

import tkgqa
from tests.agent.serve.graphs import GUILD, VISITORS


def rebuild(folder, visitor):
    file = folder.with_name("visits.csv")
    file.write_text(f"subject,relation,object,time\n{visitor},visited,Norhaven,2010\n")
    tkgqa.index(file, folder)


def test_an_agent_changes_only_when_refreshed(make_index):
    agent = tkgqa.open(folder := make_index(GUILD).path)
    assert not agent.refresh()
    rebuild(folder, "Cy Lund")
    assert agent.ask(VISITORS).answers == ["김민준"]
    assert agent.refresh()
    assert agent.ask(VISITORS).answers == ["Cy Lund"]


def test_chat_sees_updates_between_turns_and_outlasts_a_broken_one(cli, make_index, monkeypatch):
    folder = make_index(GUILD).path

    def messages():
        yield VISITORS
        rebuild(folder, "Cy Lund")
        yield VISITORS
        (folder / "manifest.json").write_text("{")
        yield from [VISITORS] * 2

    monkeypatch.setattr("tkgqa.cli.chatting._messages", messages)
    ran = cli("chat", folder)
    assert (ran.code, ran.out.count("김민준"), ran.out.count("Cy Lund")) == (0, 1, 3)
    assert (ran.err.count("The index has changed"), ran.err.count("is damaged")) == (1, 1)
