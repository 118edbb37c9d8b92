"""Every setting, with its type, default and effect."""

from pathlib import Path
from typing import Any, Literal
from zoneinfo import ZoneInfo

from pydantic import AnyHttpUrl, BaseModel, ConfigDict, Field, SecretStr, field_validator

from config.redis_url import split_tls
from config.section import CommaList, Section
from config.sending import Sending
from config.sign_in import SignIn

Provider = Literal["mistral", "openai", "anthropic", "ollama", "builtin"]
Mode = Literal["off", "byo", "managed_endpoint", "managed_claude", "managed_claude_baa"]
DataScope = Literal["code_only", "synthetic", "records", "deidentified", "phi"]
DataClass = Literal["synthetic", "phi"]


class Server(Section):
    prefix = "ASKGRC_"
    unprefixed = ("database_url", "redis_url")

    database_url: SecretStr | None = None
    """A PostgreSQL URL. Unset, the database is SQLite in the home."""
    redis_url: SecretStr | None = None
    """A Redis URL for the queue and locks; `rediss://` for TLS. Unset, both are files in the home."""
    secret_key: SecretStr | None = None
    """Signs sessions, links and tokens. Unset, one is generated and kept in the home."""
    url: AnyHttpUrl | None = None
    """The address that people use. With `https`, askgrc expects a TLS proxy and its cookies are secure."""
    time_zone: ZoneInfo = ZoneInfo("UTC")
    """Decides which day is today, for "overdue" and "expired"."""
    debug: bool = False
    """Django's debug pages. Refused in production."""
    worker_threads: int = Field(200, ge=1)
    """Questions that one worker handles at once. They mostly wait for a provider."""
    queue_limit: int = Field(1000, ge=1)
    """Questions that may wait for a worker. Past that, new ones are refused."""
    database_connections: int = Field(8, ge=2)
    """The most connections that one process opens to PostgreSQL."""
    log_format: Literal["text", "json"] | None = None
    """Unset, `json` with Redis and `text` without."""
    log_level: Literal["INFO", "WARNING", "ERROR"] | None = None
    """`INFO` adds a line for each job. Unset, `INFO` with Redis and `WARNING` without."""
    metrics_token: SecretStr | None = None
    """The bearer token for `/metrics`. Unset, there are no metrics."""
    flower_password: SecretStr | None = None
    """The password of the user `flower`. Unset, Flower does not start."""
    pulse_file: Path | None = None
    """A file that a worker or beat touches every few seconds while it works, for a health check."""

    @field_validator("redis_url")
    @classmethod
    def _tls_is_verified(cls, url: SecretStr | None) -> SecretStr | None:
        if url:
            split_tls(url.get_secret_value())
        return url


class Assistant(Section):
    prefix = "AI_ASSISTANT_"

    enabled: bool = False
    """Turns questions on. With any provider but `builtin`, this is the consent to send them to it."""
    provider: Provider = "mistral"
    """Who plans and summarises: a model's provider, or `builtin` for none."""
    always_plan: bool = False
    """Sends the model every question, even one that the built-in planner reads with certainty."""
    api_key: SecretStr = SecretStr("")
    """The provider's key. Ollama and many gateways need none."""
    base_url: str = ""
    """The provider's address. Empty means its usual one."""
    model: str = "mistral-small-latest"
    """The chat model."""
    max_tokens: int = Field(1024, ge=1)
    """The longest reply, hidden reasoning included."""
    semantic_enabled: bool = False
    """Finds records by meaning."""
    embed_provider: Literal["mistral", "openai", "ollama", "local"] | None = None
    """Who computes embeddings. Unset, it is the provider, and `local` for `builtin`."""
    embed_model: str = ""
    """The embedding model. Empty means the provider's usual one, such as `mistral-embed`."""
    embed_base_url: str = ""
    """The embedding provider's address, where it is not the chat provider's."""
    embed_api_key: SecretStr = SecretStr("")
    """The key for an embedding provider or address that is not the chat provider's."""
    connect_timeout: float = Field(2, gt=0)
    """Seconds to reach the provider."""
    timeout: float = Field(30, gt=0)
    """Seconds for one provider call, retries included."""
    max_tool_rounds: int = Field(3, ge=1)
    """The most steps in a plan."""
    max_records_per_tool: int = Field(5, ge=1)
    """The most cards from one step. The total is always the true one."""
    ollama_url: str = "http://ollama:11434"
    """Ollama's address."""
    num_ctx: int = Field(8192, ge=1)
    """Ollama's context window."""
    routing_think: bool = False
    """Lets an Ollama model think before it plans."""
    answer_ttl: int = Field(3600, ge=1)
    """Seconds for which a question and its answer are kept."""
    rate_limit: int = Field(30, ge=0)
    """Questions that one person may ask in a minute; 0 for no limit."""

    @field_validator("provider", mode="before")
    @classmethod
    def _claude_is_anthropic(cls, name: Any) -> Any:
        return "anthropic" if name == "claude" else name


