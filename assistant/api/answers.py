"""Asking over REST: the palette's job, awaited or polled."""

import re
from typing import Any, Literal, cast
from uuid import UUID

from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.utils import OpenApiExample, OpenApiParameter, OpenApiResponse, extend_schema
from pydantic import BaseModel
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.views import APIView

from assistant.api.errors import InvalidInput, Problem
from assistant.engine.answer import Answer, unavailable
from assistant.engine.ask import MAX_QUESTION_LENGTH, question_problem
from assistant.errors import Unavailable
from assistant.jobs.models import Job
from assistant.jobs.questions import ASK, answer_of, plan_to_follow, submit_question
from assistant.jobs.replies import reply_when_ready
from assistant.planner.plan import Question
from assistant.register.models import Person
from assistant.register.words import LANGUAGES, active_language

_RESPOND_ASYNC = re.compile(r"(^|,)\s*respond-async\s*($|[,;])", re.IGNORECASE)


class TextField(serializers.CharField):
    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        return super().to_internal_value(data)


class QuestionSerializer(serializers.Serializer):
    q = TextField(max_length=MAX_QUESTION_LENGTH, help_text="In English or French.")
    language = serializers.ChoiceField(
        list(LANGUAGES), default=None, allow_null=True, help_text="Of the answer. Unset, the question's own."
    )
    previous = serializers.UUIDField(
        default=None, allow_null=True, help_text="The id of your earlier answer, for a follow-up question."
    )

    def validate_q(self, text: str) -> str:
        if problem := question_problem(text):
            raise serializers.ValidationError(problem)
        return text


class Pending(BaseModel):
    id: str
    state: Literal["queued", "running"]
    url: str


_ANSWERS = {
    200: OpenApiResponse(Answer, "`outcome` is `answered`, `not_understood` or `denied`."),
    202: OpenApiResponse(Pending, "Not ready yet. Poll `url`."),
    404: OpenApiResponse(Problem, "The answer is not yours, or is no longer kept."),
    503: OpenApiResponse(Answer, "`outcome` is `unavailable`, and `code` says why."),
}


class AskView(APIView):
    @extend_schema(
        operation_id="ask",
        request=QuestionSerializer,
        parameters=[
            OpenApiParameter("Prefer", str, "header", description="`respond-async` gives 202 at once.")
        ],
        responses={**_ANSWERS, 400: InvalidInput, 429: OpenApiResponse(Problem, "See `Retry-After`.")},
        examples=[OpenApiExample("A question", {"q": "Which critical risks are open?"}, request_only=True)],
    )
    def post(self, request: Request) -> HttpResponse:
        """Asks a question about the records that you may see, and waits for the answer."""
        given = QuestionSerializer(data=request.data)
        given.is_valid(raise_exception=True)
        person, asked = cast(Person, request.user), given.validated_data
        question = Question(text=asked["q"], language=asked["language"])
        if asked["previous"]:
            question.previous = plan_to_follow(get_object_or_404(Job.of(person, ASK), pk=asked["previous"]))
        try:
            job = submit_question(person, question)
        except Unavailable as error:
            return _json(unavailable(error.code, question.language or active_language()))
        if _RESPOND_ASYNC.search(request.headers.get("Prefer", "")):
            response = _state(job)
            response["Preference-Applied"] = "respond-async"
            return response
        return reply_when_ready(request, job, _state)


class AnswerView(APIView):
    @extend_schema(operation_id="get_answer", responses=_ANSWERS)
    def get(self, request: Request, answer_id: UUID) -> HttpResponse:
        """One of your own answers, for as long as it is kept.

        `is_stale` says that it may be out of date. If you can no longer see all that it rests on, it is
        `denied`, with the `code` `access_changed`.
        """
        return _state(get_object_or_404(Job.of(cast(Person, request.user), ASK), pk=answer_id))


def _state(job: Job) -> HttpResponse:
    if job.is_over and (answer := answer_of(job)):
        return _json(answer)
    url = reverse("api-answer", args=[job.pk])
    pending = Pending.model_validate({"id": str(job.pk), "state": job.state, "url": url})
    return JsonResponse(pending.model_dump(), status=202, headers={"Location": url, "Retry-After": "1"})


def _json(answer: Answer) -> HttpResponse:
    status = 503 if answer.outcome == "unavailable" else 200
    return HttpResponse(answer.model_dump_json(), "application/json", status)
