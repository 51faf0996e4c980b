"""A model's plans over facts, and what verification makes of them."""

import json

import pytest

from agent.llm.errors import ModelServerError
from agent.routes.model.concluding import MAX_REFUSALS
from agent.tools.language import FACT_PLANS
from tests.agent.model.clubs import COACHES, PLAN, QUESTION
from tests.agent.model_server import calling

HOME = '(objects (facts "Ana Lima" "lives in" _))'
CLUB = '(objects (facts "Ana Lima" "coaches" _))'
ALL = f"(subjects {COACHES})"


def last_message(model):
    return model.requests[-1]["messages"][-1]["content"]


@pytest.mark.parametrize(
    "reply",
    [
        calling("answer", query=PLAN),
        PLAN,
        f"```lisp\n{PLAN}\n```",
        f"Sure (as asked)! It is Bo Strand. The plan is:\n{PLAN}\nHope that helps :)",
        f"<think>Maybe {COACHES}?</think>{PLAN}",
        f"```json\n{json.dumps({'plan': PLAN})}\n```",
        PLAN + ")",
    ],
)
def test_an_easy_question_takes_one_call(ask, model, reply):
    answer = ask(QUESTION, reply)
    assert (answer.answers, answer.route, answer.evidence_total) == (["Ana Lima"], "plan", 1)
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    ("reply", "feedback"),
    [
        ("It was Ana Lima.", "no plan"),
        ("", "no plan"),
        (FACT_PLANS, "Bad plan"),
        (PLAN[:-1], "expected )"),
        (f"{PLAN} or {COACHES}", "several plans"),
        ("(first " * 500 + COACHES, "nested deeper"),
        ("word " * 5000, "too long"),
        (calling("delete_all"), "no such tool"),
        (calling("answer", result=7), "no result 7"),
        (calling("answer", query=["x"]), "Bad call of answer"),
        ('(or "Ana Lima" "Ana Lima")', "looks up no facts"),
        (f'(or "Otter Club" {PLAN})', "states an answer"),
        (PLAN.replace("subjects", "objects"), "only repeat the name"),
        (PLAN.replace("coaches", "trains"), 'no relation "trains"'),
        (PLAN.replace("Otter", "Beaver"), 'no name "Beaver Club"'),
        (PLAN.replace("Otter", "Heron"), 'leaves out "Otter'),
        (PLAN.replace('"Otter Club"', "_"), 'leaves out "Otter Club"'),
        (PLAN.replace("_", '(or "Ana Lima" "Bo Strand")'), 'does not mention "Ana Lima"'),
        (PLAN.replace('"Otter Club"', '(or "Otter Club" "Heron Club")'), 'does not mention "Heron Club"'),
        (ALL, '(during F "2003")'),
        (PLAN.replace("2003", "2004"), '(during F "2003")'),
        (PLAN.replace("during", "before"), '(during F "2003")'),
        (f'(subjects (after (during {COACHES} "2003") "1950"))', 'does not mention the time "1950"'),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_is_fed_back(ask, model, reply, feedback):
    assert ask(QUESTION, reply, PLAN).answers == ["Ana Lima"]
    assert len(model.requests) == 2
    assert feedback in last_message(model)


def test_junk_is_blamed_on_the_model(ask, model):
    answer = ask(QUESTION, *(f"Prose {count}" for count in range(9)))
    assert (answer.status, len(model.requests)) == ("not_understood", MAX_REFUSALS)
    assert answer.text.startswith("The model replied with no query")


@pytest.mark.parametrize("reply", ["(unknown)", "Unknown.", "The graph has no salaries: (unknown)"])
def test_the_model_may_decline(ask, model, reply):
    assert ask("What does Ana Lima earn?", reply).status == "not_understood"
    assert len(model.requests) == 1


def test_an_empty_result_is_final(ask, model):
    assert ask("Who coached Otter Club in 1950?", PLAN.replace("2003", "1950"), PLAN).status == "no_facts"
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    ("question", "plan"),
    [
        ("Where does Ana Ruiz live?", HOME),
        ("where does ana ruiz live?", HOME),
        ("Where does Ana Strand live?", HOME),
        ("Where does Zebedee live?", HOME),
        ("Where does 박지성 live?", HOME),
        ("Who coached Otter Club in Narnia?", ALL),
        ("Which Danish people coached Otter Club?", ALL),
        ("Who never coached Otter Club?", ALL),
        ("Who was the first to coach Otter Club?", ALL),
        ("Who was the first to coach Otter Club?", f"(subjects (last {COACHES}))"),
        ("How many people coached Otter Club?", ALL),
        ("Who coaches Otter Club now?", ALL),
        ("Who coached Otter Club before Bo Strand?", f'(except {ALL} "Bo Strand")'),
        ("Who coached Otter Club in May 2003?", PLAN),
    ],
)
def test_an_unfaithful_plan_is_only_offered(ask, question, plan):
    answer = ask(question, plan)
    assert (answer.status, answer.answers) == ("not_understood", [])
    (choice,) = answer.choices
    assert choice.hint.startswith("it ")
    assert ask(question, "(unknown)", pick=choice.id).plan == plan


