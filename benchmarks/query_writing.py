"""How often a trained model writes the gold query, on a seeded sample of a test set.

python benchmarks/query_writing.py DATA MODEL... [--limit N]

DATA holds webqsp/, lcquad2/ and qald10/. A model is measured on each set whose graph it was trained for,
under the names freebase and wikidata.
"""

import argparse
import json
from contextlib import suppress
from functools import cache
from pathlib import Path

from agent.evaluation.records import read_text
from agent.routes.sparql import logical_forms, networks, parts
from agent.routes.sparql.alignment import Aligner
from agent.routes.sparql.notation import canonical
from agent.routes.sparql.uniq_gen import GENERATOR, RANKER, Trained, UniQGen
from agent.routes.sparql.vocabulary import Listed, Resource, Vocabulary
from indices.encoder import Encoder
from indices.errors import InputError
from indices.text import fold, relation_words
from retriever.sexpr.forms import renamed
from retriever.sexpr.text import read_form
from retriever.sparql.patterns import triple_patterns
from training.queries.datasets import read_datasets
from training.queries.lessons import Course, in_namespace
from training.stored import CARD

SEED = 0
TRAIN = {"freebase": "webqsp/train.jsonl.gz", "wikidata": "lcquad2/train.jsonl.gz"}
LABELS = {
    "freebase": ["webqsp/labels.json.gz"],
    "wikidata": ["lcquad2/entity-labels.json.gz", "lcquad2/property-labels.json.gz"],
}
TESTS = {
    "lcquad2/test.jsonl.gz": "wikidata",
    "qald10/qald_10.json.gz": "wikidata",
    "webqsp/test.jsonl.gz": "freebase",
}


@cache
def dataset_of(data, graph, file):
    return read_datasets([f"{graph}={data / file}"], [f"{graph}={data / own}" for own in LABELS[graph]])[
        graph
    ]


@cache
def vocabulary_of(data, graph):
    """Every name that is known of the graph. Training gives the classes, and the order of namesakes."""
    encoder, train = Encoder(), Course(dataset_of(data, graph, TRAIN[graph]), None, SEED)
    own = train.vocabulary(encoder)
    if graph == "wikidata":
        return own
    labels = dataset_of(data, graph, "webqsp/test.jsonl.gz").labels
    entities = [*own.entities.resources, *sorted(map(Resource._make, labels.items()))]
    roles = (line.split()[1] for line in read_text(data / "webqsp/fb_roles.txt.gz").splitlines())
    relations = [*own.relations.resources, *(Resource(id, relation_words(id)) for id in roles)]
    named = (resource for resource in entities if resource.name != "null")
    return Vocabulary(Listed(named, encoder), Listed(relations, encoder), own.classes)


def form_marks(vocabulary, gold, replies):
    def by_name(role, name):
        return next((resource.id for resource in vocabulary.of(role).named(fold(name))), "")

    def shape(form):
        return renamed(form, lambda role, name: role)

    written, aligned = [], []
    for reply in replies:
        with suppress(InputError):
            written.append(read_form(logical_forms.form_of(reply)))
            aligned.append(Aligner(vocabulary).align(written[-1]).form)
    return {
        "readable": bool(written),
        "same shape": shape(gold) in map(shape, written[:1]),
        "exact, not aligned": gold in (renamed(form, by_name) for form in written[:1]),
        "exact, aligned": gold in aligned[:1],
        "among the candidates": gold in aligned,
    }


def measure_forms(data, model, limit, beams):
    dataset = dataset_of(data, "freebase", "webqsp/test.jsonl.gz")
    sample = dataset.read("sexpr", lambda question, text: (question.question, read_form(text)), limit, SEED)
    replies = networks.FormWriter.open(model).write([logical_forms.prompt(text) for text, _ in sample], beams)
    vocabulary = vocabulary_of(data, "freebase")
    yield (
        "webqsp",
        [form_marks(vocabulary, gold, own) for (_, gold), own in zip(sample, replies, strict=True)],
    )


def query_marks(gold, queries):
    def patterns(query):
        tokens = canonical(query)
        places = ((p.subject, *p.path, p.object) for p in triple_patterns(tokens))
        return {tuple("" if at is None else tokens[at].text for at in own) for own in places}

    return {
        "readable": bool(queries),
        "exact": canonical(gold) in map(canonical, queries[:1]),
        "same triple patterns": patterns(gold) in map(patterns, queries[:1]),
    }


def measure_queries(data, model, limit, beams):
    trained, generator = Trained.read(model), networks.Generator.open(model / GENERATOR)
    ranker = networks.Ranker.open(model / RANKER) if trained.resources else None
    for file, graph in TESTS.items():
        if graph not in trained.targets:
            continue
        lessons = Course(dataset_of(data, graph, file), limit, SEED).lessons
        usual = Listed(trained.targets[graph].relations, Encoder())
        writer = UniQGen(trained, generator, ranker, graph, vocabulary_of(data, graph), in_namespace, usual)
        questions = [lesson.question for lesson in lessons]
        given = {"extracted" if ranker else "no": writer.extract(questions)}
        given |= {"gold": [lesson.resources for lesson in lessons]} if ranker else {}
        for source, resources in given.items():
            written = zip(lessons, writer.write(questions, resources, beams), strict=True)
            marks = [query_marks(lesson.query, queries) for lesson, queries in written]
            yield f"{Path(file).parent}, {source} resources", marks


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--limit", type=int, default=200)
    parser.add_argument("--beams", type=int, default=1)
    given = parser.parse_args()
    for model in given.models:
        writes_forms = json.loads((model / CARD).read_bytes())["part"] == parts.LOGICAL_FORM
        measure = measure_forms if writes_forms else measure_queries
        for name, marks in measure(given.data, model, given.limit, given.beams):
            means = (f"{mark} {sum(own[mark] for own in marks) / len(marks):.3f}" for mark in marks[0])
            print(f"{model.name}, {name}, {len(marks)} questions: {'; '.join(means)}", flush=True)


if __name__ == "__main__":
    main()
