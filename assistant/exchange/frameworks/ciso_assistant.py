"""CISO Assistant libraries. A requirement is an assessable node."""

from typing import Any

from django.utils.translation import gettext as _
from pydantic import BaseModel, ConfigDict, model_validator

from assistant.exchange.frameworks.edition import (
    Clause,
    Edition,
    FrameworkError,
    Translations,
    distinct_numbers,
    headline,
)


class Entry(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, entry: Any) -> Any:
        return {key: value for key, value in entry.items() if value} if isinstance(entry, dict) else entry


class Wording(Entry):
    name: str = ""
    description: str = ""
    annotation: str = ""
    typical_evidence: str = ""

    def columns(self) -> dict[str, str]:
        columns = {
            "title": self.name or headline(self.description),
            "description": self.description,
            "guidance": "\n\n".join(filter(None, [self.annotation, self.typical_evidence])),
        }
        return {column: text for column, text in columns.items() if text}


class Item(Wording):
    urn: str
    ref_id: str = ""
    translations: dict[str, Wording | None] = {}

    def translated(self, original: str) -> Translations:
        found = {code: wording.columns() for code, wording in self.translations.items() if wording}
        return {code: columns for code, columns in found.items() if columns and code != original}

    @property
    def identifier(self) -> str:
        """What follows urn:PACKAGER:risk:TYPE:FRAMEWORK: in a node's URN."""
        return self.urn.split(":", 5)[-1]


class Text(Entry):
    text: str = ""


class Question(Text):
    translations: dict[str, Text | None] = {}


class Questionnaire(Entry):
    questions: list[Question] = []


class RequirementNode(Item):
    assessable: bool = False
    parent_urn: str = ""
    questions: dict[str, Question] | list[Question] = []
    question: Questionnaire = Questionnaire()
    """Where older libraries have them."""

    def with_its_questions(self) -> Item:
        """They are its wording if it has none but a number, and else part of its guidance."""
        given = self.questions.values() if isinstance(self.questions, dict) else self.questions
        if not (questions := [each for each in (*given, *self.question.questions) if each.text]):
            return self
        is_worded = bool(self.description) or (self.name != self.ref_id and any(map(str.isalpha, self.name)))

        def changes(wording: Wording, texts: list[str]) -> dict[str, Any]:
            if is_worded:
                return {"annotation": "\n\n".join(filter(None, [wording.annotation, "\n".join(texts)]))}
            return {"name": headline(texts[0]), "description": "\n".join(texts)}

        translations = dict(self.translations)
        for code in dict.fromkeys(code for each in questions for code in each.translations):
            wording = translations.get(code) or Wording()
            texts = [(each.translations.get(code) or each).text or each.text for each in questions]
            translations[code] = wording.model_copy(update=changes(wording, texts))
        own = changes(self, [each.text for each in questions])
        return self.model_copy(update=own | {"translations": translations})


class Framework(Item):
    requirement_nodes: list[RequirementNode] = []


class Objects(Entry):
    framework: Framework | None = None
    frameworks: list[Framework] = []


class Library(Entry):
    locale: str = "en"
    version: str = ""
    objects: Objects = Objects()


def read(document: object) -> list[Edition]:
    library = Library.model_validate(document)
    frameworks = [each for each in (library.objects.framework, *library.objects.frameworks) if each]
    if not frameworks:
        raise FrameworkError(_("This CISO Assistant library holds no framework."))
    return [_edition(framework, library) for framework in frameworks]


def _edition(framework: Framework, library: Library) -> Edition:
    by_urn = {node.urn: node for node in framework.requirement_nodes}
    nodes = [node for node in framework.requirement_nodes if node.assessable]
    numbers = distinct_numbers([node.ref_id for node in nodes], [node.identifier for node in nodes])
    clauses = []
    for number, node in zip(numbers, nodes, strict=True):
        # Some libraries keep the wording on a section, and assess a bare node under it.
        own = node.with_its_questions()
        worded = own if own.columns() else by_urn.get(node.parent_urn, own)
        columns = {"title": number} | worded.columns()
        clauses.append(Clause(number, **columns, translations=worded.translated(library.locale)))
    return Edition(
        # The URN stays from one edition to the next, and a ref_id may not.
        reference=framework.urn.split(":", 4)[-1].upper(),
        title=framework.name or framework.ref_id,
        description=framework.description,
        version=library.version,
        translations=framework.translated(library.locale),
        clauses=clauses,
    )
