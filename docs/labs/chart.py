"""Homework: reflect on a rendered chart. Run it with `python docs/labs/chart.py`."""

import base64
from pathlib import Path

from redraft.core import System, Version

REQUEST = "Show how rainfall changes over the year.\n\nTable: island_weather"

trace = System(Version(task="chart", strategy="reflect", model="local")).run(REQUEST)
for turn in trace.rounds:
    print(f"--- version {turn.number}\n{turn.written.text}")
    if turn.feedback and turn.feedback.detail:
        picture = Path(f"chart-{turn.number}.png")
        picture.write_bytes(base64.b64decode(turn.feedback.detail.png_base64))
        print(f"Drawn in {picture}")
    if turn.critique:
        print(f"Critique: {turn.critique.text}")
print(f"Stopped: {trace.stop}")
