import json
import warnings

import pytest

from agent.llm.errors import ModelServerError
from agent.terminal.output import say, show_json, show_table
from agent.terminal.running import new_app, run
from indices.errors import InputError

HOSTILE = "[bold]x[/] :smile: \x1b[2J\x9b\u202e 김"


def run_command(command, *arguments):
    app = new_app("Test")
    app.command()(command)
    return run(app, "test", arguments)


@pytest.mark.parametrize(("error", "code"), [(InputError, 2), (ModelServerError, 1), (ZeroDivisionError, 1)])
def test_errors_set_the_exit_code_and_show_a_traceback_only_on_request(capsys, error, code):
    def fail():
        raise error("the [/cause]")

    assert run_command(fail) == code
    out, err = capsys.readouterr()
    assert (out, "the [/cause]" in err, "Traceback" in err) == ("", True, False)
    assert run_command(fail, "--debug") == code
    assert "Traceback" in capsys.readouterr().err


def test_warnings_go_to_stderr_as_one_line(capsys):
    def warn():
        warnings.warn("mind the gap", stacklevel=1)

    assert run_command(warn) == 0
    assert capsys.readouterr() == ("", "Warning: mind the gap\n")


def test_names_stay_text(capsys):
    say(HOSTILE)
    show_table([HOSTILE], [[HOSTILE]])
    assert capsys.readouterr().out.count("[bold]x[/] :smile: \\u001b[2J\\u009b\\u202e 김") == 3
    show_json([HOSTILE])
    out = capsys.readouterr().out
    assert (json.loads(out), "김" in out, "\x9b" in out) == ([HOSTILE], True, False)
