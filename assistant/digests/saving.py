"""From an answer to a saved question, and from a saved question to a schedule."""

from dataclasses import replace

from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from assistant.digests.models import Kind, Recipient, SavedQuestion, Schedule
from assistant.digests.pacing import paces_meant
from assistant.digests.reading import Unanswerable, columns_of, queries_for, records_of
from assistant.jobs.models import Job
from assistant.jobs.questions import answer_of, question_of
from assistant.query import tree
from assistant.query.errors import Denied, NotUnderstood
from assistant.query.selection import Selection
from assistant.query.serial import from_json, to_json
from assistant.register.models import Person
from assistant.register.words import active_language
from assistant.tools.catalog import COMPLIANCE_SUMMARY

_LONGEST_NAME = 200


class NotSaveable(Exception):
    """The message is for the asker."""


def draft(person: Person, job: Job) -> SavedQuestion:
    """One of their own answers as a question, not yet stored."""
    answer, asked = answer_of(job), question_of(job)
    if not (answer and answer.outcome == "answered" and answer.queries):
        raise NotSaveable(_("Only a question that was answered can be saved."))
    if any(result.tool == COMPLIANCE_SUMMARY and result.total != 1 for result in answer.results):
        raise NotSaveable(
            _("To save this, ask about one framework, or for the compliance rate by framework.")
        )
    try:
        given = (tree.rewritten(from_json(step.arguments), _unpinned) for step in answer.queries)
        selections = [Selection(person, query, is_dry=True) for query in given]
    except NotUnderstood as error:
        raise NotSaveable(error.message) from None
    except Denied:
        raise NotSaveable(_("Your role does not let you read these records.")) from None
    queries, asked_on = tuple(each.asked for each in selections), timezone.localdate(job.created)
    question = SavedQuestion(
        author=person,
        queries=to_json(queries),
        columns=columns_of(selections),
        records=records_of(selections),
        saved_on=asked_on,
        paces=paces_meant(queries, asked.text, answer.language, asked_on),
    )
    if not _tells_of_phi(question):
        question.name = capfirst(" ".join(asked.text.split()))[:_LONGEST_NAME]
    return question


def _unpinned(node: tree.Node) -> tree.Node | None:
    """A topic is searched for afresh each time."""
    return replace(node, found=None) if isinstance(node, tree.About) else None


def _tells_of_phi(question: SavedQuestion) -> bool:
    """Its words must then not become its name, which goes out in mail, by a mere click."""
    try:
        queries_for(question, question.author.without_phi())
    except Unanswerable:
        return True
    return False


def change_paces(question: SavedQuestion, paces: list[str]) -> None:
    """Its dates go on from what they are today."""
    if paces != question.paces:
        today = timezone.localdate()
        question.queries = to_json(question.queries_on(today))
        question.paces, question.saved_on = paces, today


def kinds_for(question: SavedQuestion, person: Person) -> list[Kind]:
    """The schedules that they may give it."""
    lists = question.lists
    has_owners = bool(lists) and all(list_ and list_.role("owner") for list_ in lists)
    return [kind for kind in Kind if kind.is_open_to(person) and (has_owners or kind is not Kind.REMINDERS)]


def schedule_of(question: SavedQuestion, person: Person, kind: str) -> Schedule:
    """Theirs, or a new one that is not yet stored."""
    own = {"question": question, "person": person, "kind": kind}
    return Schedule.objects.filter(**own).first() or Schedule(**own)


def put_in_force(schedule: Schedule, origin: str) -> None:
    """A time that has come stays owed. Whoever stopped their own digest and saves it wants it back."""
    now = timezone.now()
    if not schedule.pk or schedule.next_at > now:
        schedule.next_at = schedule.next_after(now)
    schedule.language, schedule.origin = active_language(), origin
    schedule.save()
    Recipient.objects.filter(schedule=schedule, person=schedule.person).update(is_stopped=False)
