from typing import cast

from django.http import HttpResponse, JsonResponse
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel
from rest_framework import serializers
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.views import APIView

from assistant.api.errors import InvalidInput, Problem
from assistant.engine.code_help import MAX_CHARACTERS
from assistant.jobs.chat import SCOPE, NoReply, check_permission, submit_chat, take_reply
from assistant.jobs.models import Job
from assistant.jobs.replies import reply_when_ready
from assistant.policy.resolver import SCOPES
from assistant.register.models import Person
from config.schema import DataScope


class ChatPrompt(serializers.Serializer):
    prompt = serializers.CharField(max_length=MAX_CHARACTERS, trim_whitespace=False)
    data_scope = serializers.ChoiceField(SCOPES, default=SCOPE, help_text=f"Any but `{SCOPE}` is refused.")


class ChatReply(BaseModel):
    reply: str
    model: str
    data_scope: DataScope


class ChatView(APIView):
    parser_classes = [JSONParser]

    @extend_schema(
        request=ChatPrompt,
        responses={200: ChatReply, 400: InvalidInput} | dict.fromkeys([409, 429, 502, 503], Problem),
    )
    def post(self, request: Request) -> HttpResponse:
        """Sends one prompt of code to the server's model, through the policy gate and its audit."""
        person = cast(Person, request.user)
        try:
            check_permission(person)
            body = ChatPrompt(data=request.data)
            body.is_valid(raise_exception=True)
            if body.validated_data["data_scope"] != SCOPE:
                raise NoReply(403, "scope_not_allowed", f"The code assistant takes the scope {SCOPE} alone.")
            job = submit_chat(person, body.validated_data["prompt"])
        except NoReply as refusal:
            return _refused(refusal)
        return reply_when_ready(request._request, job, _reply)


def _reply(job: Job) -> HttpResponse:
    try:
        return JsonResponse(take_reply(job))
    except NoReply as refusal:
        return _refused(refusal)


def _refused(refusal: NoReply) -> HttpResponse:
    return JsonResponse({"code": refusal.code, "detail": refusal.detail}, status=refusal.status)
