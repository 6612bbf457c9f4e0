"""Prints each node of a Hatchet file: path, our inclusive time, Hatchet's own sum, launches."""

import json
import sys
from pathlib import Path

import hatchet

graph = hatchet.GraphFrame.from_literal(json.loads(Path(sys.argv[1]).read_text()))
table = graph.dataframe
table["sum"] = table["time"]
graph.subtree_sum(["sum"])

lines = [
    "/".join(step.frame["name"] for step in node.path())
    + f" {row['time (inc)']:g} {row['sum']:g} {row['launches (inc)']}"
    for node, row in table.iterrows()
]
print("\n".join(sorted(lines)))
