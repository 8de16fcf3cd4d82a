"""Lab 3: check a judge, then grade the essays with it. Run it with `python docs/labs/judge.py`."""

from redraft.core import Criterion, Judge, Model, Rubric, agreement, judge_run, load_run

ESSAYS = "sample-essay-reflect"
QUESTION = "Does the essay state an argument from the other side, and answer it?"

judge = Judge(Rubric("lab", (Criterion("balance", QUESTION),)), Model("local"), name="lab judge")

# You grade first, so that the judge cannot sway you.
mine = []
for essay in load_run(ESSAYS).itertuples():
    print(f"\n{essay.input}\n\n{essay.output}\n")
    mine.append(input(f"{QUESTION} (pass/fail) "))

judge_run(ESSAYS, judge)
essays = load_run(ESSAYS).assign(mine=mine)
theirs = "grader: lab judge: balance"
found = agreement(essays, theirs, "mine")
print(f"The judge agreed with you on {found.matches} of {found.items}. Kappa: {found.kappa}")
print(essays[["id", theirs, "mine"]].to_string(index=False))
