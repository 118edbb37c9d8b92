"""The one shape of an answer, on the command line, in the palette, over REST and over MCP."""

from datetime import datetime
from typing import Annotated, Literal
from uuid import uuid4

from django.utils.translation import gettext as _
from django.utils.translation import override
from pydantic import BaseModel, Field, PlainSerializer

from assistant.planner.plan import Option, Step, parent_steps, tree_of
from assistant.query import tree
from assistant.query.results import Result
from assistant.register import catalog
from assistant.tools.catalog import COMPLIANCE_SUMMARY
from assistant.tools.compliance import compliance_rate

ACCESS_CHANGED = "access_changed"

# Text in every dump, as answers are stored and sent as JSON.
Moment = Annotated[datetime, PlainSerializer(lambda at: at.isoformat(timespec="seconds"), str)]


class Answer(BaseModel):
    id: str = Field(default_factory=lambda: str(uuid4()))
    outcome: Literal["answered", "not_understood", "denied", "unavailable"]
    code: str | None = None
    """Why it is unavailable, or withdrawn."""
    language: str
    planner: Literal["builtin", "model"] | None = None
    """Which one read the question. Neither reads a plan that was changed by hand."""
    summary: str = ""
    summary_source: Literal["local", "model"] = "local"
    degraded: bool = False
    refused_tools: list[str] = []
    notices: list[str] = []
    results: list[Result] = []
    plan: list[Step] = []
    not_understood: list[str] = []
    """The words or arguments that could not be honoured."""
    suggestions: list[str] = []
    """Questions to ask instead."""
    options: list[Option] = []
    """Other readings, each with the plan that gives it."""
    settings_url: str | None = None
    """Where a word can be taught, or a status settled, by someone who may edit the list."""
    computed_at: Moment | None = None
    """Set for an answer that is stored."""
    is_stale: bool = False
    """The register, the day or the asker's rights have changed since."""

    @property
    def queries(self) -> list[Step]:
        """What was asked, as the trees that a follow-up or a changed chip builds on."""
        parents = parent_steps(self.plan)
        trees = (_asked(result) for number, result in enumerate(self.results, 1) if number not in parents)
        return [Step.of(query) for query in trees if query]

    @property
    def holds_phi(self) -> bool:
        return any(result.phi for result in self.results)


def _asked(result: Result) -> tree.Query | None:
    """Behind a framework's summary is its rate, and not the framework."""
    if result.tool != COMPLIANCE_SUMMARY or not result.records:
        return tree_of(result)
    frameworks = tree.Among("framework", tuple(card.reference for card in result.records))
    return tree.Query(
        "requirements", frameworks, measures=(compliance_rate(catalog.current()["requirements"]),)
    )


def withdrawn(language: str) -> Answer:
    """Stands for a stored answer that may tell of records which its asker can no longer see."""
    with override(language):
        summary = _("What you may see has changed since this answer, so it is no longer shown.")
    return Answer(outcome="denied", code=ACCESS_CHANGED, language=language, summary=summary, is_stale=True)


def unavailable(code: str, language: str) -> Answer:
    with override(language):
        messages = {
            "assistant_disabled": _("The assistant is turned off. Search still works."),
            "assistant_unreachable": _("The assistant cannot be reached just now. Try again in a moment."),
            "model_missing": _("The assistant's model was not found. Tell an administrator."),
            "model_error": _("The assistant's model gave no usable reply. Try again, or use other words."),
            "tool_failed": _("The register could not be read, so there is no answer. Try again in a moment."),
        }
    return Answer(outcome="unavailable", code=code, language=language, summary=messages[code])
