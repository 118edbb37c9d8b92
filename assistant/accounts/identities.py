"""Which person an identity at the provider is, and the rights that its groups give.

An identity is an issuer and a subject. No name and no e-mail address ever leads to an existing account.
"""

import logging
from dataclasses import asdict, dataclass
from typing import Any

from allauth.socialaccount.models import SocialAccount, SocialLogin
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest
from django.utils.translation import gettext as _

from assistant.accounts import access, links
from assistant.accounts.models import PROVIDER, Change, Contact, Event
from assistant.register.editing import changing_register
from assistant.register.mail_addresses import is_a_mail_address
from assistant.register.models import Person, Record
from assistant.register.roles import Role
from config import env

log = logging.getLogger(__name__)

Claims = dict[str, Any]
_RIGHTS = "rights"


class Refused(Exception):
    """Its message is for the person who is signing in."""


@dataclass(frozen=True)
class Rights:
    """None is what the groups do not decide. No scopes means every scope."""

    role: str | None
    scopes: list[str] | None


def deactivated() -> str:
    return _("This account is deactivated. Ask an administrator.")


def recognise(request: HttpRequest, login: SocialLogin, claims: Claims) -> None:
    """Gives the login its person, or refuses. `state["data"]` names someone who asked to be connected."""
    known = login.user if login.is_existing else None
    asked = login.state.get("data") or {}
    if known and asked and known.pk != asked["person"]:
        raise Refused(_("That identity at the provider belongs to another account here."))
    if known and not known.is_active:
        raise Refused(deactivated())
    if known:
        _give_or_shut_out(known, claims)
    elif asked:
        login.state[_RIGHTS] = asdict(_rights(claims))
        login.user = _asker(request, asked)
    else:
        login.user = _create(login.account, claims, _rights(claims))


def connect(request: HttpRequest, login: SocialLogin) -> None:
    """Ends what `recognise` began for an existing account, once it has shown its second factor."""
    if _RIGHTS not in login.state:
        return
    with changing_register():
        person = Person.objects.get(pk=login.user.pk)
        if SocialAccount.objects.filter(provider=login.account.provider, uid=login.account.uid).exists():
            raise Refused(_("That identity at the provider belongs to another account here."))
        _write(person, Rights(**login.state[_RIGHTS]))
        person.changed_by = person.username
        access.disconnect(person, but_session=request.session.session_key)
        _tie(login.account, person)


def username_in(claims: Claims) -> str:
    name = _text(claims.get("preferred_username")) or verified_email(claims) or _text(claims["sub"])
    return "".join(
        each if each.isalnum() or each in "@.+-_" else "-" for each in Person.normalize_username(name)
    )[:150]


def _asker(request: HttpRequest, asked: dict[str, Any]) -> Person:
    if "token" in asked and (link := links.use(asked["person"], asked["token"])):
        return link.person
    if "token" not in asked and request.user.pk == asked["person"]:
        return Person.objects.get(pk=asked["person"])
    raise Refused(_("That link has been used, or has expired. Ask an administrator for another."))


def _create(account: SocialAccount, claims: Claims, rights: Rights) -> Person:
    if not rights.role:
        raise Refused(
            _("No account here is connected to that identity. Ask an administrator for a sign-in link.")
        )
    username = username_in(claims)
    person = Person(username=username, name=_text(claims.get("name"))[:200] or username)
    with changing_register():
        if Person.objects.namesakes(username):
            message = _(
                "An account named {name} exists, and is not connected to that identity. If it is yours, "
                "sign in another way and connect it, or ask an administrator for a sign-in link."
            )
            raise Refused(message.format(name=username))
        _write(person, rights)
        _tie(account, person)
    return person


def _tie(account: SocialAccount, person: Person) -> None:
    account.user = person
    account.save()
    Event.record(person, Change.CONNECTED, account.extra_data["username"])
    if not person.email:
        person.email = account.extra_data["email"]
        person.save()


def _give_or_shut_out(person: Person, claims: Claims) -> None:
    """Whatever keeps their groups from being applied, the rights that they had are no longer vouched for."""
    try:
        _give(person, _rights(claims))
    except Refused:
        _shut_out(person)
        raise


@transaction.atomic
def _shut_out(person: Person) -> None:
    person.changed_by = PROVIDER
    access.end_everything(person)
    Contact.note_shut_out(person, True)
    Event.record(person, Change.ACCESS_ENDED)


def _give(person: Person, rights: Rights) -> None:
    """Most sign-ins change nothing, and need not wait for an import to end."""
    scopes = sorted(str(pk) for pk in person.scopes.values_list("pk", flat=True))
    if rights.role not in (None, person.role) or rights.scopes not in (None, scopes):
        with changing_register():
            person.refresh_from_db()
            _write(person, rights)


def _write(person: Person, rights: Rights) -> None:
    was_an_administrator = person.is_staff
    person.role, person.changed_by = rights.role or person.role, PROVIDER
    try:
        if was_an_administrator:
            person.clean()
    except ValidationError as error:
        reason = _("Your groups give you another role than yours.")
        raise Refused(" ".join([reason, *error.messages])) from None
    person.save()
    if rights.scopes is not None:
        person.scopes.set(rights.scopes)


def _rights(claims: Claims) -> Rights:
    mapped, groups = env.current().sign_in, _groups(claims)
    role = next((role for group, role in mapped.oidc_roles if group in groups), None)
    references = {reference for group, reference in mapped.oidc_scopes if group in groups}
    if (mapped.oidc_roles and not role) or (mapped.oidc_scopes and not references):
        log.warning("Single sign-on refused someone: none of their %s groups is mapped", len(groups))
        raise Refused(_("None of your groups gives access to askgrc. Ask an administrator."))
    if role and role not in Role.values:
        raise _mistake("ASKGRC_OIDC_ROLES")
    if not references or "*" in references:
        return Rights(role, [] if references else None)
    scopes = Record.objects.filter(list="scopes", reference__in=references).values_list("pk", flat=True)
    if len(scopes) < len(references):
        raise _mistake("ASKGRC_OIDC_SCOPES")
    return Rights(role, sorted(map(str, scopes)))


def _mistake(setting: str) -> Refused:
    message = _("{setting} names a role or a scope that does not exist. Tell an administrator.")
    return Refused(message.format(setting=setting))


def _groups(claims: Claims) -> set[str]:
    name = env.current().sign_in.oidc_groups_claim
    if name == "email":
        return {verified_email(claims)} - {""}
    value: Any = claims
    for part in [name] if name in claims else name.split("."):
        value = value.get(part) if isinstance(value, dict) else None
    return {each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)}


def verified_email(claims: Claims) -> str:
    address = _text(claims.get("email")).lower()
    return address if claims.get("email_verified") in (True, "true") and is_a_mail_address(address) else ""


def _text(claim: Any) -> str:
    return "".join(filter(str.isprintable, claim)).strip() if isinstance(claim, str) else ""
