"""A form that is sent after its session has ended is kept, and shown to its author once they are back."""

from django.contrib import messages
from django.core import signing
from django.http import HttpRequest, QueryDict
from django.utils.translation import gettext as _

from assistant.register.models import Person

_FIELD, _KEPT = "form-author", "drafts"
_SIGNATURE_SECONDS = 14 * 24 * 3600
_MOST_KEPT = 5


def signature(request: HttpRequest) -> str:
    """For the form's hidden field. Without it, any site could leave a draft for someone to save."""
    return signing.dumps(request.user.pk, salt=_FIELD)


def keep(request: HttpRequest) -> bool:
    try:
        author = signing.loads(request.POST.get(_FIELD, ""), salt=_FIELD, max_age=_SIGNATURE_SECONDS)
    except signing.BadSignature:
        return False
    draft = {"author": author, "path": request.get_full_path(), "data": request.POST.urlencode()}
    others = [each for each in request.session.get(_KEPT, []) if each["path"] != draft["path"]]
    request.session[_KEPT] = [draft, *others][:_MOST_KEPT]
    if not request.user.is_authenticated:
        messages.warning(request, _("Your session has ended. Sign in again: what you typed is kept."))
    return True


def waiting(request: HttpRequest, person: Person) -> str | None:
    """The address of the form that this person sent last."""
    return next((draft["path"] for draft in _of(request, person.pk)), None)


def form_data(request: HttpRequest) -> QueryDict | None:
    """What a form is bound to: what was just sent, or else a draft. Only a POST may save it."""
    if request.method == "POST":
        return request.POST
    draft = next(
        (each for each in _of(request, request.user.pk) if each["path"] == request.get_full_path()), None
    )
    if not draft:
        return None
    request.session[_KEPT] = [each for each in request.session[_KEPT] if each is not draft]
    messages.warning(request, _("This is what you typed. It is not saved yet."))
    return QueryDict(draft["data"])


def _of(request: HttpRequest, author: object) -> list[dict[str, str]]:
    return [draft for draft in request.session.get(_KEPT, []) if draft["author"] == author]
