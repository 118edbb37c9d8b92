from contextlib import suppress

from drf_spectacular.utils import extend_schema
from pydantic import BaseModel
from rest_framework.exceptions import APIException
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from assistant.policy.effective import current_policy
from assistant.register.models import Person
from assistant.register.roles import ASSIST
from config.schema import DataScope, Mode


class Policy(BaseModel):
    mode: Mode
    data_scope: DataScope
    environment: str | None
    assist_permitted: bool | None
    reason: str | None


class PolicyView(APIView):
    permission_classes = [AllowAny]

    def perform_authentication(self, request: Request) -> None:
        """A client with a bad token must still learn that AI is off. DRF leaves it anonymous."""
        with suppress(APIException):
            super().perform_authentication(request)

    @extend_schema(responses=Policy)
    def get(self, request: Request) -> Response:
        """The effective AI policy. `assist_permitted` is null without valid credentials."""
        permitted = request.user.has_perm(ASSIST) if isinstance(request.user, Person) else None
        return Response(current_policy().as_json(permitted))
