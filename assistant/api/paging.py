from typing import cast

from rest_framework.pagination import PageNumberPagination
from rest_framework.viewsets import GenericViewSet

from assistant.register.models import Person


class Pages(PageNumberPagination):
    page_size = 50


class PagedViewSet(GenericViewSet):
    pagination_class = Pages
    metadata_class = None
    lookup_value_converter = "uuid"

    @property
    def person(self) -> Person:
        return cast(Person, self.request.user)
