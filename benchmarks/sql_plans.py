"""Turning SQL into plans: python benchmarks/sql_plans.py QUESTIONS WORK [--out FILE]

Each question has `sql` and, as its `source`, a SQLite file. That is indexed under WORK with no flags, unless
it is there already. The plan's result is compared with the one that SQLite gives.
"""

import argparse
import gzip
import json
import re
import sqlite3
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

import tkgqa
from indices.index import Index
from indices.time.value import Time
from retriever.local import LocalGraph
from retriever.plan.printer import to_text
from retriever.sql_plans.choices import UnsupportedSqlError
from retriever.sql_plans.converting import plans
from retriever.sql_plans.results import best_plan

NOW = Time.of(2026, 1, 1)
MOST_ROWS = 10**6


def converted(source, folder, queries):
    """For each query: how it agrees, its plan, and any message."""
    if not folder.exists():
        tkgqa.index([source], folder)
    index = Index.open(folder)
    graph, tables = LocalGraph(index, row_limit=MOST_ROWS), [table.meaning for table in index.tables]
    with closing(sqlite3.connect(f"{source.resolve().as_uri()}?mode=ro", uri=True)) as database:
        for sql in queries:
            expected = database.execute(sql).fetchall()
            try:
                plan, agreement, refusal = best_plan(plans(sql, tables), graph.session(NOW).cells, expected)
            except UnsupportedSqlError as error:
                yield "not converted", None, str(error)
            else:
                yield agreement, to_text(plan), refusal


def failure_kind(question):
    """A message without its names and numbers, or else what the file says is wrong with the question."""
    message = re.sub(r'\[.*?\]|".*?"|[0-9][0-9,]*', "_", question["message"]).partition(". ")[0][:80]
    return f"{question['agreement']}: {message or question.get('doubtful', 'other')}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--out", type=Path, help="Write each question with its plan and how it agrees.")
    arguments = parser.parse_args()
    with (gzip.open if arguments.questions.suffix == ".gz" else open)(arguments.questions, "rb") as file:
        questions = [question for question in map(json.loads, file) if "sql" in question]
    by_source = defaultdict(lambda: defaultdict(list))
    for question in questions:
        by_source[arguments.questions.parent / question["source"]][question["sql"]].append(question)
    for source, by_sql in by_source.items():
        outcomes = converted(source, arguments.work / source.name, by_sql)
        for asked, (agreement, plan, message) in zip(by_sql.values(), outcomes, strict=True):
            for question in asked:
                question.update(agreement=agreement, plan=plan, message=message)
    if arguments.out:
        arguments.out.write_text("".join(json.dumps(own) + "\n" for own in questions), encoding="utf-8")
    print(f"{len(questions):,} questions on {len(by_source)} databases")
    for agreement, count in Counter(question["agreement"] for question in questions).most_common():
        print(f"{count:6,} {count / len(questions):6.1%} {agreement}")
    print("Failures")
    failures = (question for question in questions if not question["agreement"].startswith("same"))
    for kind, count in Counter(map(failure_kind, failures)).most_common():
        print(f"{count:6,} {kind}")


if __name__ == "__main__":
    main()
