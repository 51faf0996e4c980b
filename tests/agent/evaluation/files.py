"""Files of questions about the guild, and of their answers."""

import json

from tests.agent.serve.graphs import FOLLOW_UP, LEADER, NAMESAKE, VISITORS


def write_questions(path, count, last=()):
    rows = [
        {"question": f"Who led the Harbour Guild in {1999 + at % 20}?", "answers": ["Ada Voss"]}
        for at in range(count - 4)
    ]
    rows += [{"question": VISITORS}, {"question": NAMESAKE}, {"question": FOLLOW_UP, "history": [LEADER]}]
    rows += [{"question": "Who leads the Harbour Guild now?", "as_of": "2002"}]
    rows += [{"question": question} for question in last]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def read_answers(path):
    """Without their timings."""
    return [json.loads(line) | {"seconds": None} for line in path.read_bytes().splitlines()]
