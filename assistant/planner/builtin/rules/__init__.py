"""The grammar, which both languages share. Importing a module adds its rules to the chart."""

from assistant.planner.builtin.rules import (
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
    topics,
    values,
)

__all__ = [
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
    "topics",
    "values",
]
