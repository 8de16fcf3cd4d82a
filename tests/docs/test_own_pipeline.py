import re
from functools import partial
from pathlib import Path

from redraft import core

PAGE = Path(__file__).parents[2] / "docs/library.md"


def test_the_example_agent_runs_its_own_tool_and_reads_the_result(server, monkeypatch, capsys):
    monkeypatch.setattr(core, "Model", partial(core.Model, base_url=server.url))
    server.script("Hm.", "Action: count_letters\nAction Input: reflection", "Answer: 10")
    exec(re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)[-1], {})
    assert (
        server.requests[-1]["messages"][-1]["content"] == "Observation: reflection has 10 letters"
    )
    assert capsys.readouterr().out.endswith("answer: 10\n10\n")
