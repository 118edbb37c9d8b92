"""OSCAL catalogs: https://pages.nist.gov/OSCAL-Reference/models/latest/catalog/"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from django.utils.text import slugify
from pydantic import BaseModel, ConfigDict, Field

from assistant.exchange.frameworks.edition import Clause, Edition, distinct_numbers, headline

GUIDANCE_PARTS = {"guidance", "gdn", "discussion", "example", "examples", "implementation", "purpose"}
CSF_NAMESPACE = "https://csrc.nist.gov/ns/csf"

_INSERT = re.compile(r"\{\{\s*(?:insert:\s*param\s*,\s*)?([^\s{}]+)\s*\}\}")
_ANCHOR_LINK = re.compile(r"\[([^\[\]]*)\]\(#[^()]*\)")
_WEB_LINK = re.compile(r"\[([^\[\]]*)\]\((https?://[^()]*)\)")
_ESCAPED = re.compile(r"\\([\[\]*_`~^\"])")
_EDITION = re.compile(
    r"\b(?:rev(?:ision)?|version|edition|release|v|r)\.?\s*\d[\w.-]*|\b\d+(?:\.\d+)+\b|\b(?:19|20)\d\d(?:-\d\d){0,2}\b",
    re.IGNORECASE,
)
_NIST_PUBLICATION = re.compile(r"\bNIST (?:SP|Special Publication) (\d+-\d+[A-Z]?)")
_BASELINE = re.compile(r"\b(\w+)(?:[ -]impact)? baseline\b", re.IGNORECASE)


class Node(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True, coerce_numbers_to_str=True)


class Prop(Node):
    name: str
    value: str = ""
    kind: str = Field("", alias="class")


class Marked(Node):
    props: list[Prop] = []

    def prop(self, name: str) -> str:
        """Of several spellings, the printed one has no class."""
        found = [prop for prop in self.props if prop.name == name]
        return min(found, key=lambda prop: bool(prop.kind)).value if found else ""


class Part(Marked):
    name: str
    ns: str = ""
    title: str = ""
    prose: str = ""
    parts: list["Part"] = []


class Selection(Node):
    how_many: str = Field("one", alias="how-many")
    choice: list[str] = []


class Parameter(Node):
    id: str
    label: str = ""
    values: list[str] = []
    select: Selection | None = None


class Group(Marked):
    title: str = ""
    params: list[Parameter] = []
    groups: list["Group"] = []
    controls: list["Control"] = []


class Control(Group):
    id: str
    kind: str = Field("", alias="class")
    parts: list[Part] = []


class Metadata(Node):
    title: str
    version: str = ""
    remarks: str = ""


class Catalog(Group):
    metadata: Metadata


@dataclass(frozen=True)
class Placed:
    control: Control
    parent: Control | None


def read(document: object) -> Edition:
    catalog = Catalog.model_validate(document)
    prose = Prose({parameter.id: parameter for group in _groups(catalog) for parameter in group.params})
    placed = [each for each in _controls(catalog) if not _is_heading(each.control)]
    numbers = distinct_numbers(
        [_number(each.control) for each in placed], [each.control.id for each in placed]
    )
    has_csf_examples = any(_has_csf_example(each.control) for each in placed)

    clauses, withdrawn = [], []
    for number, each in zip(numbers, placed, strict=True):
        # NIST's first CSF 2.0 file kept the outcomes of 1.1 unmarked; only those in force have examples.
        left_over = (
            has_csf_examples and each.control.kind == "subcategory" and not _has_csf_example(each.control)
        )
        if left_over or each.control.prop("status").casefold() == "withdrawn":
            withdrawn.append(number)
        else:
            clauses.append(_clause(number, each, prose))
    metadata = catalog.metadata
    return Edition(
        reference=_reference(metadata.title),
        title=prose.render(metadata.title),
        description=prose.render(metadata.remarks),
        version=metadata.version,
        clauses=clauses,
        withdrawn=withdrawn,
    )


class Prose:
    """Turns OSCAL's markup into the text that a printed catalog shows."""

    def __init__(self, parameters: dict[str, Parameter]) -> None:
        self.parameters = parameters
        self.rendered: dict[str, str] = {}

    def render(self, markup: str) -> str:
        text = _INSERT.sub(lambda insert: self._parameter(insert[1]), markup)
        text = _WEB_LINK.sub(r"\1 (\2)", _ANCHOR_LINK.sub(r"\1", text))
        return re.sub(r"(?<=\]) +(?=[.,;:\]])|(?<= ) +", "", _ESCAPED.sub(r"\1", text)).strip()

    def outline(self, parts: list[Part]) -> str:
        return "\n".join(line for part in parts for line in self._lines(part, 0))

    def _lines(self, part: Part, depth: int) -> Iterator[str]:
        label = part.prop("label") if part.name != "statement" else ""
        line = " ".join(filter(None, [label, self.render(part.title), self.render(part.prose)]))
        if line:
            yield "  " * depth + line
        for child in part.parts:
            yield from self._lines(child, depth + bool(line))

    def _parameter(self, identifier: str) -> str:
        if identifier not in self.rendered:
            # What an unknown parameter shows, and one that inserts itself.
            self.rendered[identifier] = f"[Assignment: {identifier}]"
            if parameter := self.parameters.get(identifier):
                self.rendered[identifier] = self._describe(parameter)[:5000]
        return self.rendered[identifier]

    def _describe(self, parameter: Parameter) -> str:
        if parameter.values:
            return ", ".join(parameter.values)
        if select := parameter.select:
            several = " (one or more)" if select.how_many.startswith("one-or") else ""
            return f"[Selection{several}: {'; '.join(map(self.render, select.choice))}]"
        return f"[Assignment: {self.render(parameter.label) or parameter.id}]"


