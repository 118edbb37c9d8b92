"""Breaks each part of a production stack in turn, with questions in flight. It needs PostgreSQL and Redis."""

import argparse
import sys
import time
import traceback

from ops.drills import digests, faults
from ops.drills.scene import QUEUE_LIMIT, TIMEOUT, Scene
from ops.rig.people import PLAN, sign_in
from ops.rig.stack import DAEMONS, Stack
from tests.support.provider import FakeProvider
from tests.support.receivers import MailServer

DRILLS = digests.DRILLS | faults.DRILLS


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m ops.drills", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="DRILL", help=", ".join(DRILLS))
    names = parser.parse_args().names or list(DRILLS)
    if unknown := set(names) - set(DRILLS):
        parser.error(f"no such drill: {', '.join(unknown)}")
    limits = {
        "AI_ASSISTANT_TIMEOUT": TIMEOUT,
        "AI_ASSISTANT_RATE_LIMIT": 0,
        "ASKGRC_QUEUE_LIMIT": QUEUE_LIMIT,
    }
    settings = {name: str(value) for name, value in limits.items()}
    failures, rated = 0, set[str]()
    with (
        FakeProvider() as provider,
        MailServer() as mail,
        Stack(**provider.settings(), **settings, ASKGRC_MAIL_URL=mail.url) as stack,
    ):
        provider.plan = PLAN
        stack.up(*DAEMONS)
        people = sign_in(stack, 4)
        assert people[0].ask().follow().outcome == "answered", "askgrc does not answer before any fault"
        for name in names:
            scene, began = Scene(stack, provider, mail, people, rated), time.monotonic()
            try:
                DRILLS[name](scene)
                verdict = f"ok    {name}: {scene.check_promises()}"
            except AssertionError:
                failures += 1
                provider.released.set()
                logs = [f"{log.name}:\n{log.read_text()[-800:]}" for log in stack.folder.glob("*.log")]
                print(*logs, traceback.format_exc(), sep="\n", file=sys.stderr)
                verdict = f"FAIL  {name}"
            print(f"{verdict} ({time.monotonic() - began:.0f} s)", flush=True)
    print(f"{len(provider.requests)} requests audited, {len(rated)} ratings kept, {failures} failures")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
