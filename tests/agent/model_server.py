"""A model server that follows a script."""

import json
import select
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from agent.settings import Settings

USAGE = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}


def replying(content=None, finish_reason="stop", **fields):
    """A step whose message has these fields."""
    choice = {"message": {"role": "assistant", "content": content, **fields}, "finish_reason": finish_reason}
    return 200, {"choices": [choice], "usage": USAGE}


def calling(name, /, **arguments):
    """A step that calls a tool."""
    function = {"name": name, "arguments": json.dumps(arguments)}
    call = {"id": f"call_{name}", "type": "function", "function": function}
    return replying(finish_reason="tool_calls", tool_calls=[call])


class Held:
    """A step that waits to be `released`, or until the caller has `hung_up`."""

    def __init__(self, step):
        self._step = step
        self.reached, self.released, self.hung_up = (threading.Event() for _ in range(3))

    def wait(self, connection):
        self.reached.set()
        while not self.released.is_set():
            if select.select([connection], [], [], 0.01)[0]:
                return self.hung_up.set()
        return self._step


class Endless:
    """A step that sends a piece of body after each pause, until the caller has `hung_up`."""

    def __init__(self, piece, pause=0, status=200):
        self._piece, self._pause, self._status = piece, pause, status
        self.hung_up = threading.Event()

    def send(self, handler):
        handler.send_response(self._status)
        handler.end_headers()
        with suppress(OSError):
            while not select.select([handler.connection], [], [], self._pause)[0]:
                handler.wfile.write(self._piece)
        self.hung_up.set()


class HeldFor:
    """A step that is `held` for one question, whose requests are `asked`. It declines any other."""

    def __init__(self, question, held):
        self._question, self._held, self.asked = question, held, []

    def __call__(self, request):
        if json.dumps(self._question) not in request["messages"][1]["content"].splitlines()[-1]:
            return "(unknown)"
        self.asked.append(request)
        return self._held


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.headers.append(self.headers)
        self.server.paths.append(self.path)
        self.send(200, {"data": [{"id": name} for name in self.server.models]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with self.server.lock:
            self.server.headers.append(self.headers)
            self.server.paths.append(self.path)
            self.server.requests.append(body)
            step = self.server.script.pop(0) if len(self.server.script) > 1 else self.server.script[0]
        step = step(body) if callable(step) else step
        step = step.wait(self.connection) if isinstance(step, Held) else step
        if isinstance(step, str):
            self.send(*replying(step))
        elif isinstance(step, Endless):
            step.send(self)
        elif step is not None:
            self.send(*step)

    def send(self, status, body):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Retry-After", "0.01")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


class ScriptedServer(ThreadingHTTPServer):
    """Plays its script and repeats the last step: a reply, (status, body), None to hang up, or a function."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script, self.requests, self.headers, self.paths = [], [], [], []
        self.models = ["only"]
        self.lock = threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def settings(self, **given):
        return Settings(llm_url=self.url, **given)


@contextmanager
def model_server():
    with ScriptedServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.shutdown()
