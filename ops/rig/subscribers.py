"""People who have each scheduled a daily digest of one shared question."""

from collections import Counter
from typing import Self

from ops.rig.stack import Stack
from tests.support.receivers import MailServer

_SUBSCRIBE = """
from datetime import time, timedelta
from django.utils import timezone
from assistant.digests.models import SavedQuestion, Schedule
from assistant.register.models import Person
question = SavedQuestion.objects.create(
    author=Person.objects.get(username="ciso"),
    name="Open risks",
    queries=[dict(list="risks", where=dict(type="is", state="open"))],
    shared_with=["auditor"],
)
for number in range({count}):
    name = f"{group}{{number}}"
    person = Person(username=name, name=name, role="auditor")
    person.email = f"{{name}}@example.org"
    person.save()
    Schedule.objects.create(
        question=question, person=person, kind="digest", frequency="daily", at=time(2, 30), language="en",
        origin="http://127.0.0.1", next_at=timezone.now() + timedelta(days=1),
    )
"""
_LEAVE = "from assistant.digests.models import SavedQuestion; SavedQuestion.objects.all().delete()"


class Subscribers:
    def __init__(self, stack: Stack, mail: MailServer, group: str, count: int) -> None:
        self.stack, self.mail, self.group, self.count = stack, mail, group, count

    def __enter__(self) -> Self:
        self.run(_SUBSCRIBE.format(group=self.group, count=self.count))
        return self

    def __exit__(self, *exception: object) -> None:
        self.mail.released.set()
        self.run(_LEAVE)

    def run(self, script: str, **variables: str) -> str:
        return self.stack.run("shell", "--no-imports", "-c", script, **variables)

    def fall_due(self) -> None:
        self.stack.rows("UPDATE digests_schedule SET next_at = now() RETURNING 1")

    @property
    def copies(self) -> Counter[str]:
        """How many mails each has had."""
        return Counter(mail["To"] for mail in self.mail.mails.copy() if mail["To"].startswith(self.group))

    @property
    def are_all_served(self) -> bool:
        due = "SELECT 1 FROM digests_schedule WHERE next_at <= now()"
        return not self.stack.rows(f"{due} UNION SELECT 1 FROM digests_digest WHERE state = 'owed'")
