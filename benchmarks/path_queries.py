"""Writes MetaQA's training questions with the S-expression and the SPARQL that each one's `path` gives.

python benchmarks/path_queries.py INDEX DATA/metaqa/train.jsonl.gz OUT.jsonl
"""

import argparse
import json
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

from agent.evaluation.questions import read_questions
from indices.index import Index
from indices.rdf import iris
from indices.time.value import Time
from retriever.local import LocalGraph
from retriever.sexpr import forms
from retriever.sexpr.plans import to_plan
from retriever.sexpr.text import form_text


def topics(index, question):
    """The ids that the question spells out, longest first."""
    words = question.split()
    spans = (" ".join(words[a:b]) for a in range(len(words)) for b in range(a + 1, len(words) + 1))
    found = [span for span in spans if span in {index.terms.key(term) for term in index.terms.find(span)}]
    return sorted(found, key=len, reverse=True)


def form_of(topic, steps):
    form = forms.Entity(topic)
    for relation, forward in steps:
        form = forms.Join(relation, forward, form)
    return form


def sparql_of(topic, steps):
    nodes = [f"<{iris.iri_of(topic, iris.ENTITY)}>", *(f"?x{hop}" for hop in range(len(steps)))]
    lines = []
    for (near, far), (relation, forward) in zip(pairwise(nodes), steps, strict=True):
        subject, object_ = (near, far) if forward else (far, near)
        lines.append(f"{subject} <{iris.iri_of(relation, iris.RELATION)}> {object_} .")
    lines += [f"FILTER({nodes[2]} != {nodes[0]})"] if len(steps) > 1 else []
    return f"SELECT DISTINCT {nodes[-1]} WHERE {{ {' '.join(lines)} }}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("index", "questions", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--limit", type=int, default=1000)
    arguments = parser.parse_args()
    index, questions = Index.open(arguments.index), read_questions(arguments.questions)
    session = LocalGraph(index).session(Time.today())

    def topic_for(question, steps):
        for topic in topics(index, question.question):
            if set(session.answers(to_plan(form_of(topic, steps)))) == set(question.answers):
                return topic
        return None

    # The relation that a step of a path stands for is the one that gives its one-step questions' answers.
    votes = defaultdict(Counter)
    relations = [index.relations.key(relation) for relation in range(len(index.relations))]
    for question in questions:
        kinds = tuple(question.extra["path"].split("_to_"))
        if len(kinds) == 2 and votes[kinds].total() < 10:
            steps = [(relation, forward) for relation in relations for forward in (True, False)]
            votes[kinds].update(step for step in steps if topic_for(question, [step]))
    meaning = {kinds: counts.most_common(1)[0][0] for kinds, counts in votes.items() if counts}

    rows = []
    for question in questions[: arguments.limit]:
        steps = [meaning.get(kinds) for kinds in pairwise(question.extra["path"].split("_to_"))]
        if all(steps) and (topic := topic_for(question, steps)):
            queries = {"sexpr": form_text(form_of(topic, steps)), "sparql": sparql_of(topic, steps)}
            rows.append({"id": question.id, "question": question.question} | queries)
    arguments.out.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    print(f"The path gives the gold answers for {len(rows)} of {arguments.limit} questions.")


if __name__ == "__main__":
    main()
