"""A framework file's bytes, as the editions that it holds."""

import gzip
import json
import zlib
from io import BytesIO
from typing import Any

import yaml
from django.utils.translation import gettext as _
from pydantic import ValidationError

from assistant.exchange.frameworks import ciso_assistant, oscal
from assistant.exchange.frameworks.edition import Edition, FrameworkError
from assistant.exchange.limits import MAX_BYTES

MAX_DEPTH = 100
MAX_NODES = 5_000_000
OTHER_OSCAL_MODELS = {
    "profile",
    "component-definition",
    "system-security-plan",
    "assessment-plan",
    "assessment-results",
    "plan-of-action-and-milestones",
    "mapping-collection",
}


class TextLoader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Leaves scalars as typed: section 3.10 is not 3.1, and Norwegian is not False."""

    yaml_implicit_resolvers = {
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }


def read_editions(content: bytes) -> list[Edition]:
    try:
        editions = _recognise(_parse(_unpack(content)))
    except ValidationError as error:
        problem = error.errors()[0]
        where = {"place": ".".join(map(str, problem["loc"])), "problem": problem["msg"]}
        raise FrameworkError(_("The framework is malformed at %(place)s: %(problem)s.") % where) from None
    except RecursionError:
        raise FrameworkError(_("The file is nested too deeply to be a framework.")) from None
    if not all(edition.clauses for edition in editions):
        raise FrameworkError(_("The framework holds no requirement in force."))
    return editions


def _unpack(content: bytes) -> bytes:
    if content.startswith(b"\x1f\x8b"):
        try:
            content = gzip.GzipFile(fileobj=BytesIO(content)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error):
            raise FrameworkError(_("The gzip file is damaged or incomplete.")) from None
    if len(content) > MAX_BYTES:
        raise FrameworkError(_("The file is larger than %d MB once unpacked.") % (MAX_BYTES >> 20))
    return content


def _parse(content: bytes) -> Any:
    try:
        if content.lstrip(b"\xef\xbb\xbf\xff\xfe\x00 \t\r\n").startswith((b"{", b"[")):
            return json.loads(content, parse_float=str)
        _check_yaml_size(content)
        return yaml.load(content, TextLoader)
    except FrameworkError:
        raise
    except (ValueError, yaml.YAMLError) as error:
        cause = " ".join(str(error).replace('in "<byte string>", ', "at ").split())
        raise FrameworkError(_("The file is not valid JSON or YAML: %s.") % cause) from None


def _check_yaml_size(content: bytes) -> None:
    """Aliases can make a small file huge, and libyaml's builder crashes on deep nesting."""
    nodes = 0
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    for event in yaml.parse(content, TextLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, nodes))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor] = nodes - start
        nodes += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(opened) > MAX_DEPTH:
            raise RecursionError
        if nodes > MAX_NODES:
            raise FrameworkError(_("The file holds more than %d values.") % MAX_NODES)


def _recognise(document: Any) -> list[Edition]:
    keys = set(document) if isinstance(document, dict) else set()
    if "catalog" in keys:
        return [oscal.read(document["catalog"])]
    if {"urn", "objects"} <= keys:
        return ciso_assistant.read(document)
    if model := keys & OTHER_OSCAL_MODELS:
        message = _("This is an OSCAL %s, not a catalog. Import its catalog, or a resolved profile.")
        raise FrameworkError(message % model.pop())
    raise FrameworkError(_("The file is neither an OSCAL catalog nor a CISO Assistant library."))
