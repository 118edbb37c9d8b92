import uuid
from datetime import timedelta
from typing import ClassVar

from django.db import models
from django.utils import timezone
from rest_framework_simplejwt.exceptions import TokenError
from rest_framework_simplejwt.tokens import AccessToken

from assistant.accounts.models import Change, Event
from assistant.register.models import Person

DEFAULT_DAYS = 30


class Token(models.Model):
    """What a JWT stands for. The JWT itself is not kept, and works only while this row exists."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    person = models.ForeignKey(Person, models.CASCADE, related_name="tokens")
    name = models.TextField(blank=True)
    created = models.DateTimeField(default=timezone.now)
    expires = models.DateTimeField()

    objects: ClassVar[models.Manager["Token"]] = models.Manager()

    class Meta:
        ordering = ["created"]

    def __str__(self) -> str:
        return str(self.id)

    @classmethod
    def issue(cls, person: Person, days: int = DEFAULT_DAYS, name: str = "") -> "Token":
        token = cls.objects.create(person=person, name=name, expires=timezone.now() + timedelta(days=days))
        Event.record(person, Change.TOKEN_MADE, name or str(token.id))
        return token

    @property
    def jwt(self) -> str:
        signed = AccessToken()
        signed["jti"], signed["sub"] = str(self.id), self.person.username
        signed.set_exp(from_time=self.expires, lifetime=timedelta())
        return str(signed)

    @classmethod
    def live(cls) -> models.QuerySet["Token"]:
        return cls.objects.filter(expires__gt=timezone.now())

    @classmethod
    def behind(cls, jwt: str) -> "Token | None":
        try:
            token_id = AccessToken(jwt)["jti"]  # type: ignore[arg-type]
        except TokenError:
            return None
        return cls.live().select_related("person").filter(pk=token_id).first()

    @classmethod
    def purge(cls) -> None:
        cls.objects.filter(expires__lte=timezone.now()).delete()
