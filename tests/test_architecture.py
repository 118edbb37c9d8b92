"""Imports run one way."""

import ast
from graphlib import TopologicalSorter

from tests.support.register import ROOT

# A part may import those before it.
LAYERS = [
    f"assistant.{part}"
    for part in (
        *("errors", "lane", "register", "exchange", "providers", "policy", "search", "query", "tools"),
        *("planner", "engine", "jobs", "feedback", "accounts", "digests", "reports", "web", "api", "mcp"),
    )
]


def imports():
    modules = {
        ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): file
        for top in ("assistant", "config", "worker")
        for file in (ROOT / top).rglob("*.py")
    }
    for module, file in modules.items():
        nodes = [node for node in ast.parse(file.read_bytes()).body if isinstance(node, ast.ImportFrom)]
        names = [(node.module, f"{node.module}.{alias.name}") for node in nodes for alias in node.names]
        yield module, {whole if whole in modules else package for package, whole in names} & modules.keys()


def layer(module):
    return next((at for at, part in enumerate(LAYERS) if module.startswith(part)), len(LAYERS))


def test_no_module_is_in_a_cycle():
    assert list(TopologicalSorter(dict(imports())).static_order())


def test_no_part_imports_one_above_it():
    upward = [
        (module, other)
        for module, others in imports()
        for other in others
        if module.startswith("assistant") and ".management." not in module and not other.startswith("config")
        if other != "assistant.jobs.queue"  # anything may send a task, by name
        if layer(other) > layer(module) or other.startswith("worker")
    ]

    assert upward == []
