"""Every meaning that each run of a question's words can have, before any of them is put together."""

from assistant.planner.builtin.spans.all import Spans

__all__ = ["Spans"]
