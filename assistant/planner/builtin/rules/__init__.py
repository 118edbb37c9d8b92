"""The grammar, which both languages share. Importing a module adds its rules to the chart."""

from assistant.planner.builtin.rules import (
    changes,
    comparisons,
    dates,
    figures,
    groupings,
    heads,
    links,
    logic,
    numbers,
    parts,
    rankings,
    states,
    subjects,
    times,
    topics,
    values,
)

__all__ = [
    "changes",
    "comparisons",
    "dates",
    "figures",
    "groupings",
    "heads",
    "links",
    "logic",
    "numbers",
    "parts",
    "rankings",
    "states",
    "subjects",
    "times",
    "topics",
    "values",
]
