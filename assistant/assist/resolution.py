"""Finding the policy in force: the server's, then the cached one, then the local one, else none."""

from dataclasses import dataclass
from typing import Any

from assistant.assist.cache import Cache
from assistant.assist.errors import CannotAssist
from assistant.assist.gating import SIGN_IN, UNVERIFIED, Policy, Source, refusal
from assistant.assist.server import Server
from assistant.assist.workstation import Workstation


@dataclass(frozen=True)
class Resolved:
    policy: Policy
    source: Source
    notices: list[str]

    def as_json(self) -> dict[str, Any]:
        why_not = refusal(self.policy)
        return self.policy.model_dump() | {"source": self.source, "enabled": not why_not, "refusal": why_not}


def resolve(server: Server, workstation: Workstation) -> Resolved:
    cache = Cache(workstation.settings.cache, server.address, server.token)
    try:
        fresh = server.policy()
    except CannotAssist as error:
        if cached := cache.recall():
            return Resolved(cached, "cache", [f"{error} The policy that it last gave applies."])
        if local := workstation.local_policy:
            return Resolved(local, "local", [f"{error} The local configuration's policy applies."])
        return Resolved(Policy(mode=UNVERIFIED), "none", [str(error)])

    policy, notices = cache.remember(fresh), []
    if server.token and fresh.assist_permitted is None:
        notices.append(server.cleartext_problem or f"{server.address} does not recognise your token.")
    if policy != fresh:
        notices.append(f"The server's last refusal stands until it permits you. {SIGN_IN}")
    return Resolved(policy, "server", notices)
