"""One question or more of each kind, on a graph that the shipped weights were not fitted to."""

import pytest

QUESTIONS = [
    ("Where was Carla Voss born?", {"Lisbon"}),
    ("tann's birthplace", {"Oslo"}),
    ("Where was Carla Vosss born?", {"Lisbon"}),
    ("Who is Hanna Pike's husband?", {"Boris Tann"}),
    ("When did Edith Crowe win the Marlow Prize?", {"2006-10-01"}),
    ("In which year did Voss become director of the Fenwick Museum?", {"2002"}),
    ("When did Alma Reyl leave Quill Press?", {"1989-12-31"}),
    ("Who ran the Fenwick Museum in 2000?", {"Boris Tann"}),
    ("Who is the director of the Harbour Gallery?", {"Boris Tann"}),
    ("Who won the Marlow Prize in the 2000s?", {"Carla Voss", "Edith Crowe"}),
    ("Who won the Tiller Medal last year?", {"Dev Ashby"}),
    ("What was won by Carla Voss in Q1 2009?", {"Tiller Medal"}),
    ("Who was the first director of the Fenwick Museum?", {"Alma Reyl"}),
    ("third director of the fenwick museum", {"Carla Voss"}),
    ("Who won the Marlow Prize after Tann left Norwood University?", {"Carla Voss", "Edith Crowe"}),
    ("Who succeeded Alma Reyl as director of the Fenwick Museum?", {"Boris Tann"}),
    ("Ashby's predecessor as director", {"Carla Voss"}),
    ("Whom did Carla Voss replace as director of the Fenwick Museum?", {"Boris Tann"}),
    ("Who was Tann married to while he worked at Quill Press?", {"Greta Lind"}),
    ("Who was director of the Fenwick Museum when Edith Crowe won the Marlow Prize?", {"Carla Voss"}),
    ("How many years did Carla Voss work at Norwood University?", {"13"}),
    ("Who was director of the Fenwick Museum for the longest?", {"Carla Voss"}),
    ("How many times has Carla Voss won the Marlow Prize?", {"2"}),
    ("How many people have won the Marlow Prize?", {"3"}),
    ("Who has won the most prizes?", {"Carla Voss"}),
    ("Did Dev Ashby ever work at Quill Press?", {"no"}),
    ("Was Alma Reyl director of the Fenwick Museum in 1995?", {"yes"}),
    ("Where was the first director of the Fenwick Museum born?", {"Lisbon"}),
    ("Who has won both the Marlow Prize and the Tiller Medal?", {"Carla Voss"}),
    ("Who was born in Oslo or Leeds?", {"Boris Tann", "Dev Ashby"}),
    ("Which directors of the Fenwick Museum never won the Marlow Prize?", {"Boris Tann", "Dev Ashby"}),
    ("Where were Alma Reyl, Boris Tann and Dev Ashby born?", {"Lisbon", "Oslo", "Leeds"}),
    ("Which institutions had a budget of not more than half a million?", {"Harbour Gallery"}),
    ("Carla Voss, where was Carla Voss born?", {"Lisbon"}),
    ("Who criticised Boris Tann?", {"Alma Reyl", "Edith Crowe"}),
    ("Who was criticised by Boris Tann?", {"Carla Voss"}),
    ("After Alma Reyl, who was the first to criticise Boris Tann?", {"Edith Crowe"}),
    ("What is the budget of the Harbour Gallery?", {"450000"}),
    ("Which institutions had a budget of more than 1 million?", {"Fenwick Museum"}),
]

FOLLOW_UPS = [
    (["Who ran the Fenwick Museum in 2000?"], "And in 2010?", {"Carla Voss"}),
    (["Who ran the Fenwick Museum in 2000?"], "What about the Harbour Gallery?", {"Edith Crowe"}),
    (["Who ran the Fenwick Museum in 2010?"], "Where was she born?", {"Lisbon"}),
    (["Who ran the Fenwick Museum in 2000?"], "And after him?", {"Carla Voss"}),
    (["Who ran the Fenwick Museum in 1995?", "Who came after her?"], "And after him?", {"Carla Voss"}),
    (["Who ran the Fenwick Museum in 2000?"], "Harbour Gallery?", {"Edith Crowe"}),
    (["Who ran the Fenwick Museum in 2009?"], "Who won the Marlow Prize that year?", {"Carla Voss"}),
    (["Who worked at Quill Press?"], "Which of them won the Marlow Prize?", {"Alma Reyl"}),
    (["Who won the Marlow Prize in 2004?"], "And two years later?", {"Edith Crowe"}),
]


@pytest.mark.parametrize(("question", "expected"), QUESTIONS)
def test_a_question_gets_its_answers(museum, question, expected):
    answer = museum.ask(question)
    assert set(answer.answers) == expected, answer.plan or answer.text


@pytest.mark.parametrize(("history", "question", "expected"), FOLLOW_UPS)
def test_a_follow_up_goes_on_from_the_earlier_questions(museum, history, question, expected):
    answer = museum.ask(question, history=history)
    assert set(answer.answers) == expected, answer.plan or answer.text


@pytest.mark.parametrize("at", range(0, len(QUESTIONS), 2))
def test_a_whole_question_is_read_the_same_after_any_other(museum, at):
    question, alone = QUESTIONS[at][0], museum.ask(QUESTIONS[at][0])
    for earlier in (question, QUESTIONS[at - 7][0]):
        assert museum.ask(question, history=[earlier]).answers == alone.answers, earlier


def test_a_breakdown_is_a_table(museum):
    assert len(museum.ask("How many times did each person win the Marlow Prize?").table.rows) == 3
    empty = [[str(year), 0] for year in range(2005, 2009)]
    assert museum.ask("Voss's wins per year").table.rows == [["2004", 1], *empty, ["2009", 2]]


def test_a_top_list_keeps_its_ties(museum):
    rows = museum.ask("Top 2 people by number of prizes won").table.rows
    assert (rows[0], len(rows)) == (["Carla Voss", 3], 4)


def test_the_same_words_after_other_history_get_another_answer(museum):
    asked = "Where was she born?"
    first = museum.ask(asked, history=["Who is Boris Tann married to now?"])
    second = museum.ask(asked, history=["Who was the first director of the Fenwick Museum?"])
    assert (first.answers, second.answers) == (["Turin"], ["Lisbon"])


def test_now_means_what_still_holds(agent_over):
    agent = agent_over([("Mira", "drinks", "tea", "2019", "2022"), ("Mira", "drinks", "coffee", "2022", "")])
    assert agent.ask("What does Mira drink now?").answers == ["coffee"]


def test_an_event_with_several_participants_is_one_hop(agent_over):
    agent = agent_over(
        [
            (f"_:pact{number}", relation, value, "2001")
            for number, people, town in (
                (1, ("Ada Lovell", "Bo Strand"), "Ghent"),
                (2, ("Cy Marsh",), "Bergen"),
            )
            for relation, value in [*(("signed by", person) for person in people), ("venue", town)]
        ]
    )
    assert agent.ask("Where did Bo Strand sign?").answers == ["Ghent"]


def test_a_count_over_a_busy_entity_is_exact_and_says_that_its_evidence_is_cut(agent_over):
    days = [f"{1900 + day // 336}-{day // 28 % 12 + 1:02}-{day % 28 + 1:02}" for day in range(25_000)]
    agent = agent_over([(port, "visited", "Gull Island", day) for day in days for port in ("Petrel", "Tern")])
    answer = agent.ask("How many times was Gull Island visited?")
    assert (answer.answers, answer.evidence_total, len(answer.evidence)) == (["50000"], 50_000, 50)
