"""The allowlist: the tools that a plan may name, and no others."""

from assistant.tools.catalog import REGISTER_TOOLS, Tool


def offered_tools() -> dict[str, Tool]:
    return dict(REGISTER_TOOLS)
