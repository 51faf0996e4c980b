"""Whether compiled SPARQL gives the answers that it should.

python benchmarks/agreement.py answers INDEX QUESTIONS [--limit N]   each answer beside its own query
python benchmarks/agreement.py gold INDEX QUESTIONS                  gold queries beside their answers
python benchmarks/agreement.py forms FOLDER                          gold S-expressions beside gold SPARQL

FOLDER holds train.jsonl.gz, test.jsonl.gz and gold-path-triples.tsv.gz.
"""

import argparse
import gzip
import json
import statistics
import tempfile
import time
from collections import Counter
from functools import partial
from itertools import islice
from pathlib import Path

import pyoxigraph as ox

import tkgqa
from indices.errors import InputError
from indices.index import Index
from indices.rdf.iris import STANDARD
from indices.time.value import Time
from retriever.local import LocalGraph
from retriever.plan import nodes as n
from retriever.plan.walk import rebuild
from retriever.sexpr.plans import to_form, to_plan
from retriever.sexpr.text import form_text, read_form
from retriever.sparql.compiling.queries import to_sparql
from retriever.sparql.tokens import body, joined

NAMESPACE = "http://rdf.freebase.com/ns/"


def records(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def answers(index, questions, limit):
    agent, counts, seconds = tkgqa.open(index), Counter(), []
    agent.query("ASK {}", language="sparql")
    found = (agent.ask(record["question"]) for record in records(questions))
    for answer in islice((one for one in found if one.status == "answered"), limit):
        started = time.perf_counter()
        try:
            same = set(agent.query(answer.sparql, language="sparql").answers) == set(answer.answers)
            outcome = "agree" if same else "differ"
        except InputError as error:
            outcome = type(error).__name__
        seconds.append(time.perf_counter() - started)
        counts[outcome] += 1
        if outcome != "agree":
            print(outcome, answer.plan, flush=True)
    cuts = statistics.quantiles(seconds, n=20)
    print(dict(counts), f"median {cuts[9]:.3f} s, 95% within {cuts[18]:.3f} s, slowest {max(seconds):.1f} s")


def gold(index, questions):
    """The gold answers are the values in every column."""
    engine, counts = LocalGraph(Index.open(index)).engine, Counter()
    for record in records(questions):
        found = engine.solve(record["sparql"], 60)
        values = {getattr(node, "value", node) for row in found.rows for node in row if node is not None}
        values = values if found.truth is None else {"yes" if found.truth else "no"}
        counts["agree" if values == set(record["answers"]) else f"question {record['id']} differs"] += 1
    print(dict(counts))


def in_namespace(node):
    match node:
        case n.Term(ref) if ref[:2] in ("m.", "g."):
            return n.Term(NAMESPACE + ref)
        case n.Match(subject, relations, object_):
            return n.Match(subject, tuple(NAMESPACE + own for own in relations), object_)
    return node


def vocabulary(plans):
    """A triple apart from the graph for each name in the plans, since a plan may name only what exists."""
    lines = set()

    def note(node):
        if isinstance(node, n.Term):
            value = f"<{node.ref}>" if node.ref.startswith(NAMESPACE) else ox.Literal(node.ref)
            lines.add(f"<urn:apart:a> <urn:apart:names> {value} .\n")
        elif isinstance(node, n.Match):
            lines.update(f"<urn:apart:a> <{relation}> <urn:apart:b> .\n" for relation in node.relations)
        return node

    for plan in plans:
        rebuild(plan, note)
    return sorted(lines)


def forms(folder):
    given = [r for name in ("train", "test") for r in records(folder / f"{name}.jsonl.gz") if r["sexpr"]]
    counts, plans = Counter(forms=len(given)), {}
    for record in given:
        form = read_form(record["sexpr"])
        plan = to_plan(form)
        counts["read and printed as the same form"] += read_form(form_text(form)) == form
        counts["printed from the plan as the same form"] += to_form(plan) == form
        counts["printed from the plan as the same text"] += form_text(to_form(plan)) == record["sexpr"]
        plans[record["id"]] = rebuild(plan, in_namespace)
    with gzip.open(folder / "gold-path-triples.tsv.gz", "rt") as lines:
        triples = [" ".join(f"<{NAMESPACE}{part}>" for part in line.split()) + " .\n" for line in lines]
    with tempfile.TemporaryDirectory() as scratch:
        (file := Path(scratch, "graph.nt")).write_text("".join(triples + vocabulary(plans.values())))
        tkgqa.index(file, out=Path(scratch, "index"))
        graph, store = LocalGraph(Index.open(Path(scratch, "index"))), ox.Store()
        store.load("".join(triples), ox.RdfFormat.N_TRIPLES)
        for record in given:
            counts[compared(record, plans[record["id"]], graph, store)] += 1
    print(*(f"{count:>6}  {outcome}" for outcome, count in counts.items()), sep="\n")


def compared(record, plan, graph, store):
    try:
        standard = record["sparql"].replace(" OR ", " || ").replace("xsd:datetime", "xsd:dateTime")
        written = joined(body(standard, STANDARD))
        expected = {row[0] for row in store.query(written)}
    except SyntaxError:
        return "gold query is not standard SPARQL"
    if not expected:
        return "gold query has no rows"
    found = {row[0] for row in store.query(to_sparql(plan, graph, Time.today()))}
    if found != expected:
        print(record["id"], len(expected), len(found), record["sexpr"])
    return "agree" if found == expected else "differ"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=("answers", "gold", "forms"))
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--limit", type=int, default=1000)
    given = parser.parse_args()
    {"answers": partial(answers, limit=given.limit), "gold": gold, "forms": forms}[given.what](*given.paths)