@pytest.mark.parametrize(
    ("question", "plan", "answers"),
    [
        ("What was Lima's club?", CLUB, ["Otter Club"]),
        ("which club hired lima", CLUB, ["Otter Club"]),
        ("Which club has Bo Starnd led?", CLUB.replace("Ana Lima", "Bo Strand"), ["Otter Club"]),
        ("Who is a Danish resident?", '(subjects (facts _ "lives in" "Denmark"))', ["Ana Lima"]),
        ("Who is in the Class of 1999?", '(subjects (facts _ "member of" "Class of 1999"))', ["Bo Strand"]),
        ("Who is the Coach of Otter Club now?", f"(subjects (during {COACHES} (now)))", ["Bo Strand"]),
        ("Who led Otter Club in May 2003?", PLAN.replace("2003", "2003-05"), ["Ana Lima"]),
        ("Who led Otter Club since 2007?", f'(subjects (during {COACHES} (range "2007" _)))', ["Bo Strand"]),
        ("Who led Otter Club before 2003?", f'(subjects (before {COACHES} "2003"))', ["Ana Lima"]),
        ("Who led Otter Club last year?", PLAN.replace("2003", "2023"), ["Bo Strand"]),
        (
            "Which women coached Otter Club?",
            f'(and {ALL} (subjects (facts _ "gender" "female")))',
            ["Ana Lima"],
        ),
        ("Which RFCs did Ana Lima write?", CLUB.replace("coaches", "wrote"), ["RFC 12"]),
        ("Who won the Fenwick GP?", '(subjects (facts _ "won" "Fenwick Grand Prix"))', ["Bo Strand"]),
        (
            "Who was in the Under 10's Squad?",
            '(subjects (facts _ "member of" "Under 10\'s Squad"))',
            ["Bo Strand"],
        ),
        ("Who coached Otter Club at least once?", ALL, ["Ana Lima", "Bo Strand"]),
    ],
)
def test_a_faithful_plan_passes(ask, question, plan, answers):
    assert ask(question, plan).answers == answers


def test_a_meaning_that_the_model_states_is_said_aloud(ask):
    meaning = {"words": "the Weasels", "values": ["Otter Club"]}
    answer = ask("Who coached the Weasels in 2003?", calling("answer", query=PLAN, meanings=[meaning]))
    assert answer.answers == ["Ana Lima"]
    assert '"the Weasels" was taken to mean Otter Club' in answer.text
    assert answer.confidence < ask(QUESTION, PLAN).confidence


def test_a_real_name_cannot_be_said_to_mean_another(ask):
    swap = calling("answer", query=PLAN, meanings=[{"words": "Heron Club", "values": ["Otter Club"]}])
    assert ask("Who coached Heron Club in 2003?", swap).status == "not_understood"


def test_a_follow_up_is_shown_the_last_plan_and_may_use_its_names(leading, clubs, model):
    with leading(
        clubs, PLAN, PLAN.replace("2003", "2008"), HOME.replace("Ana Lima", "Bo Strand")
    ).chat() as chat:
        chat.ask(QUESTION)
        assert chat.ask("And in 2008?").answers == ["Bo Strand"]
        assert QUESTION in last_message(model)
        assert json.dumps(PLAN) in last_message(model)
        assert chat.ask("Where does he live?").status == "no_facts"


def test_namesakes_are_left_to_the_user(ask, make_index):
    facts = "subject,relation,object,time\np1,visited,Oslo,2001\np2,visited,Bern,2002\n"
    index = make_index(facts, labels="id,name\np1,Kim Oak\np2,Kim Oak\n")
    answer = ask("Where did Kim Oak go?", '(objects (facts "p1" "visited" _))', index=index)
    assert (answer.status, [choice.id for choice in answer.choices]) == ("ambiguous", ["p1", "p2"])


def test_a_broken_server_is_raised(ask):
    with pytest.raises(ModelServerError):
        ask(QUESTION, "Prose", (503, {}))


def test_the_samples_in_the_prompt_are_real_facts(ask, model, leading, clubs):
    ask(QUESTION, PLAN)
    lines = [line for line in last_message(model).splitlines() if line.startswith('"') and "): [" in line]
    assert len(lines) == 6
    for line in lines:
        relation, (subject, object_, *_) = (
            json.JSONDecoder().raw_decode(text)[0] for text in (line, line.partition("): ")[2])
        )
        plan = f"(exists (facts {' '.join(map(json.dumps, (subject, relation, object_)))}))"
        assert leading(clubs).query(plan).answers == ["yes"]


def test_the_steps_of_a_complex_question_are_shown(ask, model):
    plan = f'(subjects (first (after {COACHES} (start (facts "Ana Lima" "coaches" "Otter Club")))))'
    answer = ask("Who coached Otter Club after Ana Lima?", plan)
    assert '"after Ana Lima" give a time' in last_message(model)
    assert (answer.answers, [step.answers for step in answer.steps]) == (["Bo Strand"], [["2001"]])


def test_the_prompt_is_bounded_for_a_hub(ask, model, make_index):
    rows = (f"Hub,route {row % 100},Stop {row // 100},{1900 + row % 97}\n" for row in range(20_000))
    index = make_index("subject,relation,object,time\n" + "".join(rows))
    answer = ask(
        "How many facts has Hub?", '(count (facts "Hub" _ _))', index=index, history=["Who? " * 400] * 9
    )
    assert answer.answers == ["20000"]
    assert len(last_message(model)) < 8000
    assert "and 60 more" in last_message(model)


def test_a_taught_name_is_a_mention(leading, clubs, model, tmp_path):
    (aliases := tmp_path / "aliases.toml").write_text('[entities]\n"Otter Club" = ["River Kings"]\n')
    assert leading(clubs, PLAN, aliases=aliases).ask("Who coached the River Kings in 2003?").answers == [
        "Ana Lima"
    ]
