"""Loading and summing sales, beside DuckDB: python benchmarks/tables.py WORK [--rows 10000 1000000]

WORK gets the files and indexes. Each step runs in a process of its own. Its time is CPU time, with imports.
"""

import argparse
import json
import resource
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

PLAN = '(aggregate (table "sales") (by [state]) (sum [amount]))'
SQL = "SELECT state, sum(amount) FROM sales GROUP BY state"
REPEATS = 21


def generate(file, rows):
    """Twenty columns: ids, dates, names, categories, amounts and a free note."""
    import numpy as np
    import polars as pl

    rows, random = int(rows), np.random.default_rng(0)
    syllables = [consonant + vowel for consonant in "bdgklmnprstvz" for vowel in "aeiou"]

    def names(count, words=1):
        made = (
            " ".join("".join(random.choice(syllables, 3)).capitalize() for _ in range(words))
            for _ in range(count)
        )
        return pl.Series(made)

    def drawn(values):
        return pl.Series(values).gather(random.integers(len(values), size=rows))

    def numbered(prefix, numbers):
        return prefix + pl.Series(numbers).cast(pl.String).str.zfill(7)

    customers, products, cities = min(rows // 12, 50_000), min(rows // 5, 20_000), 600
    customer, product, city = (random.integers(count, size=rows) for count in (customers, products, cities))
    day, words = random.integers(17_000, 19_000, rows), names(400).str.to_lowercase()
    amount = random.gamma(2, 110, rows).round(2)
    columns = {
        "order_id": numbered("SO-", np.arange(rows)),
        "order_date": pl.Series(day, dtype=pl.Int32).cast(pl.Date),
        "ship_date": pl.Series(day + random.integers(8, size=rows), dtype=pl.Int32).cast(pl.Date),
        "ship_mode": drawn(["Standard", "Express", "Same day", "Pickup"]),
        "customer_id": numbered("C-", customer),
        "customer_name": names(customers, 2).gather(customer),
        "segment": pl.Series(["Consumer", "Corporate", "Public"]).gather(customer % 3),
        "city": names(cities).gather(city),
        "state": names(50).gather(city % 50),
        "postal_code": pl.Series(10_000 + 97 * city),
        "region": pl.Series(["North", "East", "South", "West", "Central"]).gather(city % 5),
        "product_id": numbered("P-", product),
        "category": names(4).gather(product % 4),
        "sub_category": names(16).gather(product % 16),
        "product_name": names(products, 3).gather(product),
        "amount": amount,
        "quantity": random.integers(1, 12, rows),
        "discount": drawn([0.0, 0.1, 0.2, 0.5]),
        "profit": (amount * random.normal(0.1, 0.2, rows)).round(2),
        "note": pl.select(pl.concat_str([drawn(words) for _ in range(6)], separator=" ")).to_series(),
    }
    pl.DataFrame(columns).write_csv(file)
    return {"megabytes": Path(file).stat().st_size >> 20}


def duckdb_load(file, database):
    import duckdb

    Path(database).unlink(missing_ok=True)
    with duckdb.connect(database) as connection:
        connection.execute("CREATE TABLE sales AS FROM read_csv($file)", {"file": file})
    return {}


def build(file, folder):
    import tkgqa

    return {"rows": tkgqa.index(file, folder).tables()["sales"]["rows"]}


def graph_view(folder):
    from indices.index import Index

    return {"facts": len(Index.open(folder).facts)}


def first_question(folder):
    import tkgqa

    answer = tkgqa.open(folder).ask("What is the total amount?")
    return {"answer": answer.answers}


def grouped_sum(database, folder):
    """Warm, by turns in one process. `sql` is the plan's query, and `plan` the whole answer with evidence."""
    import duckdb

    import tkgqa
    from indices.index import Index

    agent, connection = tkgqa.open(folder), duckdb.connect(database, read_only=True)
    cursor, sql = Index.open(folder).tables.cursor(), agent.query(PLAN).sql
    runs = {
        "duckdb_ms": lambda: connection.execute(SQL).fetchall(),
        "sql_ms": lambda: cursor.execute(sql).fetchall(),
        "plan_ms": lambda: agent.query(PLAN).table.rows,
    }
    expected, *given = ({state: round(float(total), 2) for state, total in run()} for run in runs.values())
    assert given == [expected] * 2, "The plan's sums are not DuckDB's."
    times = {name: [] for name in runs}
    for _ in range(REPEATS):
        for name, run in runs.items():
            began = time.process_time()
            run()
            times[name].append(1000 * (time.process_time() - began))
    return {name: round(statistics.median(own), 1) for name, own in times.items()}


STEPS = {
    step.__name__: step for step in (generate, duckdb_load, build, graph_view, first_question, grouped_sum)
}


def apart(step, *arguments):
    command = [sys.executable, __file__, "step", step.__name__, *map(str, arguments)]
    figures = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    print(f"  {step.__name__:<15}", json.dumps(figures), flush=True)
    return figures


def measure(work, rows, most_viewed):
    print(f"{rows:,} rows")
    file, database, folder = work / "sales.csv", work / "sales.duckdb", work / "index"
    shutil.rmtree(folder, ignore_errors=True)
    apart(generate, file, rows)
    loaded, built = apart(duckdb_load, file, database), apart(build, file, folder)
    summed = apart(grouped_sum, database, folder)
    print(f"  The build takes {built['cpu_s'] / loaded['cpu_s']:.1f} times DuckDB's load.")
    query, whole = (summed[name] / summed["duckdb_ms"] for name in ("sql_ms", "plan_ms"))
    print(f"  The grouped sum takes {query:.1f} times DuckDB's, and {whole:.1f} times as a cited answer.")
    if rows <= most_viewed:
        ready = built["cpu_s"] + apart(graph_view, folder)["cpu_s"]
        answered = ready + apart(first_question, folder)["cpu_s"]
        print(
            f"  Ready to ask after {ready:.1f} s, with the graph view, and answered after {answered:.1f} s."
        )


def main():
    if sys.argv[1:2] == ["step"]:
        figures = STEPS[sys.argv[2]](*sys.argv[3:])
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10)
        print(json.dumps(figures | {"cpu_s": round(time.process_time(), 2), "peak_mb": peak}))
        return
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 1_000_000])
    parser.add_argument(
        "--view-up-to", type=int, default=100_000, help="the most rows to ask about in English"
    )
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    for rows in arguments.rows:
        measure(arguments.work, rows, arguments.view_up_to)


if __name__ == "__main__":
    main()
