"""Draws a trace from HALOX_TRACE=FILE. An arrow leads from the begin that a wait was held up by.

usage: python timeline.py FILE
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

import matplotlib.pyplot as plt

SHOWN = 24

if len(sys.argv) != 2:
    sys.exit(__doc__)

# A trace has an event on each line, and no closing bracket. A killed run may have cut its last line short.
lines = Path(sys.argv[1]).read_text().splitlines()
exchanges = defaultdict(list)
for event in (json.loads(line[:-1]) for line in lines if line.endswith("},")):
    if event["ph"] == "X":
        event["action"], _, name = event["name"].partition(" ")
        event["end"] = event["ts"] + event["dur"]
        exchanges[name, event["args"]["number"]].append(event)
if not exchanges:
    sys.exit(f"{sys.argv[1]} has no exchanges.")

in_order = sorted(exchanges.values(), key=lambda events: events[0]["ts"])
shown = in_order[max(len(in_order) - SHOWN, 0) // 2 :][:SHOWN]
zero = min(event["ts"] for events in shown for event in events)
_, axes = plt.subplots(figsize=(11, 3.5))
for events in shown:
    begins = [event for event in events if event["action"] == "begin"]
    for event in events:
        label, colour = ("begin", "tab:blue") if event in begins else ("test or wait", "tab:red")
        axes.barh(event["pid"], event["dur"], 0.5, event["ts"] - zero, color=colour, label=label)
        # Of the begins that ended during a wait, the last has held it up.
        during = [begin for begin in begins if event["ts"] < begin["end"] < event["end"]]
        if event not in begins and (late := max(during, key=lambda begin: begin["end"], default=None)):
            ends = [(one["end"] - zero, one["pid"]) for one in (event, late)]
            axes.annotate("", ends[0], ends[1], arrowprops={"arrowstyle": "->"})

handles, labels = axes.get_legend_handles_labels()
legend = dict(zip(labels, handles, strict=True))
axes.legend(legend.values(), legend.keys(), loc="upper left", bbox_to_anchor=(1, 1))
axes.set(xlabel="microseconds", ylabel="rank", title="Who waited for whom")
axes.yaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
plt.savefig("timeline.png", bbox_inches="tight")
print("wrote timeline.png")
