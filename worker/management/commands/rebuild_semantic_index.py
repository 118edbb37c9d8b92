from argparse import ArgumentParser
from contextlib import closing
from typing import Any

from django.core.management import CommandError
from redis import RedisError
from tqdm import tqdm

from assistant.command import Command as BaseCommand
from assistant.errors import Unavailable
from assistant.search.embedders import current_embedder
from assistant.search.freshness import owe_update
from assistant.search.status import index_status
from worker.locks import LockLost
from worker.semantic_index import update


class Command(BaseCommand):
    help = "Bring the semantic index up to date, in this process."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--force", action="store_true", help="embed every record again")

    def handle(self, force: bool, **_: Any) -> None:
        try:
            embedded = self._update(force)
        except Unavailable as error:
            raise CommandError(error.detail) from None
        except (RedisError, LockLost):
            raise CommandError("The rebuild lock cannot be held. Check REDIS_URL.") from None
        status = index_status()
        self.stdout.write(f"{embedded} embedded; {status.indexed} of {status.total} records are indexed")
        if status.withheld:
            self.tell(f"{status.withheld} marked phi may not be sent to {status.provider}.")

    def _update(self, force: bool) -> int:
        embedder = current_embedder()
        if not embedder.is_prepared:
            self.tell(f"Preparing {embedder.model}, once. It runs on this machine.")
        elif index_status().upkeep.is_running:
            self.tell("Waiting for the update that is under way.")
        owe_update()
        with closing(_Bar()) as bar:
            return update(bar.show, wait=True, force=force)


class _Bar:
    """Appears once there is something to embed, and so after the download's own."""

    bar: "tqdm[Any] | None" = None

    def show(self, done: int, to_do: int) -> None:
        if not to_do:
            self.close()
            return
        if self.bar is None:
            self.bar = tqdm(desc="Indexing", total=to_do, unit=" records", mininterval=0.5)
        self.bar.update(done - self.bar.n)

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()
            self.bar = None
