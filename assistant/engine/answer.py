"""The one shape of an answer, on the command line, in the palette, over REST and over MCP."""

from typing import Literal
from uuid import uuid4

from django.utils.translation import gettext as _
from django.utils.translation import override
from pydantic import BaseModel, Field

from assistant.planner.plan import Step
from assistant.query.results import Result


class Answer(BaseModel):
    id: str = Field(default_factory=lambda: str(uuid4()))
    outcome: Literal["answered", "not_understood", "denied", "unavailable"]
    code: str | None = None
    """Why it is unavailable."""
    language: str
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

    @property
    def holds_phi(self) -> bool:
        return any(result.phi for result in self.results)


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
