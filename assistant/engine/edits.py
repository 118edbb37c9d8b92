"""A plan, after its asker has changed a chip."""

from typing import Any

from assistant.planner.plan import Step, steps_referred_to


def with_argument(steps: list[Step], position: int, name: str, value: Any) -> list[Step]:
    """An empty value removes the argument. `name` is the chip's, and so the one that it was run under."""
    step = steps[position]
    planned_as = "id" if name == "reference" else f"{name}_id"  # see `grounding`
    arguments = {key: kept for key, kept in step.arguments.items() if key not in (name, planned_as)}
    if value not in (None, "", []):
        arguments[name] = value
    edited = Step(tool=step.tool, arguments=arguments)
    if steps_referred_to(step.arguments) and not steps_referred_to(arguments):
        return [edited]  # Its parents would now pass for answers.
    return [*steps[:position], edited, *steps[position + 1 :]]
