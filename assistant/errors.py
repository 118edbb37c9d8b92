"""Why no answer can be given. Each class is one palette state and one API code."""

from typing import ClassVar


class Unavailable(Exception):
    """`detail` tells an operator what to mend. It never holds a key, a question or a provider's words."""

    code: ClassVar[str]

    def __init__(self, detail: str = "") -> None:
        super().__init__(detail)
        self.detail = detail


class AssistantDisabled(Unavailable):
    """The settings or the policy forbid the call."""

    code = "assistant_disabled"


class AssistantUnreachable(Unavailable):
    """The provider did not serve the call: no key, no network, no quota or no time left."""

    code = "assistant_unreachable"


class ModelMissing(Unavailable):
    """The provider does not know the configured model."""

    code = "model_missing"


class ModelError(Unavailable):
    """The provider refused the request, or its reply cannot be used."""

    code = "model_error"