class Ai(Section):
    prefix = "ASKGRC_AI_"

    mode: Mode | None = None
    """Unset, `byo`; or `managed_endpoint` once the assistant is enabled with a model's provider."""
    data_scope: DataScope | None = None
    """Unset, `code_only`; or `records` once the assistant is enabled with a model's provider."""
    environment: str | None = Field(None, pattern=r"^\w[\w.-]*$")
    """This instance's name: `dev`, `staging`, `prod` or your own. `serve` needs one."""
    data_class: DataClass | None = None
    """Whether the register holds real data. Derived for `dev`, `staging` and `prod`."""
    production: bool | None = None
    """Sets the ceiling on `data_scope`. Derived for `dev`, `staging` and `prod`."""
    baa_attested: bool = False
    """States that a business associate agreement is signed, as `managed_claude_baa` requires."""
    allowed_endpoints: CommaList | None = None
    """The `host` or `host:port` addresses that may be called. Unset, the provider's alone; empty, none."""


class Assist(Section):
    """For `askgrc assist`, on a developer's workstation."""

    prefix = "ASKGRC_ASSIST_"

    server: str = "http://127.0.0.1:8000"
    """The askgrc server whose policy applies."""
    token: SecretStr = SecretStr("")
    """A token from `askgrc token`. It is sent over HTTPS or to loopback, and nowhere else."""
    context_limit: int = Field(8000, ge=0)
    """The most characters of a file to send. A longer one is cut on a line boundary, with a marker."""
    cache: Path = Path("~/.cache/askgrc")
    """The folder that keeps each server's last policy."""
    timeout: float = Field(120, gt=0)
    """Seconds to wait for a reply."""
    provider: Literal["mistral", "openai", "anthropic", "ollama"] | None = None
    """The developer's own provider, called in the `byo` mode alone."""
    model: str = ""
    """Its model."""
    api_key: SecretStr = SecretStr("")
    """Its key."""
    base_url: str = ""
    """Its address. Empty means its usual one, and this machine for Ollama."""
    max_tokens: int = Field(4096, ge=1)
    """Its longest reply, hidden reasoning included."""
    num_ctx: int = Field(8192, ge=1)
    """Its context window, if it is Ollama."""


class Configuration(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    home: Path
    server: Server = Server()
    assistant: Assistant = Assistant()
    ai: Ai = Ai()
    sign_in: SignIn = SignIn()
    sending: Sending = Sending()
    assist: Assist = Assist()
    mistake: str | None = None
    """What is wrong in a running server's files. These are then its last good settings, with AI off."""


SECTIONS: dict[str, type[Section]] = {
    name: type(field.default)
    for name, field in Configuration.model_fields.items()
    if isinstance(field.default, Section)
}

# Keys of [ai] that are other names for keys of [assistant].
AI_ALIASES = {"provider": "provider", "model": "model", "endpoint": "base_url"}
