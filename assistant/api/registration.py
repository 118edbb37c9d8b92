"""Dynamic client registration (RFC 7591), for programs on the user's own computer and those that are listed.

Anyone may register, so a client can send its codes only to loopback or to an address that the operator has
listed, and gets nothing until someone consents.
"""

import re
from typing import Annotated

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST
from oauth2_provider.models import Application
from pydantic import BaseModel, Field, ValidationError

from assistant.api.authentication import MCP
from config import env

MOST_UNUSED = 1000
_LOOPBACK = re.compile(r"http://(127\.0\.0\.1|localhost|\[::1\])(:[0-9]{1,5})?(/[\w./~%?=&-]*)?", re.ASCII)


class ClientMetadata(BaseModel):
    redirect_uris: list[Annotated[str, Field(max_length=500)]] = Field(max_length=10)
    client_name: str | None = Field(None, max_length=100, pattern=r"^[^\x00]*$")


def is_open_to_all(callback: str) -> bool:
    return bool(_LOOPBACK.fullmatch(callback)) or callback in env.current().sign_in.oauth_callbacks


@csrf_exempt
@login_not_required
@require_POST
def register(request: HttpRequest) -> HttpResponse:
    try:
        wanted = ClientMetadata.model_validate_json(request.body)
    except ValidationError as error:
        problem = error.errors()[0]
        return _refusal("invalid_client_metadata", " ".join([*map(str, problem["loc"]), problem["msg"]]))
    if not (addresses := list(filter(is_open_to_all, wanted.redirect_uris))):
        reason = (
            "A client can register itself only with a callback on loopback or in ASKGRC_OAUTH_CALLBACKS. "
            "An administrator adds the others at /admin/."
        )
        return _refusal("invalid_redirect_uri", reason)
    client = Application.objects.create(
        name=wanted.client_name or "MCP client",
        redirect_uris=" ".join(addresses),
        client_type=Application.CLIENT_PUBLIC,
        client_secret="",
        hash_client_secret=False,
        authorization_grant_type=Application.GRANT_AUTHORIZATION_CODE,
        registration_source=Application.RegistrationSource.DCR,
    )
    _forget_the_oldest_unused()
    registered = {
        "client_id": client.client_id,
        "client_name": client.name,
        "redirect_uris": addresses,
        "grant_types": ["authorization_code", "refresh_token"],
        "response_types": ["code"],
        "token_endpoint_auth_method": "none",
        "scope": MCP,
    }
    return JsonResponse(registered, status=201)


def _forget_the_oldest_unused() -> None:
    unused = Application.objects.filter(
        registration_source=Application.RegistrationSource.DCR, grant=None, refreshtoken=None
    )
    Application.objects.filter(
        pk__in=list(unused.order_by("-pk").values_list("pk", flat=True)[MOST_UNUSED:])
    ).delete()


def _refusal(code: str, description: str) -> HttpResponse:
    return JsonResponse({"error": code, "error_description": description}, status=400)
