"""What lets someone act as a person without signing in again, and ending it."""

from allauth.core import ratelimit
from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount
from django.db import transaction
from django.db.models import Exists, Max, OuterRef, QuerySet
from django.utils import timezone
from oauth2_provider.models import AccessToken, Application, Grant, RefreshToken

from assistant.accounts import links, sessions
from assistant.accounts.models import Change, Event
from assistant.register.models import Person


def tokens(person: Person) -> QuerySet:
    return person.tokens.filter(expires__gt=timezone.now())


@transaction.atomic
def end_token(person: Person, token_id: str) -> bool:
    token = next((each for each in tokens(person) if str(each.pk) == token_id), None)
    if token:
        Event.record(person, Change.TOKEN_ENDED, token.name or token_id)
        token.delete()
    return token is not None


def clients(person: Person) -> QuerySet[Application]:
    """A refresh token is worthless without its access token, which is kept for as long as it is."""
    allowed = Application.objects.filter(accesstoken__user=person)
    return allowed.annotate(renewed=Max("accesstoken__created")).order_by("-renewed")


@transaction.atomic
def end_client(person: Person, client_id: str) -> None:
    if client := next((each for each in clients(person) if each.client_id == client_id), None):
        Event.record(person, Change.CLIENT_ENDED, client.name)
        _end_grants(user=person, application=client)


@transaction.atomic
def end_tokens_and_clients(person: Person) -> None:
    for token in tokens(person):
        end_token(person, str(token.pk))
    for client in clients(person):
        Event.record(person, Change.CLIENT_ENDED, client.name)
    _end_grants(user=person)


@transaction.atomic
def end_everything(person: Person, but_session: str | None = None) -> None:
    sessions.end_all(person, but_session)
    links.end(person)
    links.end_those_made_by(person)
    person.tokens.all().delete()
    _end_grants(user=person)


def second_factors(person: Person | OuterRef) -> QuerySet[Authenticator]:
    return Authenticator.objects.filter(user=person).exclude(type=Authenticator.Type.RECOVERY_CODES)


@transaction.atomic
def reset_second_factor(person: Person) -> None:
    """Whoever has the lost device may have a session on it too."""
    for factor in Authenticator.objects.filter(user=person):
        Event.record(person, Change.FACTOR_REMOVED, factor.type)
        factor.delete()
    # Wrong codes would otherwise keep a new factor from being added.
    ratelimit.clear(None, action="login_failed", key=f"mfa-auth-user-{person.pk}")
    sessions.end_all(person)


def identity(person: Person) -> SocialAccount | None:
    return SocialAccount.objects.filter(user=person).first()


@transaction.atomic
def disconnect(person: Person, but_session: str | None = None) -> None:
    """The identity may have been someone else's, who could have chosen a password and allowed clients."""
    for account in SocialAccount.objects.filter(user=person):
        Event.record(person, Change.DISCONNECTED, account.extra_data["username"])
        account.delete()
        person.set_unusable_password()
        person.save(update_fields=["password"])
        end_everything(person, but_session)


def with_ways_in(people: QuerySet[Person]) -> QuerySet[Person]:
    return people.annotate(
        has_second_factor=Exists(second_factors(OuterRef("pk"))),
        has_identity=Exists(SocialAccount.objects.filter(user=OuterRef("pk"))),
    )


def _end_grants(**which: object) -> None:
    for model in (Grant, RefreshToken, AccessToken):
        model.objects.filter(**which).delete()
