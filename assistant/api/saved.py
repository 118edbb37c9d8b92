"""Saved questions and their schedules, over REST."""

from collections.abc import Iterable
from typing import Any, cast
from uuid import UUID

from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from assistant.api.errors import InvalidInput, Problem
from assistant.api.paging import PagedViewSet
from assistant.digests import answers, saving
from assistant.digests.answers import Saved
from assistant.digests.models import Kind, SavedQuestion, Schedule
from assistant.engine.answer import Answer
from assistant.jobs.models import Job
from assistant.jobs.questions import ASK, answer_of
from assistant.jobs.replies import reply_when_ready
from assistant.register.models import Person
from assistant.register.roles import Role

_REFUSALS = {400: InvalidInput, 404: Problem}


class ChangeSerializer(serializers.ModelSerializer):
    shared_with = serializers.MultipleChoiceField(choices=Role.values, required=False)
    is_pinned = serializers.BooleanField(required=False, help_text="On your own overview.")

    class Meta:
        model = SavedQuestion
        fields = ["name", "shared_with", "is_pinned"]

    def validate_shared_with(self, roles: Iterable[str]) -> list[str]:
        return sorted(roles)


class SavingSerializer(ChangeSerializer):
    answer_id = serializers.UUIDField(help_text="The id of one of your own answers.")

    class Meta(ChangeSerializer.Meta):
        fields = ["answer_id", *ChangeSerializer.Meta.fields]


class ScheduleSerializer(serializers.ModelSerializer):
    class Meta:
        model = Schedule
        fields = ["frequency", "weekday", "day", "at", "only_on_change", "service", "address", "next_at"]
        extra_kwargs = {"address": {"write_only": True}}


class SavedQuestionViewSet(PagedViewSet):
    queryset = SavedQuestion.objects.none()

    @extend_schema(responses={200: Saved, 404: Problem})
    def list(self, request: Request) -> Response:
        """Your own, and those shared with your role."""
        page = self.paginate_queryset(SavedQuestion.open_to(self.person)) or []
        return self.get_paginated_response([self._json(question) for question in page])

    @extend_schema(
        request=SavingSerializer,
        responses={201: Saved, **_REFUSALS, 409: OpenApiResponse(Problem, "`not_saveable`.")},
    )
    def create(self, request: Request) -> Response:
        """Saves the question behind one of your answers."""
        given = _valid(SavingSerializer(data=request.data))
        job = get_object_or_404(Job.of(self.person, ASK), pk=given.pop("answer_id"))
        try:
            return Response(self._changed(saving.draft(self.person, job), given), 201)
        except saving.NotSaveable as error:
            return Response({"detail": str(error), "code": "not_saveable"}, 409)

    @extend_schema(responses={200: Saved, 404: Problem})
    def retrieve(self, request: Request, pk: UUID) -> Response:
        """One saved question, without its answer."""
        return Response(self._json(self._question(pk)))

    @extend_schema(request=ChangeSerializer, responses={200: Saved, **_REFUSALS})
    def partial_update(self, request: Request, pk: UUID) -> Response:
        """Any reader can pin it. Only its author can rename or share it."""
        given = _valid(ChangeSerializer(data=request.data, partial=True))
        return Response(
            self._changed(self._question(pk, as_author=bool(given.keys() - {"is_pinned"})), given)
        )

    @extend_schema(responses={204: None, 404: Problem})
    def destroy(self, request: Request, pk: UUID) -> Response:
        """Deletes it, with everyone's schedules of it."""
        self._question(pk, as_author=True).delete()
        return Response(status=204)

    @extend_schema(responses={200: Answer, 404: Problem, 429: Problem, 503: Answer})
    @action(detail=True)
    def answer(self, request: Request, pk: UUID) -> HttpResponse:
        """Its answer now, from the records that you may see."""
        started = answers.start(self._question(pk), self.person)
        if isinstance(started, Job):
            return reply_when_ready(request, started, lambda job: _reply(answer_of(job)))
        return _reply(started)

    def _question(self, pk: UUID, as_author: bool = False) -> SavedQuestion:
        question = get_object_or_404(SavedQuestion.open_to(self.person), pk=pk)
        if as_author and question.author != self.person:
            raise PermissionDenied("Only its author can do that.")
        return question

    def _changed(self, question: SavedQuestion, given: dict[str, Any]) -> dict[str, Any]:
        is_pinned = given.pop("is_pinned", None)
        if given:
            vars(question).update(given)
            question.save()
        if is_pinned is not None:
            question.pin(self.person, is_pinned)
        return self._json(question)

    def _json(self, question: SavedQuestion) -> dict[str, Any]:
        return Saved.of(question, self.person).model_dump(mode="json")


@extend_schema(parameters=[OpenApiParameter("kind", str, "path", enum=Kind.values)])
class ScheduleView(APIView):
    @extend_schema(responses={200: ScheduleSerializer, 404: Problem})
    def get(self, request: Request, **path: Any) -> Response:
        """Your schedule of this kind."""
        return Response(ScheduleSerializer(_stored(_schedule(request, **path))).data)

    @extend_schema(request=ScheduleSerializer, responses={200: ScheduleSerializer, **_REFUSALS})
    def put(self, request: Request, **path: Any) -> Response:
        """Sets it up, or changes it."""
        schedule = _schedule(request, **path)
        vars(schedule).update(_valid(ScheduleSerializer(data=request.data)))
        try:
            schedule.clean()
        except ValidationError as error:
            raise serializers.ValidationError(error.message_dict) from None
        saving.put_in_force(schedule, request.build_absolute_uri("/"))
        return Response(ScheduleSerializer(schedule).data)

    @extend_schema(responses={204: None, 404: Problem})
    def delete(self, request: Request, **path: Any) -> Response:
        """Ends it."""
        _stored(_schedule(request, **path)).delete()
        return Response(status=204)


def _reply(answer: Answer | None) -> HttpResponse:
    assert answer
    return JsonResponse(answer.model_dump(), status=503 if answer.outcome == "unavailable" else 200)


def _schedule(request: Request, id: UUID, kind: str) -> Schedule:
    person = cast(Person, request.user)
    question = get_object_or_404(SavedQuestion.open_to(person), pk=id)
    if kind not in Kind.values:
        raise Http404
    if kind not in saving.kinds_for(question, person):
        raise PermissionDenied("You may not give this question a schedule of this kind.")
    return saving.schedule_of(question, person, kind)


def _stored(schedule: Schedule) -> Schedule:
    if not schedule.pk:
        raise Http404
    return schedule


def _valid(serializer: serializers.Serializer) -> dict[str, Any]:
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)
