from pathlib import Path

import numpy as np
import pytest
import torch

from agent.routes.planner.tables.network import Network
from agent.routes.planner.tables.search import search
from agent.routes.planner.tables.wording import Wording
from training.table_planner.agreement import agrees
from training.table_planner.domains import read_domains
from training.table_planner.fitting import batch_of, fit, losses, vocabulary_of
from training.table_planner.from_answers import steps_from_answers
from training.table_planner.from_sql import steps_from_sql
from training.table_planner.lessons import lesson_of
from training.table_planner.network import Scorer
from training.table_planner.preparing import Classroom, Job

CORPUS = Path(__file__).parents[2] / "corpus" / "tables"


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    domain = next(own for own in read_domains(CORPUS / "domains.txt") if own.name == "films")
    return Classroom(Job("corpus", "films-0", domain=domain), CORPUS, tmp_path_factory.mktemp("work"))


def test_sql_becomes_steps(room):
    linked = room.link("Which genres have more than 4 films with a runtime under 100?")
    sql = "SELECT genre FROM films WHERE runtime < 100 GROUP BY genre HAVING count(*) > 4"
    assert repr(steps_from_sql(sql, room.reader.catalog, linked)) == (
        "((show [films.Genre]), (having <4> (count [films]) >), (where <100> [films.Runtime] <))"
    )
    assert steps_from_sql(sql.replace("100", "90"), room.reader.catalog, linked) is None


def test_an_answer_gives_the_steps_that_use_the_question_s_words(room):
    table = room.reader.catalog.tables[0]
    budgets = table.find("Budget").amounts
    answer = table.find("Title").written[budgets.index(max(budgets))]
    found = steps_from_answers([answer], table, room.link("which title had the largest budget?"))
    assert repr(found[0]) == "((show [films.Title]), (top [films.Budget]))"


def test_training_fits_its_lessons_and_numpy_scores_as_torch_does(room, tmp_path):
    torch.manual_seed(0)
    made = [own for filled in room.written(0, 1) if (own := room.lesson(filled, {}))][:4]
    lessons = [lesson for _, _, lesson in made]
    scorer = Scorer(vocabulary_of([lessons] * 20), lessons[0].states.shape[1])
    list(fit(scorer, lessons * 4, 25, lambda line: None))
    scorer.eval().save(tmp_path / "scorer.safetensors")
    network = Network(tmp_path / "scorer.safetensors")
    for linked, steps, _ in made:
        best = search(network, linked, Wording.of(linked.tokens, linked.mentions), lambda: True)[0]
        assert best.steps == steps
        with torch.no_grad():
            loss = losses(scorer, batch_of([lesson_of(linked, [steps], {})], network.vocabulary))[0]
        assert best.chance == pytest.approx(np.exp(-loss.item()), abs=0.05)


def test_the_search_stops_when_time_is_up(room):
    from agent.routes.planner.tables.network import shipped

    assert search(shipped(), room.link("average budget by genre"), Wording(), lambda: False) == []


def test_results_agree_whatever_their_spelling_and_order():
    assert agrees([["1,200"], ["May 3, 2020"]], [["2020-05-03", "x"], [1200, "y"]])
    assert not agrees([["a"]], [["b", "a"]])
    assert not agrees([["a"]], [["a"], ["b"]])
