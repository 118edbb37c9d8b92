from datetime import date

import pytest
from django.utils import timezone


@pytest.fixture(autouse=True)
def today(monkeypatch):
    """The day of the labels: on another, some rankings would have a tie."""
    day = date(2026, 12, 31)
    monkeypatch.setattr(timezone, "localdate", lambda *_arguments: day)
    return day


@pytest.fixture
def converse(ask):
    """The answer to the last of several questions, each of which follows on from the one before."""

    def last_answer(*questions, username="ciso"):
        previous = []
        for question in questions:
            answer = ask(question, username, previous=previous)
            previous = answer.queries if answer.outcome == "answered" else previous
        return answer

    return last_answer


@pytest.fixture
def read(converse):
    """The list and the chips, as the palette shows them."""

    def reading(*questions):
        answer = converse(*questions)
        assert answer.outcome == "answered", answer.summary
        [result] = answer.results
        return " · ".join([result.kind, *(" ".join(chip.text.split()) for chip in result.chips)])

    return reading
