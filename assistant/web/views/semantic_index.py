from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from assistant.errors import Unavailable
from assistant.register.roles import READ_CONFIG, UPDATE_CONFIG
from assistant.search.embedders import current_embedder
from assistant.search.freshness import owe_update, queue_update
from assistant.search.status import index_status
from assistant.web.guards import SignedInRequest, needs


@needs(READ_CONFIG)
def semantic_index(request: SignedInRequest) -> HttpResponse:
    template = "semantic/status.html" if request.headers.get("HX-Request") else "semantic/index.html"
    return render(
        request, template, {"index": index_status(), "may_update": request.user.has_perm(UPDATE_CONFIG)}
    )


@require_POST
@needs(UPDATE_CONFIG)
def update_index(request: HttpRequest) -> HttpResponse:
    try:
        current_embedder()
        owe_update()
        queue_update()
    except Unavailable as error:
        messages.error(request, _("The update could not be queued. {cause}").format(cause=error.detail))
    return redirect("assistant:semantic-index")
