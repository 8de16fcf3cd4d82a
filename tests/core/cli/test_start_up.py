"""What a command does not pay for. Nothing here is timed."""

import subprocess
import sys

import pytest
from commands import REDRAFT, done, redraft, using

from redraft.core.files import bundled
from redraft.core.store.samples import open_store_for

HEAVY = {"huggingface_hub", "numpy", "openai", "pandas", "plotly", "pydantic", "scipy"}
HEAVY |= {"sqlite_utils", "streamlit"}
OF_THE_STORE = {"pydantic", "sqlite_utils"}
SCRIPT = """import atexit, sys
from redraft.core.cli import main
atexit.register(lambda: print(*sys.modules))
sys.exit(main(sys.argv[1:]))"""


def imported_by(*arguments):
    command = [sys.executable, "-P", "-c", SCRIPT, *arguments]
    return set(subprocess.check_output(command, text=True).splitlines()[-1].split())


def test_help_imports_nothing_heavy():
    modules = imported_by("--help")
    assert "argparse" in modules
    assert not HEAVY & modules


def test_listing_runs_imports_only_what_the_store_needs_even_in_a_new_workspace():
    assert not (HEAVY - OF_THE_STORE) & imported_by("runs")


def test_a_cached_evaluation_imports_only_what_the_store_needs(server):
    server.respond(lambda body: '{"due_date": "2025/04/02"}')
    command = ["eval", "--task", "invoice", "--limit", "3", *using(server)]
    done(*command)
    assert not (HEAVY - OF_THE_STORE) & imported_by(*command)
    assert len(server.requests) == 3


def test_the_samples_wait_until_a_command_may_need_them(tmp_path):
    (file := tmp_path / "mine.csv").write_text("input,output,score\na,b,1\n")
    done("import", file)
    assert [run.name for run in open_store_for().runs.all()] == ["mine"]
    assert "exists already" in redraft("import", file, "--name", "sample-sql-direct").err
    assert [run["run"] for run in done("runs")["runs"]] == ["mine", *bundled.files("samples")]


def test_a_command_leaves_the_workspace_in_one_file(server, workspace):
    server.respond(lambda body: '{"due_date": "2025/04/02"}')
    command = ["eval", "--task", "invoice", "--limit", "3", *using(server)]
    subprocess.run([*REDRAFT, *command], check=True, capture_output=True)
    assert [path.name for path in workspace.glob("redraft.sqlite*")] == ["redraft.sqlite"]


def test_a_store_that_a_program_keeps_to_the_very_end_is_closed_in_silence(workspace):
    script = "import os; from redraft.core.store.samples import *; os.path.kept = open_store_for()"
    ran = subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (0, "")
    assert [path.name for path in workspace.glob("redraft.sqlite*")] == ["redraft.sqlite"]


UNFINISHED = {
    "a file": "log = open('log.txt', 'w')",
    "a file on a class": "class Kept:\n    log = open('log.txt', 'w')\nlog = Kept.log",
    "a finaliser": """class Log(list):
    write, save = list.append, open
    def __del__(self):
        with self.save('log.txt', 'w') as file:
            file.write(self[0])
log = Log()""",
}


def evaluate_module(folder, source, launcher=REDRAFT):
    (folder / "cases.csv").write_text("input,reference\nhello,5\n")
    (folder / "mine.py").write_text(source)
    command = [*launcher, "eval", "--function", "mine:answer", "--cases", "cases.csv"]
    return subprocess.run(command, check=True, capture_output=True, cwd=folder, text=True)


@pytest.mark.parametrize("kind", UNFINISHED)
def test_what_a_function_left_unwritten_is_written_at_exit(tmp_path, kind):
    evaluate_module(tmp_path, f"{UNFINISHED[kind]}\ndef answer(text): return str(log.write(text))")
    assert (tmp_path / "log.txt").read_text() == "hello"


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere an exit may always be a whole one")
def test_a_function_that_leaves_nothing_unwritten_gets_the_quick_exit(tmp_path):
    script = """import atexit, gc, sys
from redraft.core.cli import main
atexit.register(lambda: print("frozen", gc.get_freeze_count() > 0))
sys.exit(main())"""
    source = "import openai\nclient = openai.OpenAI(api_key='none')\ndef answer(text): return '5'"
    assert "frozen True" in evaluate_module(tmp_path, source, [sys.executable, "-c", script]).stderr
