"""What a server last said, kept so that neither stopping it nor signing out lifts a refusal."""

from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import jwt
from filelock import FileLock
from pydantic import BaseModel, ValidationError

from assistant.assist.errors import CannotAssist
from assistant.assist.gating import Policy

_LATEST = "latest"


class _Entry(BaseModel):
    policy: Policy
    denied: dict[str, bool] = {}
    """By user. The latest verdict stands for whoever has none, signed out or not."""

    def policy_for(self, user: str) -> Policy:
        """A deny is remembered, and a permit never is."""
        is_denied = self.denied.get(user, self.denied.get(_LATEST))
        return self.policy.model_copy(update={"assist_permitted": False if is_denied else None})


class Cache:
    def __init__(self, folder: Path, server: str, token: str) -> None:
        self._file = folder.expanduser() / f"policy-{_digest(server)}.json"
        self._user = _user_of(token)

    def recall(self) -> Policy | None:
        entry = self._read()
        return entry.policy_for(self._user) if entry else None

    def remember(self, fresh: Policy) -> Policy:
        """Gives the policy in force, which is the fresh one unless a deny outlives its null."""
        try:
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # The editor's timed read runs beside questions, and must not write an older verdict back.
            with FileLock(self._file.with_suffix(".lock")):
                denied = known.denied if (known := self._read()) else {}
                if fresh.assist_permitted is not None:
                    denied |= dict.fromkeys((self._user, _LATEST), not fresh.assist_permitted)
                entry = _Entry(policy=fresh.model_copy(update={"assist_permitted": None}), denied=denied)
                draft = self._file.with_suffix(".draft")
                draft.write_text(entry.model_dump_json(), encoding="utf-8")
                draft.replace(self._file)
        except OSError as error:
            raise CannotAssist(
                f"No policy can be kept in {self._file.parent}: {error.strerror}. Set ASKGRC_ASSIST_CACHE."
            ) from None
        return entry.policy_for(self._user) if fresh.assist_permitted is None else fresh

    def _read(self) -> _Entry | None:
        with suppress(OSError, ValidationError):
            return _Entry.model_validate_json(self._file.read_bytes())
        return None


def _user_of(token: str) -> str:
    """Whom a token claims to be, even once it has expired. It only picks a line of the cache."""
    if not token:
        return _LATEST
    with suppress(jwt.InvalidTokenError, KeyError):
        return f"user {jwt.decode(token, options={'verify_signature': False})['sub']}"
    return f"token {_digest(token)}"


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:32]
