"""The OpenAPI schema, and a page that shows it."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_GET
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.views import SpectacularJSONAPIView

from assistant.api.authentication import API, BearerAuthentication
from assistant.api.errors import Problem
from assistant.api.oauth import DOCUMENTATION_CLIENT, SCOPES
from assistant.web.middleware import CONTENT_POLICY

LATEST_ANSWER = "00000000-0000-4000-8000-000000000000"
"""In an example. The documentation's page sends the id of the last answer that it got in its place."""
_EXAMPLES: dict[str, dict[str, str | None]] = {
    "QuestionRequest": {"q": "What is overdue?", "previous": None},
    "SavingRequest": {"answer_id": LATEST_ANSWER, "name": "Overdue"},
    "RatingRequest": {"answer_id": LATEST_ANSWER},
    "ChatPromptRequest": {"prompt": "What does a CSRF token protect against?"},
}


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = BearerAuthentication
    name = ["token", "oauth2"]

    def get_security_requirement(self, auto_schema: Any) -> Any:
        return [{"token": []}, {"oauth2": [API]}]

    def get_security_definition(self, auto_schema: Any) -> Any:
        flow = {
            "authorizationUrl": reverse("oauth2_provider:authorize"),
            "tokenUrl": reverse("oauth2_provider:token"),
            "scopes": {API: str(SCOPES[API])},
        }
        return [
            {"type": "http", "scheme": "bearer", "description": "From `askgrc token USER`."},
            {"type": "oauth2", "flows": {"authorizationCode": flow}},
        ]


def add_refusals(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """Those that any operation can give, unless it is open to all."""
    content = {"application/json": {"schema": {"$ref": f"#/components/schemas/{Problem.__name__}"}}}
    refusals = {"401": "No valid credentials.", "403": "A permission, a scope or the CSRF token is missing."}
    for operation in (each for path in result["paths"].values() for each in path.values()):
        if {} not in operation["security"]:
            for status, description in refusals.items():
                operation["responses"].setdefault(status, {"description": description, "content": content})
    return result


def add_examples(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """Without them, the page would fill a request in with "string" and with an id that nothing has."""
    for name, examples in _EXAMPLES.items():
        for key, example in examples.items():
            result["components"]["schemas"][name]["properties"][key]["examples"] = [example]
    return result


schema = SpectacularJSONAPIView.as_view(authentication_classes=[])


@login_not_required
@require_GET
def documentation(request: HttpRequest) -> HttpResponse:
    context = {"client_id": DOCUMENTATION_CLIENT, "latest_answer": LATEST_ANSWER}
    response = render(request, "api/documentation.html", context)
    # Swagger UI's stylesheet holds its icons.
    response["Content-Security-Policy"] = CONTENT_POLICY.replace("img-src 'self'", "img-src 'self' data:")
    return response
