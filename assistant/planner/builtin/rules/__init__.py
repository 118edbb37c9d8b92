"""The grammar, which both languages share. Importing a module adds its rules to the chart."""

from assistant.planner.builtin.rules import dates, links, logic, numbers, shaping, subjects, topics, values

__all__ = ["dates", "links", "logic", "numbers", "shaping", "subjects", "topics", "values"]
