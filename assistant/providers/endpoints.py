"""Where a call goes, with which key and for which model."""

from dataclasses import dataclass, field

import httpx

from assistant.errors import AssistantDisabled, AssistantUnreachable
from config.schema import Assistant

USUAL_ADDRESSES = {
    "mistral": "https://api.mistral.ai/v1",
    "openai": "https://api.openai.com/v1",
    "anthropic": "https://api.anthropic.com/v1",
}
USUAL_EMBEDDING_MODELS = {
    "mistral": "mistral-embed",
    "openai": "text-embedding-3-small",
    "ollama": "embeddinggemma",
}


@dataclass(frozen=True)
class Endpoint:
    provider: str
    url: httpx.URL
    model: str
    key: str = field(repr=False)
    settings: Assistant = field(repr=False)
    url_setting: str
    model_setting: str
    key_setting: str

    @property
    def port(self) -> int:
        return self.url.port or (443 if self.url.scheme == "https" else 80)

    @property
    def address(self) -> str:
        host = self.url.host
        return f"[{host}]:{self.port}" if ":" in host else f"{host}:{self.port}"

    @property
    def is_openai_itself(self) -> bool:
        """As opposed to a gateway that speaks its format."""
        return self.url.host.endswith("api.openai.com")

    @property
    def is_ollama_cloud(self) -> bool:
        return self.provider == "ollama" and self.model.endswith(("-cloud", ":cloud"))

    def at(self, path: str) -> httpx.URL:
        return self.url.copy_with(path=self.url.path.rstrip("/") + path)

    def check_key(self) -> None:
        if not self.key and (self.provider in ("mistral", "anthropic") or self.is_openai_itself):
            raise AssistantUnreachable(f"{self.provider} needs a key: set {self.key_setting}.")
        if not (self.key.isascii() and self.key.isprintable()):
            raise AssistantUnreachable(
                f"{self.key_setting} holds a character that no key has. Paste it again."
            )


def chat_endpoint(settings: Assistant) -> Endpoint:
    if settings.provider == "builtin":
        raise AssistantDisabled("AI_ASSISTANT_PROVIDER is builtin, which has no model to call.")
    return _endpoint(settings, settings.provider, settings.model, "model")


def embedding_provider(settings: Assistant) -> str:
    return settings.embed_provider or ("local" if settings.provider == "builtin" else settings.provider)


def embedding_endpoint(settings: Assistant) -> Endpoint:
    provider = embedding_provider(settings)
    if provider not in USUAL_EMBEDDING_MODELS:
        raise AssistantDisabled(
            f"{provider} has no embeddings API: set AI_ASSISTANT_EMBED_PROVIDER to local, or to one of "
            f"{', '.join(USUAL_EMBEDDING_MODELS)}."
        )
    # The chat provider's key and address are never lent to another provider.
    apart = provider != settings.provider or settings.embed_base_url
    model = settings.embed_model or USUAL_EMBEDDING_MODELS[provider]
    return _endpoint(settings, provider, model, "embed_model", "embed_" if apart else "")


def _endpoint(
    settings: Assistant, provider: str, model: str, model_setting: str, prefix: str = ""
) -> Endpoint:
    url_setting, key_setting = f"{prefix}base_url", f"{prefix}api_key"
    if provider == "ollama" and not (prefix and settings.embed_base_url):
        stands_in = not prefix and settings.base_url and "ollama_url" not in settings.model_fields_set
        url_setting = "base_url" if stands_in else "ollama_url"
    return Endpoint(
        provider=provider,
        url=_parsed(getattr(settings, url_setting) or USUAL_ADDRESSES.get(provider, ""), url_setting),
        model=model,
        key="" if provider == "ollama" else getattr(settings, key_setting).get_secret_value().strip(),
        settings=settings,
        url_setting=Assistant.variable(url_setting),
        model_setting=Assistant.variable(model_setting),
        key_setting=Assistant.variable(key_setting),
    )


def _parsed(text: str, setting: str) -> httpx.URL:
    try:
        url = httpx.URL(text.strip())
        if url.scheme in ("http", "https") and url.host and not url.userinfo and (url.port or 0) < 2**16:
            return url
    except (httpx.InvalidURL, UnicodeError):
        pass
    raise AssistantDisabled(
        f"{Assistant.variable(setting)} must be an http:// or https:// address with no password in it."
    )
