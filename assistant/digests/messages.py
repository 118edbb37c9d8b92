"""A digest as it leaves askgrc. Whatever people typed stays text, in a mail and in a chat."""

from collections.abc import Iterator, Sequence
from email.utils import formataddr
from functools import cached_property
from itertools import chain
from typing import Any

from django.core.mail import EmailMessage
from django.urls import reverse
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from assistant.digests.answers import figure_of, headline
from assistant.digests.models import Digest, Kind, Service
from assistant.digests.news import MOST_NAMED, News, looked_up
from assistant.engine.sentence import size_of
from assistant.policy.addresses import public_origin
from assistant.policy.sending import sender_address
from assistant.query.results import Card, Group
from assistant.register.formats import format_number
from assistant.register.models import PastRecord

_LONGEST_LINE = 300


class Message:
    """Of `news` as it would be with no `phi` record. The `whole` news is only counted."""

    def __init__(self, digest: Digest, news: News, whole: News) -> None:
        self.digest, self.recipient, self.schedule = digest, digest.recipient, digest.recipient.schedule
        self.name, self.origin = self.schedule.question.name, public_origin(self.schedule.origin)
        self.news, self.results = news, news.answer.results if news.answer else []
        self.more = len({*chain(*whole.ids)} - {*chain(*news.ids)})
        self.is_partial = news.fingerprint != whole.fingerprint

    @property
    def references(self) -> list[str]:
        """Of the records that the mail names, for the audit."""
        listed = [card.reference for result in self.results for card in result.records]
        return list(dict.fromkeys([*listed, *(record.reference for record in (*self._new, *self._gone))]))

    def mail(self) -> EmailMessage:
        stop = self.origin + reverse("stop-digest", args=[self.recipient.stop_token])
        sender = sender_address(self.origin)
        subject = (
            _("{heading}: {items}").format(heading=self.name, items=self._totals)
            if self.results
            else self.name
        )
        if self.results and self.is_partial:  # Read alone, its "0" or "No" would pass for the answer.
            subject = _("{subject} (more in askgrc)").format(subject=subject)
        blocks = [*self._content(), self._footer(stop)]
        return EmailMessage(
            # A mail program would decode what follows "=?".
            _one_line(f"[askgrc] {subject}").replace("=?", "= ?"),
            "\n\n".join("\n".join(map(_one_line, lines)) for lines in blocks if lines) + "\n",
            formataddr(("askgrc", sender)),
            [self.recipient.person.email],
            headers={
                # The same in a second copy, which most mailboxes then drop.
                "Message-ID": f"<{self.digest.pk}@{sender.rpartition('@')[2]}>",
                "Auto-Submitted": "auto-generated",
                "List-Unsubscribe": f"<{stop}>",
                "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
            },
        )

    def webhook(self) -> dict[str, Any]:
        url = self.origin + self.schedule.question.get_absolute_url()
        text = " ".join([*([f"{self._totals}."] if self.results else []), *self._caveats()])
        if self.schedule.service == Service.SLACK:
            return _for_slack(self.name, text, url)
        if self.schedule.service == Service.TEAMS:
            return _for_teams(self.name, text, url)
        return {
            "id": str(self.digest.pk),
            "name": self.name,
            "text": text,
            "url": url,
            "is_answered": bool(self.results),
            "totals": [{"list": result.kind, "total": result.total} for result in self.results],
            "new": len(self.news.new),
            "gone": len(self.news.gone),
            "more": self.more,
        }

    @property
    def _totals(self) -> str:
        new, gone = len(self.news.new), len(self.news.gone)
        parts = [headline(self.results)]
        parts += [ngettext("{count} new", "{count} new", new).format(count=format_number(new))] if new else []
        parts += (
            [ngettext("{count} gone", "{count} gone", gone).format(count=format_number(gone))] if gone else []
        )
        return ", ".join(parts)

    @cached_property
    def _new(self) -> list[PastRecord]:
        return looked_up(self.recipient.person.without_phi(), self.news.new[:MOST_NAMED])

    @cached_property
    def _gone(self) -> list[PastRecord]:
        return looked_up(self.recipient.person.without_phi(), self.news.gone[:MOST_NAMED])

    def _caveats(self) -> list[str]:
        if self.more:
            return [_("{count} more in askgrc, not counted here.").format(count=format_number(self.more))]
        if self.is_partial:
            return [_("The whole answer is in askgrc.")]
        return [] if self.results else [_("This question can no longer be answered. askgrc says why.")]

    def _content(self) -> Iterator[list[str]]:
        yield [self.name]
        answer = self.news.answer
        yield [*([answer.summary, *answer.notices] if answer else []), *self._caveats()]
        yield _listed(_("New since the last digest"), list(map(_record, self._new)), len(self.news.new))
        yield _listed(_("Gone since the last digest"), list(map(_record, self._gone)), len(self.news.gone))
        for result in self.results:
            if result.groups and "by" in result.arguments:
                yield _listed(_("As it stands"), list(map(_group, result.groups)), len(result.groups))
            elif not figure_of(result) or "order" in result.arguments:
                yield _listed(_("As it stands"), list(map(_card, result.records)), result.total)

    def _footer(self, stop: str) -> list[str]:
        reason = _("You scheduled this digest.")
        if self.schedule.kind == Kind.REMINDERS:
            reason = _("{name} set up this reminder for the owners of these records.")
            reason = reason.format(name=self.schedule.person.name)
        return [
            _("Open it in askgrc: {url}").format(url=self.origin + self.digest.get_absolute_url()),
            "",
            reason,
            _("To stop it: {url}").format(url=stop),
        ]


