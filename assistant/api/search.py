from typing import cast

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from assistant.register.models import Person
from assistant.tools.search import MAX_LENGTH, search_everywhere


class SearchQuery(serializers.Serializer):
    q = serializers.CharField(max_length=MAX_LENGTH, allow_blank=True, default="")


class SearchView(APIView):
    def get(self, request: Request) -> Response:
        """Ordinary search, across the records that the caller may see."""
        query = SearchQuery(data=request.query_params)
        query.is_valid(raise_exception=True)
        cards = search_everywhere(cast(Person, request.user), query.validated_data["q"])
        return Response({"results": [card.model_dump() for card in cards]})
