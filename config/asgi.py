import os

from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
_django = get_asgi_application()

from assistant.jobs.replies import HeldReplies  # noqa: E402
from assistant.mcp.endpoint import with_mcp  # noqa: E402

application = with_mcp(HeldReplies(_django))  # type: ignore[arg-type]
