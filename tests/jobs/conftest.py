import pytest

from assistant.broker import BULK, QUESTIONS
from worker.celery import app


@pytest.fixture
def empty_queues():
    """No worker serves the test process's queues, so messages stay until they are cleared."""

    def clear():
        with app.connection_for_write() as connection:
            for queue in (QUESTIONS, BULK):
                connection.default_channel.queue_purge(queue)

    clear()
    return clear
