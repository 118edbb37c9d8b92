"""The `byo` mode: a call from the workstation to the developer's provider, of which no server learns."""

from contextlib import nullcontext

from assistant.assist.errors import CannotAssist
from assistant.assist.server import Reply
from assistant.engine.code_help import INSTRUCTIONS
from assistant.errors import AssistantDisabled, Unavailable
from assistant.policy.addresses import cleartext_refusal
from assistant.providers import calls
from assistant.providers.dialect import Prompt
from assistant.providers.endpoints import chat_endpoint
from config.schema import Assist, Assistant

_LOCAL_OLLAMA = "http://127.0.0.1:11434"


def ask_own_provider(settings: Assist, prompt: str) -> Reply:
    if not (settings.provider and settings.model):
        raise CannotAssist(
            "The policy's mode is byo, so you bring your own model: set ASKGRC_ASSIST_PROVIDER, "
            "ASKGRC_ASSIST_MODEL and, if it needs one, ASKGRC_ASSIST_API_KEY."
        )
    shared = settings.model_dump(include=set(Assistant.model_fields))
    if settings.provider == "ollama":
        shared["base_url"] = settings.base_url or _LOCAL_OLLAMA
    try:
        endpoint = chat_endpoint(Assistant(**shared))
        endpoint.check_key()
        if reason := cleartext_refusal(endpoint):
            raise AssistantDisabled(reason)
        text = calls.complete(endpoint, Prompt(INSTRUCTIONS, prompt), lambda _: nullcontext(calls.Receipt()))
    except Unavailable as error:
        # The providers name the server's settings, whose twins are the ones to mend here.
        raise CannotAssist(error.detail.replace(Assistant.prefix, Assist.prefix)) from None
    return Reply(reply=text, model=settings.model)
