"""Lab 1: improve a cited essay. Run it with `python docs/labs/essay.py`."""

from redraft.core import System, Trace, Version

QUESTION = "Should countries build more nuclear power stations?"
MY_CRITIQUE = "State the strongest argument against your position, and answer it."


def show(trace: Trace) -> None:
    for step in trace.steps:
        print(f"--- {step.kind}{' (yours)' if step.by_person else ''}\n{step.text}\n")
    print(f"Stopped: {trace.stop}, after {len(trace.calls)} calls.\n")


system = System(Version(task="essay", strategy="reflect", rounds=1, model="local"))
trace = system.run(QUESTION)
show(trace)

# Take the critic's place after the first draft, and let the loop go on from there.
first_critique = trace.of("critique")[0]
fork = system.runner().run(trace.rewritten(first_critique.id, MY_CRITIQUE))
show(fork)
