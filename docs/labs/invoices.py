"""Lab 2: measure ten invoices, and test one change. Run it with `python docs/labs/invoices.py`."""

from dataclasses import replace

from redraft.core import Version, compare, evaluate, load_run

before = Version(
    task="invoice",
    model="local",
    system='Find the date by which the invoice must be paid. Reply with JSON: {"due_date": ...}',
)
after = replace(before, system=before.system + " Write the date as YYYY/MM/DD.")  # the one change

a = evaluate(before, "invoices-lab")
b = evaluate(after, "invoices-lab")
print(load_run(b)[["id", "output", "reference", "grade", "reason"]].to_string(index=False))
print(compare(a, b).sentence)
