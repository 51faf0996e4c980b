import sys

from agent.serve.commands import serve
from agent.terminal.running import new_app, run

if __name__ == "__main__":
    app = new_app("Serve indexes over HTTP.")
    app.command()(serve)
    sys.exit(run(app, "python -m agent.serve"))
