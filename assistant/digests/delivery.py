"""From a schedule that is due to digests that are sent.

What is owed is a row, written in the transaction that moves the schedule on. So no restart loses or repeats
it. The row is closed once the other side has accepted it.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from itertools import chain
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import override

from assistant.broker import BULK, send
from assistant.digests.answers import headline
from assistant.digests.messages import Message
from assistant.digests.models import Digest, Kind, Recipient, Schedule, has_access
from assistant.digests.news import News, is_missed, news_for
from assistant.errors import Unavailable
from assistant.policy.sending import Cause, Undelivered, mail_server, post_webhook, send_mail
from assistant.register.models import Person

log = logging.getLogger(__name__)

SEND_DIGESTS = "send_digests"
PAUSES = tuple(timedelta(minutes=minutes) for minutes in (0.5, 2, 10, 30, 60, 180, 360, 720))
"""Before each new try. After the last, the digest has failed, and the next one carries its news."""


def step(check_lock: Callable[[], None] = lambda: None) -> bool:
    """For the one worker that holds the lock. False if there was nothing to do."""
    now = timezone.now()
    owed = Digest.objects.filter(state=Digest.State.OWED, try_at__lte=now).order_by("try_at")
    related = ("recipient__person", "recipient__schedule__question", "recipient__schedule__person")
    if digest := owed.select_related(*related).first():
        _try(digest, check_lock)
    elif schedule := Schedule.objects.filter(next_at__lte=now).order_by("next_at").first():
        _owe(schedule)
    else:
        return False
    return True


def send_now(schedule: Schedule) -> None:
    """A digest that is already owed is brought forward, and not doubled."""
    now = timezone.now()
    for recipient in _recipients(schedule, _people(schedule)):
        owed = Digest.objects.filter(recipient=recipient, state=Digest.State.OWED)
        if not owed.update(try_at=now, is_asked_for=True):
            Digest.objects.create(recipient=recipient, due_at=now, try_at=now, is_asked_for=True)
    with suppress(Unavailable):  # Beat's next call will find them.
        send(SEND_DIGESTS, queue=BULK)


def _owe(schedule: Schedule) -> None:
    """Once, however many of its times have passed while askgrc was down."""
    now, people = timezone.now(), _people(schedule)
    with transaction.atomic():
        unchanged = Schedule.objects.filter(pk=schedule.pk, next_at=schedule.next_at)
        if unchanged.update(next_at=schedule.next_after(now)):
            recipients = _recipients(schedule, people)
            Digest.objects.bulk_create(Digest(recipient=each, due_at=now, try_at=now) for each in recipients)


def _try(digest: Digest, check_lock: Callable[[], None]) -> None:
    # The next try is set first, so that a digest that kills its worker holds no other back.
    pause = PAUSES[min(digest.attempts, len(PAUSES) - 1)]
    _update(digest, attempts=digest.attempts + 1, try_at=timezone.now() + pause)
    try:
        with override(digest.recipient.language):
            _deliver(digest, check_lock)
    except Undelivered as error:
        _fail(digest, error.cause)
    except Exception:
        log.exception("Digest %s failed", digest.pk)
        _fail(digest, Cause.CRASHED)


def _people(schedule: Schedule) -> list[Person]:
    """For reminders, all who could own a record. Their maker is told if they can no longer be computed."""
    if schedule.kind != Kind.REMINDERS:
        return [schedule.person]
    return list(Person.objects.filter(is_active=True))


def _recipients(schedule: Schedule, people: list[Person]) -> QuerySet[Recipient]:
    newcomers = (Recipient(schedule=schedule, person=person) for person in people)
    Recipient.objects.bulk_create(newcomers, ignore_conflicts=True)
    return Recipient.objects.filter(schedule=schedule, person__in=people, is_stopped=False).only("pk")


def _deliver(digest: Digest, check_lock: Callable[[], None]) -> None:
    """Each try is computed afresh, with the rights of that moment."""
    recipient = digest.recipient
    person, schedule = recipient.person, recipient.schedule
    if recipient.is_stopped or not has_access(person) or not schedule.is_in_force:
        digest.delete()
        return
    only_their_own = schedule.kind == Kind.REMINDERS
    news = news_for(person, schedule.question, only_their_own, recipient.seen)
    memory: dict[str, Any] = {"fingerprint": news.fingerprint, "seen": news.ids or recipient.seen}
    memory["is_missed"] = only_their_own and is_missed(person, schedule.person, schedule.question, news)
    if not _is_worth_sending(digest, news):
        with transaction.atomic():
            Recipient.objects.filter(pk=recipient.pk).update(**memory)
            digest.delete()
        return
    results = news.answer.results if news.answer else []
    _update(digest, headline=headline(results), new=news.new, gone=news.gone)
    state = Digest.State.SHOWN
    if schedule.kind == Kind.WEBHOOK or (person.email and mail_server()):
        outward = news_for(person.without_phi(), schedule.question, only_their_own, recipient.told)
        still_there = set(chain(*news.ids))  # What now rests on a `phi` record has not gone.
        outward.gone = [each for each in outward.gone if each not in still_there]
        check_lock()
        _send(Message(digest, outward, news))
        state, memory["told"] = Digest.State.SENT, outward.ids or recipient.told
    with transaction.atomic():
        Recipient.objects.filter(pk=recipient.pk).update(**memory)
        _update(digest, state=state, cause="")


def _is_worth_sending(digest: Digest, news: News) -> bool:
    recipient, schedule = digest.recipient, digest.recipient.schedule
    is_news = digest.is_asked_for or news.fingerprint != recipient.fingerprint
    if not news.answer:
        return is_news and recipient.person_id == schedule.person_id
    if schedule.kind == Kind.REMINDERS and not any(news.ids):
        return False
    return is_news or not schedule.only_on_change


def _send(message: Message) -> None:
    schedule, username = message.schedule, message.recipient.person.username
    if schedule.kind == Kind.WEBHOOK:
        post_webhook(schedule.address, message.webhook(), username=username, key=str(message.digest.pk))
    else:
        send_mail(message.mail(), username=username, references=message.references)


def _fail(digest: Digest, cause: Cause) -> None:
    log.warning("Digest %s was not sent: %s", digest.pk, cause.value)
    tries_again = cause.may_pass and digest.attempts <= len(PAUSES)
    _update(digest, cause=cause, state=Digest.State.OWED if tries_again else Digest.State.FAILED)


def _update(digest: Digest, **fields: Any) -> None:
    """Only while it is owed: a worker that was frozen must not reopen what another has sent."""
    vars(digest).update(fields)
    Digest.objects.filter(pk=digest.pk, state=Digest.State.OWED).update(**fields)
