"""What leaves and to whom, in plain words, worked out by the rules that the gate applies."""

from collections.abc import Callable
from dataclasses import dataclass

from django.utils.translation import gettext as _

from assistant.errors import Unavailable
from assistant.policy import gate
from assistant.policy.effective import current_policy, may_leave
from assistant.policy.sending import mail_server
from assistant.providers.endpoints import Endpoint, chat_endpoint, embedding_endpoint
from config.schema import Assistant, Configuration


@dataclass(frozen=True)
class Flow:
    purpose: str
    content: str
    recipient: str | None
    """None if nothing leaves for this purpose."""


def flows(configuration: Configuration) -> list[Flow]:
    assistant, policy = configuration.assistant, current_policy(configuration)

    def recipient(endpoint_of: Callable[[Assistant], Endpoint], *phi: bool) -> str | None:
        try:
            endpoint = endpoint_of(assistant)
        except Unavailable:
            return None
        if gate.refusal(configuration, endpoint, phi):
            return None
        name = f"{endpoint.address} ({endpoint.provider}, {endpoint.model})"
        return (
            _("{name}, and on to Ollama’s hosted service").format(name=name)
            if endpoint.is_ollama_cloud
            else name
        )

    which = (
        _("Records marked PHI are included.")
        if may_leave(policy, phi=True)
        else _("No record marked PHI is included.")
    )
    return [
        Flow(
            _("Planning a question"),
            _("The question, its reading, the previous query, and names of lists and columns. No record."),
            recipient(chat_endpoint) if assistant.enabled else None,
        ),
        Flow(
            _("Summarising an answer"),
            _("The question, and statements of the answer’s counts, figures and cards.") + " " + which,
            recipient(chat_endpoint, False) if assistant.enabled else None,
        ),
        Flow(
            _("Search by meaning"),
            _("Each record’s title, texts and categories, and each topic searched for.") + " " + which,
            recipient(embedding_endpoint, False) if assistant.semantic_enabled else None,
        ),
        Flow(
            _("Code assistant"),
            _("The developer’s prompt, the names of the kinds and tools, and the open file."),
            _("The developer’s own model") if policy.mode == "byo" else recipient(chat_endpoint),
        ),
        Flow(
            _("MCP client"),
            _("The records and answers that its user may see.") + " " + which,
            _("The model behind the client") if may_leave(policy, phi=False) else None,
        ),
        Flow(
            _("Digest by mail"),
            _("A saved question’s name and answer, with the records that its recipient may see.")
            + " "
            + _("No record marked PHI is included."),
            mail_server(),
        ),
        Flow(
            _("Digest by webhook"),
            _("A saved question’s name, its totals and a link. No record."),
            ", ".join(configuration.sending.webhook_hosts) or None,
        ),
    ]
