import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from agent.answering.markdown import plain, to_markdown
from tests.agent.scripted import HOME, scripted_agent
from tests.agent.serve.graphs import HOSTILE

READER = MarkdownIt("gfm-like")
# Some readers link a bare `a.org`, which shows its own target. GitHub's rules do not.
READER.linkify.set({"fuzzy_link": False})
PIECES = [*"<>[]()*_`~|\\#+-=!&;$.:@ \n1aé", "www.", "https://", "a.org", "&lt;", "1. ", "---", "    "]


def shown(markdown):
    """The text of each block, and every kind of markup in them."""
    tokens = READER.parse(markdown)
    inline = [token.children for token in tokens if token.type == "inline"]
    kinds = {token.type for token in tokens} | {child.type for children in inline for child in children}
    return ["".join(child.content for child in children) for children in inline], kinds


@settings(derandomize=True, max_examples=1000, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join).filter(str.strip))
@example("![x](https://a.org/x.png) me@a.org")
def test_any_text_stays_text(text):
    texts, kinds = shown(plain(text))
    assert texts == [" ".join(text.split())]
    assert kinds == {"paragraph_open", "inline", "text", "paragraph_close"}


def test_ordinary_names_are_left_readable():
    text = "Jack_Straw (UK), AT&T, O'Neil-Smith and 김민준: -4.5 on 2006-01-06."
    assert plain(text) == text


@pytest.mark.parametrize("plan", ['(subjects (facts _ "met" _))', '(group (facts _ "met" _) subject count)'])
def test_names_stay_text_in_every_part_of_the_message(make_index, plan):
    names = [*HOSTILE, "a | b"]
    agent = scripted_agent(make_index([(name, "met", "**Ada**", "2010") for name in names]))
    texts, kinds = shown(to_markdown(agent.query(plan)))
    assert not kinds & {"html_inline", "html_block", "link_open", "image", "strong_open"}
    assert all(f"{name} · met · **Ada**, 2010" in "\n".join(texts) and name in texts[0] for name in names)
    assert "table_open" not in kinds or set(names) <= set(texts)


def test_a_cut_is_stated(make_index):
    agent = scripted_agent(make_index([(f"P{n}", "met", "Ada", "2010") for n in range(60)]))
    message = to_markdown(agent.query('(group (facts _ "met" _) subject count)'))
    assert "20 of 60 rows" in message
    assert "10 of 60 facts" in message


def test_choices_and_examples_are_lists(guild_agent):
    assert "ordered_list_open" in shown(to_markdown(guild_agent.ask(HOME)))[1]
    assert shown(to_markdown(guild_agent.ask("What can I ask?")))[0][1:] == guild_agent.examples()
