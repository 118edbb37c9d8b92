from typing import Any
from uuid import UUID

import pydantic
from django.http import Http404, HttpResponse
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from assistant.api.errors import InvalidInput, Problem
from assistant.api.paging import PagedViewSet
from assistant.feedback.exports import Export, download
from assistant.feedback.filters import Filters
from assistant.feedback.items import Feedback
from assistant.feedback.models import MAX_COMMENT_LENGTH, AssistantFeedback, FeedbackSet, Rating
from assistant.feedback.recording import NotRateable, rate
from assistant.register.roles import READ_FEEDBACK

_ONE = {200: Feedback, 404: Problem}


class RatingSerializer(serializers.Serializer):
    answer_id = serializers.UUIDField(help_text="The id of one of your own answers.")
    rating = serializers.ChoiceField(Rating.values)
    comment = serializers.CharField(max_length=MAX_COMMENT_LENGTH, allow_blank=True, default="")


class FeedbackViewSet(PagedViewSet):
    queryset = AssistantFeedback.objects.none()

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        if self.action not in ("create", None) and not self.person.has_perm(READ_FEEDBACK):
            raise PermissionDenied(f"This needs the permission {READ_FEEDBACK}.")

    @extend_schema(
        request=RatingSerializer,
        responses={
            201: Feedback,
            400: InvalidInput,
            404: OpenApiResponse(Problem, "The answer is not yours, or is no longer kept."),
            409: OpenApiResponse(Problem, "`already_rated`, `not_ready` or `access_changed`."),
        },
    )
    def create(self, request: Request) -> Response:
        """Rates one of your own answers, once. The server copies the answer from its own store."""
        given = RatingSerializer(data=request.data)
        given.is_valid(raise_exception=True)
        try:
            return Response(_json(rate(self.person, **given.validated_data)), 201)
        except NotRateable as refusal:
            return Response({"detail": str(refusal), "code": refusal.code}, 409)

    @extend_schema(parameters=[Filters], responses={200: Feedback, 400: InvalidInput, 404: Problem})  # type: ignore[list-item]
    def list(self, request: Request) -> Response:
        """Newest first, corrected or not."""
        page = self.paginate_queryset(self._filtered(include_resolved=True)) or []
        return self.get_paginated_response([_json(row) for row in page])

    @extend_schema(parameters=[Filters], responses={200: Export, 400: InvalidInput})  # type: ignore[list-item]
    @action(detail=False)
    def export(self, request: Request) -> HttpResponse:
        """For a model to read: open feedback unless you ask for more, and no answer with a `phi` record."""
        return download(self._filtered())

    @extend_schema(responses=_ONE)
    def retrieve(self, request: Request, pk: UUID) -> Response:
        """One rating, with its answer."""
        if not (row := self._only(pk).first()):
            raise Http404
        return Response(_json(row))

    @extend_schema(request=None, responses=_ONE)
    @action(detail=True, methods=["post"])
    def resolve(self, request: Request, pk: UUID) -> Response:
        """Marks it corrected."""
        self._only(pk).resolve(self.person)
        return self.retrieve(request, pk)

    @extend_schema(request=None, responses=_ONE)
    @action(detail=True, methods=["post"])
    def unresolve(self, request: Request, pk: UUID) -> Response:
        """Reopens it."""
        self._only(pk).reopen()
        return self.retrieve(request, pk)

    def _only(self, pk: UUID) -> FeedbackSet:
        return AssistantFeedback.objects.readable_by(self.person).filter(pk=pk)

    def _filtered(self, **defaults: Any) -> FeedbackSet:
        try:
            return Filters.from_query(self.request.query_params, **defaults).feedback(self.person)
        except pydantic.ValidationError as error:
            problems = {str(each["loc"][0]): [each["msg"]] for each in error.errors()}
            raise serializers.ValidationError(problems) from None


def _json(row: AssistantFeedback) -> dict[str, Any]:
    return Feedback.of(row).model_dump(mode="json")
