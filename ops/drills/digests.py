"""Each drill breaks one thing while digests are due. None may be lost or leaked."""

from collections.abc import Callable

from ops.drills.scene import Scene
from ops.rig.subscribers import Subscribers
from tests.support.processes import wait_for

_PATIENCE = 240
_THROUGH_TWO_CHANGES = """
from datetime import UTC, datetime, timedelta
import time_machine
from django.utils import timezone
from assistant.digests.models import Digest, Schedule
from worker.tasks.digests import send_digests
for friday in (datetime(2098, 3, 28, 12, tzinfo=UTC), datetime(2098, 10, 24, 12, tzinfo=UTC)):
    Schedule.objects.update(next_at=Schedule.objects.get().next_after(friday))
    for quarter in range(3 * 96):
        with time_machine.travel(friday + timedelta(minutes=15 * quarter)):
            send_digests.run()
    for digest in Digest.objects.filter(due_at__gt=friday).order_by("due_at"):
        print(f"{timezone.localtime(digest.due_at):%a-%H:%M%z}")
"""
_LOSE_RIGHTS = """
from assistant.register.models import Person, Record
Person.objects.filter(username="down0").update(is_active=False)
Person.objects.filter(username="down1").update(role="viewer")
Person.objects.get(username="down2").scopes.set(Record.objects.filter(reference="SCOPE-3"))
"""
_OUTSIDE_THE_SCOPE = """
SELECT risk.reference FROM register_record risk JOIN register_record scope ON risk.scope_id = scope.id
WHERE risk.list = 'risks' AND scope.reference IN ('SCOPE-1', 'SCOPE-2')
"""


def _subscribers(scene: Scene, group: str, count: int = 5) -> Subscribers:
    scene.ask(2)
    return Subscribers(scene.stack, scene.mail, group, count)


def _copies_in_the_end(people: Subscribers) -> list[int]:
    wait_for(lambda: people.are_all_served, _PATIENCE)
    [(audited,)] = people.stack.rows("SELECT count(*) FROM policy_auditentry WHERE purpose = 'mail'")
    assert audited >= len(people.mail.mails), "a mail has no audit row"
    return sorted(people.copies.values())


def _hold_a_mail(people: Subscribers, is_kept: bool, meanwhile: Callable[[], None] = lambda: None) -> None:
    """Returns once the mail server has the whole of one, and has not yet answered."""
    mail, held = people.mail, people.mail.held
    mail.keeps_what_it_holds = is_kept
    mail.released.clear()
    people.fall_due()
    meanwhile()
    wait_for(lambda: mail.held > held, _PATIENCE)


def beat_restarted_with_digests_due(scene: Scene) -> None:
    """It is down when they fall due, and is killed again while they go out."""
    with _subscribers(scene, "beat") as people:
        scene.stack["beat"].stop()
        _hold_a_mail(people, is_kept=True, meanwhile=scene.stack["beat"].start)
        scene.stack["beat"].process.kill()
        scene.mail.released.set()
        assert _copies_in_the_end(people) == [1] * 5


def worker_killed_before_its_mail_is_accepted(scene: Scene) -> None:
    with _subscribers(scene, "before") as people:
        _hold_a_mail(people, is_kept=False)
        scene.stack["bulk-worker"].process.kill()
        scene.mail.released.set()
        assert _copies_in_the_end(people) == [1] * 5


def worker_killed_after_its_mail_is_accepted(scene: Scene) -> None:
    """The one case in which a mail comes twice."""
    with _subscribers(scene, "after") as people:
        _hold_a_mail(people, is_kept=True)
        scene.stack["bulk-worker"].process.kill()
        scene.stack["bulk-worker"].process.wait()
        scene.mail.released.set()
        assert _copies_in_the_end(people) == [1, 1, 1, 1, 2]
        [(twice, _)] = people.copies.most_common(1)
        assert len({mail["Message-ID"] for mail in scene.mail.to(twice)}) == 1


def mail_server_down_while_rights_are_lost(scene: Scene) -> None:
    """Before it is back, one recipient is deactivated, one changes role, and one is limited to a scope."""
    with _subscribers(scene, "down") as people:
        scene.mail.stop()
        try:
            people.fall_due()
            failing = "SELECT 1 FROM digests_digest WHERE cause = 'unreachable'"
            wait_for(lambda: len(scene.stack.rows(failing)) == 5, _PATIENCE)
            people.run(_LOSE_RIGHTS)
        finally:
            scene.mail.start()
        assert _copies_in_the_end(people) == [1] * 3
        limited, whole = (scene.mail.to(f"down{number}@example.org")[0].get_content() for number in (2, 3))
        hidden = [f"- {reference} " for (reference,) in scene.stack.rows(_OUTSIDE_THE_SCOPE)]
        assert any(each in whole for each in hidden) and not any(each in limited for each in hidden)


def summer_time_begins_and_ends(scene: Scene) -> None:
    """The worker's task runs under a clock that is moved, with a digest at the hour that changes."""
    with _subscribers(scene, "summer", 1) as people:
        scene.stack["bulk-worker"].stop()
        try:
            times = people.run(_THROUGH_TWO_CHANGES, ASKGRC_TIME_ZONE="Europe/Paris").split()
        finally:
            scene.stack["bulk-worker"].start()
        in_spring = ["Sat-02:30+0100", "Sun-03:30+0200", "Mon-02:30+0200"]
        assert times == [*in_spring, "Sat-02:30+0200", "Sun-02:30+0200", "Mon-02:30+0100"], times
        assert _copies_in_the_end(people) == [6]


DRILLS = {
    drill.__name__: drill
    for drill in (
        beat_restarted_with_digests_due,
        worker_killed_before_its_mail_is_accepted,
        worker_killed_after_its_mail_is_accepted,
        mail_server_down_while_rights_are_lost,
        summer_time_begins_and_ends,
    )
}