def _listed(heading: str, items: Sequence[str], total: int) -> list[str]:
    rest = (
        [_("And {count} more.").format(count=format_number(total - len(items)))] if total > len(items) else []
    )
    lines = (f"- {Truncator(item).chars(_LONGEST_LINE)}" for item in items)
    return [heading, *lines, *rest] if items else []


def _record(record: PastRecord) -> str:
    return _named(record.reference, record.shown_title)


def _card(card: Card) -> str:
    facts = "; ".join(
        _("{heading}: {items}").format(heading=fact.label, items=fact.text) if fact.label else fact.text
        for fact in card.facts
        if fact.text
    )
    return _named(card.reference, Truncator(card.title).chars(_LONGEST_LINE // 2)) + (
        f" ({facts})" if facts else ""
    )


def _group(group: Group) -> str:
    return _("{heading}: {items}").format(heading=group.label, items=size_of(group))


def _named(reference: str, title: str) -> str:
    return reference if title == reference else f"{reference} {title}"


def _one_line(text: str) -> str:
    """So that no cell can pass for a line of askgrc's own, or for a header."""
    return " ".join(text.splitlines())


def _for_slack(name: str, text: str, url: str) -> dict[str, Any]:
    """In `plain_text`, nothing is a mention, a link or a style. The notification takes its own escapes."""
    escaped = name.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    plain = ({"type": "plain_text", "text": each, "emoji": False} for each in (name, text))
    link = {"type": "mrkdwn", "text": f"<{url}|{_('Open in askgrc')}>"}
    return {
        "text": escaped,
        "mrkdwn": False,
        "blocks": [{"type": "section", "text": each} for each in (*plain, link)],
    }


def _for_teams(name: str, text: str, url: str) -> dict[str, Any]:
    """An Adaptive Card. Unlike a TextBlock, a TextRun is not read as Markdown."""
    runs = ({"type": "TextRun", "text": name, "weight": "Bolder"}, {"type": "TextRun", "text": text})
    card = {
        "type": "AdaptiveCard",
        "version": "1.2",
        "body": [{"type": "RichTextBlock", "inlines": [run]} for run in runs],
        "actions": [{"type": "Action.OpenUrl", "title": _("Open in askgrc"), "url": url}],
    }
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "content": card}
    return {"type": "message", "attachments": [attachment]}
