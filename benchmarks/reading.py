"""The read route on an index whose facts are embedded: python benchmarks/reading.py INDEX QUESTIONS

By itself it measures retrieval. With --llm-url it measures Hits@1, of the model's own answer and of the
verified one that `tkgqa eval --route read` gives, from the same replies.
"""

import argparse
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from agent.evaluation.metrics import mark
from agent.evaluation.questions import read_questions
from agent.resources import Resources
from agent.routes.read.finder import Finder
from agent.routes.read.gathering import Gathered
from agent.routes.read.prompt import write_sheet
from agent.routes.read.reader import Draft
from agent.routes.read.reply import is_well_formed, read_reply
from agent.settings import Settings
from indices.index import Index
from indices.time.value import Time
from retriever.groups.query import Found, Query
from training.reader.teachers import holds


def retrieval(resources, question):
    """Whether a gold answer is a name or a time of some fact. The anchor's own facts do not count."""
    finder, settings, today = Finder.of(resources), resources.settings, Time.today()
    session = resources.graph.session(today)

    def has_gold(rows):
        return any(holds(fact, gold) for fact in session.cite(rows) for gold in question.answers)

    gathered = finder.find(question.question, today, session, settings.top_k)
    hits = [] if gathered.steps.unplaced else gathered.found.hits
    shown = set(write_sheet(gathered, session, settings.prompt_tokens).rows)
    given = [[row for row in hit.rows.tolist() if row in shown] for hit in hits]
    return {
        "in the prompt": any(map(has_gold, given)),
        "in its best group": any(map(has_gold, given[:1])),
        "plain search": any(
            has_gold(hit.rows) for hit in finder.search.plain(session, question.question, settings.top_k).hits
        ),
        "answer type": gathered.steps.classes.wants == question.extra.get("answer_type"),
    }


def answering(resources, without, question):
    reader, settings, today = resources.reader, resources.settings, Time.today()
    finder, session = reader.finder, resources.graph.session(today)
    linked = finder.link(question.question, today)
    draft = None if without else reader.read(linked, (), (), session)
    if isinstance(draft, Draft):
        sheet, reply = draft.sheet, draft.reply
    else:
        steps = finder.steps(linked, session)
        if without:
            found = finder.search.plain(session, question.question, settings.top_k)
            found = Found([], {}, 0) if without == "facts" else found
            gathered = Gathered(replace(steps, anchor=None), Query(question.question), found)
        else:
            gathered = finder.gather(steps, session, settings.top_k)
        sheet, reply = write_sheet(gathered, session, settings.prompt_tokens), None
    reply = (reply or reader.ask_model(sheet, session)).with_reasoning
    own = parsed.answers if (parsed := read_reply(reply)) else []
    metric = "hits_at_1" if question.answers else "declined"
    marks = {"well formed": is_well_formed(reply), "the model's own": mark(question, own, own)[metric]}
    if draft:
        answer = reader.verify(draft, today, session) if isinstance(draft, Draft) else draft
        right = mark(question, answer.answers, answer.answer_ids)[metric]
        marks |= {"verified": right, "verified, wrong": bool(answer.answers) and not right}
    return marks


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index", type=Path)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--limit", type=int, help="only the first N questions")
    parser.add_argument("--top-k", type=int)
    parser.add_argument("--llm-url")
    parser.add_argument("--reasoner-model")
    parser.add_argument("--without", choices=["understanding", "facts"], help="an ablation; needs --llm-url")
    given = parser.parse_args()
    settings = Settings.load(top_k=given.top_k, llm_url=given.llm_url, reasoner_model=given.reasoner_model)
    resources = Resources(Index.open(given.index), settings)
    questions = read_questions(given.questions)[: given.limit]
    measure = partial(answering, resources, given.without) if given.llm_url else partial(retrieval, resources)
    groups = defaultdict(list)
    with ThreadPoolExecutor(settings.llm_concurrency if given.llm_url else 1) as pool:
        for question, marks in zip(questions, pool.map(measure, questions), strict=True):
            for group in ("overall", question.extra.get("complexity"), question.extra.get("answer_type")):
                groups[group].append(marks)
    names = list(groups["overall"][0])
    print(f"{'':<10}{'questions':>10}" + "".join(name.rjust(19) for name in names))
    for group in filter(None, groups):
        means = (sum(marks[name] for marks in groups[group]) / len(groups[group]) for name in names)
        print(f"{group:<10}{len(groups[group]):>10}" + "".join(f"{mean:19.3f}" for mean in means))


if __name__ == "__main__":
    main()
