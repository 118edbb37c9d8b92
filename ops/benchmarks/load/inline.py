"""The baseline: askgrc with no queue, where a plain view calls the engine. Its argument is a port."""

# ruff: noqa: E402

import os
import sys

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
django.setup()

from django.conf import settings
from django.core.management import call_command
from django.http import HttpResponse
from django.urls import include, path
from django.utils import timezone

from assistant.engine.ask import ask
from assistant.jobs.models import Job
from assistant.jobs.provenance import Provenance
from assistant.planner.builtin.lexicon import detect_language
from assistant.planner.plan import Question
from assistant.web.guards import SignedInRequest
from assistant.web.views import palette


def ask_inline(request: SignedInRequest) -> HttpResponse:
    question = Question(text=request.POST["q"], language=detect_language(request.POST["q"]))
    provenance = Provenance.now(request.user).model_dump(mode="json")
    result = ask(request.user, question).model_dump() | {"provenance": provenance}
    unsaved = Job(person=request.user, request=question.model_dump(), result=result, deadline=timezone.now())
    unsaved.state = Job.State.DONE
    return palette._state(request, unsaved)


urlpatterns = [path("api/assistant/ask/", ask_inline), path("", include("config.urls"))]

if __name__ == "__main__":
    settings.ROOT_URLCONF = __name__
    # Turns are for requests that return at once. These wait for the provider.
    settings.MIDDLEWARE.remove("assistant.web.crowds.middleware")
    call_command("web", port=int(sys.argv[1]))
