"""Signing in, and a person's own account. Of allauth's views, only those named here are served."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.http import HttpRequest, HttpResponse
from django.urls import path, re_path
from django.utils.module_loading import import_string


def _later(name: str) -> Callable[..., HttpResponse]:
    """Commands and workers read the routes too, and have no use for these views and their libraries."""

    def view(request: HttpRequest, **arguments: Any) -> HttpResponse:
        return import_string(name)(request, **arguments)

    return view


def _open(name: str) -> Any:
    return login_not_required(_later(name))


_ENTRY, _ACCOUNT = "assistant.web.views.entry", "assistant.web.views.account"
_MFA = "allauth.mfa"

urlpatterns = [
    path("sign-in/", _open(f"{_ENTRY}.sign_in"), name="sign-in"),
    path("sign-in/", _open(f"{_ENTRY}.sign_in"), name="account_login"),  # allauth's name for it
    path("sign-in/<int:person_id>/<token>/", _open(f"{_ENTRY}.follow_link"), name="sign-in-link"),
    path("sign-in/oidc/", _open(f"{_ENTRY}.go_to_provider"), name="sign-in-provider"),
    re_path(
        r"^sign-in/(?P<provider_id>oidc)/callback/$",
        _open("assistant.accounts.oidc.finish"),
        name="openid_connect_callback",
    ),
    path("sign-in/passkey/", _open(f"{_MFA}.webauthn.views.login_webauthn"), name="mfa_login_webauthn"),
    path("sign-in/second-factor/", _open(f"{_MFA}.base.views.authenticate"), name="mfa_authenticate"),
    path("sign-out/", login_not_required(LogoutView.as_view()), name="sign-out"),
    path("language/", _open(f"{_ACCOUNT}.choose_language"), name="language"),
    path("account/", _later(f"{_ACCOUNT}.account"), name="account"),
    path("account/end/", _later(f"{_ACCOUNT}.end"), name="account-end"),
    path("account/connect/", _later(f"{_ENTRY}.connect_provider"), name="account-connect"),
    path("account/confirm/", _later(f"{_ENTRY}.sign_in_again"), name="sign-in-again"),
    path(
        "account/confirm/password/",
        _later("allauth.account.views.reauthenticate"),
        name="account_reauthenticate",
    ),
    path("account/confirm/code/", _later(f"{_MFA}.base.views.reauthenticate"), name="mfa_reauthenticate"),
    path(
        "account/confirm/passkey/",
        _later(f"{_MFA}.webauthn.views.reauthenticate_webauthn"),
        name="mfa_reauthenticate_webauthn",
    ),
    path("account/second-factor/", _later(f"{_ACCOUNT}.second_factor"), name="mfa_index"),
    path("account/second-factor/", _later(f"{_ACCOUNT}.second_factor"), name="mfa_list_webauthn"),
    path("account/app/", _later(f"{_MFA}.totp.views.activate_totp"), name="mfa_activate_totp"),
    path("account/app/remove/", _later(f"{_MFA}.totp.views.deactivate_totp"), name="mfa_deactivate_totp"),
    path("account/passkeys/new/", _later(f"{_MFA}.webauthn.views.add_webauthn"), name="mfa_add_webauthn"),
    path(
        "account/passkeys/<int:pk>/remove/",
        _later(f"{_MFA}.webauthn.views.remove_webauthn"),
        name="mfa_remove_webauthn",
    ),
    path(
        "account/codes/",
        _later(f"{_MFA}.recovery_codes.views.view_recovery_codes"),
        name="mfa_view_recovery_codes",
    ),
    path(
        "account/codes/new/",
        _later(f"{_MFA}.recovery_codes.views.generate_recovery_codes"),
        name="mfa_generate_recovery_codes",
    ),
]
