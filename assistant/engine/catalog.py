"""The allowlist: the tools that a plan may name, and no others."""

from assistant.search.search import can_search
from assistant.tools.catalog import REGISTER_TOOLS, SEMANTIC_TOOL, Tool


def offered_tools() -> dict[str, Tool]:
    return REGISTER_TOOLS | ({SEMANTIC_TOOL.name: SEMANTIC_TOOL} if can_search() else {})
