import json

WAIT = """
import asyncio, json
from datetime import timedelta
from django.db.models import Q
from django.utils import timezone
from assistant.jobs.waiting import in_thread, wait_for

def job(seconds=60):
    deadline = timezone.now() + timedelta(seconds=seconds)
    return Job.claim(Job.objects.create(person=Person.objects.first(), request={}, deadline=deadline).pk)

async def main(slow, late, gone):
    first = asyncio.create_task(wait_for(await in_thread(Job.objects.get, Q(pk=slow.pk)), first_result=True))
    last = asyncio.create_task(wait_for(await in_thread(Job.objects.get, Q(pk=slow.pk))))
    seen = {"after a moment": (await wait_for(slow, seconds=0.05)).is_over}
    await in_thread(slow.publish, {"stage": "cards"}, False)
    seen["first"] = [(await first).result, last.done()]
    await in_thread(slow.publish, {"stage": "sentence"})
    seen["last"] = (await last).result
    seen["late"] = (await wait_for(late)).is_over
    await in_thread(Job.objects.filter(pk=gone.pk).delete)
    seen["gone"] = (await wait_for(gone)).is_over
    print(json.dumps(seen))

asyncio.run(main(job(), job(1), job()))
"""


def test_a_waiter_wakes_at_the_first_result_the_end_the_deadline_or_a_deletion(new_demo):
    assert json.loads(new_demo().run("shell", "-v", 0, input=WAIT).stdout) == {
        "after a moment": False,
        "first": [{"stage": "cards"}, False],
        "last": {"stage": "sentence"},
        "late": True,
        "gone": True,
    }