def _groups(group: Group) -> Iterator[Group]:
    yield group
    for child in (*group.groups, *group.controls):
        yield from _groups(child)


def _controls(group: Group) -> Iterator[Placed]:
    parent = group if isinstance(group, Control) and not _is_heading(group) else None
    for child in _in_printed_order([*group.controls, *group.groups]):
        if isinstance(child, Control):
            yield Placed(child, parent)
        yield from _controls(child)


def _in_printed_order(siblings: list[Group]) -> list[Group]:
    sortable = all(sibling.prop("sort-id") for sibling in siblings)
    return sorted(siblings, key=lambda sibling: sibling.prop("sort-id")) if sortable else siblings


def _is_heading(control: Control) -> bool:
    """A control that only gathers others, such as a CSF category, is nothing to comply with."""
    if control.prop("status").casefold() == "withdrawn" and control.kind != "category":
        return False
    return control.kind == "category" or bool(control.controls and not control.parts)


def _has_csf_example(control: Control) -> bool:
    return any(part.name == "example" and part.ns == CSF_NAMESPACE for part in control.parts)


def _number(control: Control) -> str:
    label = control.prop("label")
    return label if label and f"({control.id})" not in label else control.id.upper()


def _clause(number: str, placed: Placed, prose: Prose) -> Clause:
    control = placed.control
    statements = [part for part in control.parts if part.name == "statement"] or [
        part for part in control.parts if part.name not in GUIDANCE_PARTS and "assessment" not in part.name
    ]
    description = prose.outline(statements)
    title = prose.render(_own_title(control)) or headline(description) or number
    parent = prose.render(_own_title(placed.parent)) if placed.parent else ""
    return Clause(
        number=number,
        # An enhancement's title means little alone, and catalogs print it after its parent's.
        title=title if title.casefold().startswith(parent.casefold()) else f"{parent} | {title}",
        description=description,
        guidance=prose.outline([part for part in control.parts if part.name in GUIDANCE_PARTS]),
    )


def _own_title(control: Control) -> str:
    """Empty for a title that only repeats the number."""
    bare = control.title.casefold().removeprefix("control").strip(": ")
    return "" if bare in (control.id.casefold(), control.prop("label").casefold()) else control.title


def _reference(title: str) -> str:
    """A catalog's UUID changes with every edition, so its title, less the edition, identifies it."""
    name = _EDITION.sub(" ", title)
    if publication := _NIST_PUBLICATION.search(name):
        baseline = _BASELINE.search(name)
        name = f"NIST SP {publication[1]} {baseline[1] if baseline else ''}"
    return (slugify(name, allow_unicode=True) or slugify(title, allow_unicode=True)).upper()
