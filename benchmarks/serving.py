"""The server under load, on loopback: python benchmarks/serving.py DIR QUESTIONS

Compares its answers and throughput with `eval` and with a loop in one process. Linux and macOS only.
"""

import argparse
import asyncio
import json
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from statistics import median, quantiles

import psutil

import tkgqa
from agent.evaluation.questions import read_questions
from agent.process import tune_process

PARTS = 5


def report(what, figure):
    print(f"{what:<44}{figure}", flush=True)


@contextmanager
def server(directory, home, workers):
    command = [sys.executable, "-m", "agent.serve", directory, "--port", "0", "--workers", str(workers)]
    command += ["--conversations", home / "chats.sqlite"]
    with (home / "log").open("w") as log:
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True)
    try:
        address = re.search(r"http://(.+):(\d+)", process.stdout.readline())
        if not address:
            sys.exit((home / "log").read_text())
        yield (address[1], int(address[2])), psutil.Process(process.pid)
    finally:
        process.terminate()
        process.wait()


async def exchange(connection, path, body=None):
    """A bare HTTP/1.1 client, since a library's would take a large share of the cores being measured."""
    reader, writer = connection
    data = b"" if body is None else json.dumps(body).encode()
    head = f"{'POST' if data else 'GET'} {path} HTTP/1.1\r\n"
    head += f"Host: localhost\r\nContent-Length: {len(data)}\r\n\r\n"
    started = time.perf_counter()
    writer.write(head.encode() + data)
    head = await reader.readuntil(b"\r\n\r\n")
    reply = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
    return int(head.split()[1]), json.loads(reply), 1000 * (time.perf_counter() - started)


async def load(address, questions, clients):
    """Each question with its status, reply and milliseconds."""
    waiting, done = iter(questions), []

    async def client():
        connection = await asyncio.open_connection(*address)
        for question in waiting:
            body = {"model": "any", "messages": [{"role": "user", "content": question}]}
            done.append((question, *await exchange(connection, "/v1/chat/completions", body)))
        connection[1].close()

    await asyncio.gather(*(client() for _ in range(clients)))
    return done


async def health_during(address, work):
    """The work's result, and the milliseconds of each `/health` while it ran."""
    connection, task, times = await asyncio.open_connection(*address), asyncio.create_task(work), []
    while not task.done():
        times.append((await exchange(connection, "/health"))[2])
        await asyncio.wait([task], timeout=0.1)
    connection[1].close()
    return task.result(), times


async def slow_question(address, questions):
    """Many questions run together, after a history of the same: the most work that the limits allow."""
    texts = [" and ".join(questions[first : first + 20])[:2000] for first in range(21)]
    connection = await asyncio.open_connection(*address)
    *_, milliseconds = await exchange(connection, "/v1/ask", {"question": texts[0], "history": texts[1:]})
    connection[1].close()
    return milliseconds


def megabytes(process):
    return sum(one.memory_info().rss for one in (process, *process.children())) / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", metavar="DIR")
    parser.add_argument("file", metavar="QUESTIONS")
    parser.add_argument("--questions", type=int, default=1000, help="how many distinct ones to ask")
    parser.add_argument("--requests", type=int, default=5000)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--workers", type=int, default=1)
    given = parser.parse_args()
    questions = [question.question for question in read_questions(given.file)[: given.questions]]
    asked, size = cycle(questions), given.requests // PARTS
    tune_process()
    agent, done, ours, theirs, health = tkgqa.open(given.directory), [], 0, 0, []
    with (
        tempfile.TemporaryDirectory() as scratch,
        server(given.directory, Path(scratch), given.workers) as started,
    ):
        (address, process), out = started, Path(scratch) / "answers.jsonl"
        agent.evaluate(given.file, out, limit=given.questions, workers=1)
        expected = {record["question"]: record for record in map(json.loads, out.read_text().splitlines())}
        asyncio.run(load(address, questions, given.clients))
        memory = [megabytes(process)]
        # The two take turns, so that a machine whose speed drifts treats them alike.
        for turn in range(PARTS):
            part = list(islice(asked, size))
            began = time.perf_counter()
            replies, times = asyncio.run(health_during(address, load(address, part, given.clients)))
            between = time.perf_counter()
            for question in part[turn::PARTS]:
                agent.ask(question)
            ours, theirs = ours + between - began, theirs + time.perf_counter() - between
            done, health = done + replies, health + times
            memory.append(megabytes(process))
        slow, slow_health = asyncio.run(health_during(address, slow_question(address, questions)))
    good = [(question, reply["tkgqa"]) for question, status, reply, _ in done if status == 200]
    same = sum(answer.items() <= expected[question].items() for question, answer in good)
    rate, alone = len(done) / ours, size / theirs
    latencies = [milliseconds for *_, milliseconds in done]
    report(f"Requests from {given.clients} clients", f"{len(done):,}, with {len(done) - len(good)} errors")
    report("Answer objects equal to eval's", f"{same:,}")
    report("Answers a second", f"{rate:.1f}; in process {alone:.1f} ({rate / alone:.0%})")
    report(
        "Latency: median, 95th percentile",
        f"{median(latencies):.0f}, {quantiles(latencies, n=20)[-1]:.0f} ms",
    )
    report("Memory: warm, then after each fifth", ", ".join(f"{size:.0f}" for size in memory) + " MB")
    report("/health under load: median, worst", f"{median(health):.0f}, {max(health):.0f} ms")
    report(
        f"/health during a {slow / 1000:.1f} s question",
        f"{median(slow_health):.0f}, {max(slow_health):.0f} ms",
    )
    if same != len(done):
        sys.exit("Some requests failed, or their answers differ from eval's.")


if __name__ == "__main__":
    main()
