"""A model server that replays recorded replies, and records the requests that it has no reply for.

FOLDER/requests/KEY.json is a request that waits for a reply. FOLDER/replies/*.jsonl has lines such as
{"key": KEY, "tool": "answer", "arguments": {...}} or {"key": KEY, "text": "..."}. Whoever writes the replies
is shown only the requests:

python benchmarks/replay_server.py FOLDER [--part 0 --of 2]
"""

import argparse
import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import groupby
from pathlib import Path

NO_REPLY = "no reply is recorded"


def key_of(request):
    """From the data's first line, the question and all later messages. The prompt's hints may then change."""
    _, prompt, *later = request["messages"]
    lines = prompt["content"].splitlines()
    said = [line for line in lines if line.startswith(("Earlier question:", "Question:"))]
    return hashlib.sha256(json.dumps([lines[0][:30], said, later]).encode()).hexdigest()[:10]


def read_replies(folder):
    lines = (
        line for file in sorted(folder.glob("replies/*.jsonl")) for line in file.read_text().splitlines()
    )
    return {reply["key"]: reply for reply in map(json.loads, filter(str.strip, lines))}


def message_of(reply):
    if "text" in reply:
        return {"role": "assistant", "content": reply["text"]}
    function = {"name": reply["tool"], "arguments": json.dumps(reply["arguments"])}
    return {
        "role": "assistant",
        "tool_calls": [{"id": reply["key"], "type": "function", "function": function}],
    }


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if reply := self.server.replies.get(key := key_of(request)):
            status, body = 200, {"choices": [{"message": message_of(reply), "finish_reason": "stop"}]}
        else:
            (self.server.folder / "requests" / f"{key}.json").write_text(json.dumps(request))
            status, body = 503, {"error": {"message": NO_REPLY}}
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data := json.dumps(body).encode())))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


@contextmanager
def replaying(folder):
    """Gives the server's base URL."""
    (folder / "requests").mkdir(parents=True, exist_ok=True)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.folder, server.replies = folder, read_replies(folder)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


def show_waiting(folder, part, parts):
    """What several requests share is printed once."""
    replies = read_replies(folder)
    waiting = {file.stem: json.loads(file.read_text()) for file in sorted(folder.glob("requests/*.json"))}
    mine = [(key, own) for key, own in waiting.items() if key not in replies and int(key, 16) % parts == part]

    def system(entry):
        return f"{entry[1]['messages'][0]['content']}\n\nTOOLS: {json.dumps(entry[1]['tools'])}"

    def schema(entry):
        return entry[1]["messages"][1]["content"].partition("\n\n")[0]

    for guide, alike in groupby(sorted(mine, key=lambda entry: (system(entry), schema(entry))), system):
        print(f"======== SYSTEM MESSAGE of the requests below\n{guide}")
        for start, requests in groupby(alike, schema):
            print(f"\n==== START OF THE USER MESSAGE of the requests below\n{start}")
            for key, request in requests:
                _, prompt, *later = request["messages"]
                print(f"\n-- REQUEST {key}\n{prompt['content'].removeprefix(start).strip()}")
                for message in later:
                    calls = [call["function"] for call in message.get("tool_calls", ())]
                    print(f"[{message['role']}] {message.get('content') or json.dumps(calls)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", type=int, default=0)
    parser.add_argument("--of", type=int, default=1)
    given = parser.parse_args()
    show_waiting(given.folder, given.part, given.of)
