from typing import cast

from drf_spectacular.utils import extend_schema
from pydantic import BaseModel
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from assistant.api.errors import InvalidInput
from assistant.query.results import Card
from assistant.register.models import Person
from assistant.tools.search import MAX_LENGTH, search_everywhere


class SearchQuery(serializers.Serializer):
    q = serializers.CharField(max_length=MAX_LENGTH, allow_blank=True, default="")


class Hits(BaseModel):
    results: list[Card]


class SearchView(APIView):
    @extend_schema(operation_id="search", parameters=[SearchQuery], responses={200: Hits, 400: InvalidInput})
    def get(self, request: Request) -> Response:
        """Ordinary search, across the records that the caller may see."""
        query = SearchQuery(data=request.query_params)
        query.is_valid(raise_exception=True)
        cards = search_everywhere(cast(Person, request.user), query.validated_data["q"])
        return Response(Hits(results=cards).model_dump())
