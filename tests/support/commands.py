"""Running the real command line, in this process or in one of its own."""

import contextlib
import io
import json
import sys
from dataclasses import dataclass

from redraft.core.cli import main

REDRAFT = [sys.executable, "-P", "-m", "redraft.core.cli"]


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def redraft(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
    return Ran(code, out.getvalue(), err.getvalue())


def done(*arguments):
    """The JSON of a command that must succeed."""
    ran = redraft(*arguments, "--json")
    assert ran.code == 0, ran.err
    return ran.json


def using(server):
    return ["--model", "scripted", "--base-url", server.url]
