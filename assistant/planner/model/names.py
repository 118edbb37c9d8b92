"""Keeping the register's names out of a prompt.

The vocabulary turns "Priya" into a full name, and a title into a reference. Those are record data, so the
model is given the asker's own words, or a stand-in, and its plan is translated back.
"""

from collections.abc import Callable, Sequence
from typing import Any

from assistant.planner.builtin.meaning import Phrase
from assistant.planner.plan import PLACEHOLDER, Step
from assistant.register.kinds import Kind, Type
from assistant.register.text import fold
from assistant.tools.arguments import Argument, arguments_of
from assistant.tools.catalog import Tool
from assistant.tools.names import ME

Translation = Callable[[Argument, list[str]], list[str]]


class Names:
    def __init__(self, phrases: Sequence[Phrase], record_reference: str | None = None):
        self._phrases = phrases
        self._public = {ME, record_reference}
        self._stand_ins: dict[str, str] = {}
        self._meant: dict[tuple[str, str], list[str]] = {}

    def hidden(self, step: Step, tool: Tool) -> Step:
        return Step(tool=step.tool, arguments=_translated(tool.kind, step.arguments, self._hide))

    def restored(self, step: Step, tool: Tool) -> Step:
        return Step(tool=step.tool, arguments=_translated(tool.kind, step.arguments, self._restore))

    def _hide(self, argument: Argument, values: list[str]) -> list[str]:
        assert argument.column
        shown = []
        for value in values:
            if value in self._public or value in argument.column.values or PLACEHOLDER.fullmatch(value):
                shown.append(value)
                continue
            said = (phrase.text for phrase in self._phrases if value in _things_named(phrase))
            shown.append(next(said, "") or self._stand_ins.setdefault(value, f"@{len(self._stand_ins) + 1}"))
            self._meant.setdefault((_sort(argument), fold(shown[-1])), []).append(value)
        return shown

    def _restore(self, argument: Argument, values: list[str]) -> list[str]:
        return [
            meant for value in values for meant in self._meant.get((_sort(argument), fold(value)), [value])
        ]


def _translated(kind: Kind, arguments: dict[str, Any], translate: Translation) -> dict[str, Any]:
    """What is not a name, or is malformed, is left for the tool to judge."""
    translated = dict(arguments)
    for name, value in arguments.items():
        argument = arguments_of(kind).get(name)
        if name == "id":
            argument = arguments_of(kind)["reference"]
        if not argument or not argument.column or argument.column.type in (Type.DATE, Type.NUMBER):
            continue
        if isinstance(value, dict) and argument.is_nested:
            translated[name] = _translated(argument.inner_kind, value, translate)
        elif isinstance(value, str):
            first, *others = translate(argument, [value])
            translated[name] = [first, *others] if others else first
        elif isinstance(value, list) and all(isinstance(each, str) for each in value):
            translated[name] = list(dict.fromkeys(translate(argument, value)))
    return translated


def _sort(argument: Argument) -> str:
    """One word may name a supplier and a scope: each is restored only where it fits."""
    column = argument.column
    assert column
    if column.type is Type.LINK:
        return column.target.name
    return column.kind.name if column.name == "reference" else column.name


def _things_named(phrase: Phrase) -> set[str]:
    meaning = phrase.meaning
    references = (reference for named in meaning.records for reference in named.references)
    return {phrase.text, *references, *meaning.people, *(value for _, value in meaning.values)}
