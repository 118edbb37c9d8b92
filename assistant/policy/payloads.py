"""Classified input, and the text that the gate makes of it."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

FIELD_CHARACTERS = 300

_IDENTIFIER = re.compile(r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE)


@dataclass(frozen=True)
class Passage:
    """A record's text, to embed."""

    reference: str
    phi: bool
    text: str


@dataclass(frozen=True)
class Record:
    """A record's fields, to summarise."""

    reference: str
    phi: bool
    fields: Mapping[str, Any]


@dataclass(frozen=True)
class Finding:
    """What one step found. `about` has its filters and counts, and `phi` classifies that."""

    about: Mapping[str, Any]
    phi: bool
    records: Sequence[Record] = field(default_factory=tuple)


def summary_data(findings: Sequence[Finding]) -> str:
    data = [
        {
            **finding.about,
            "records": [{"reference": each.reference, **each.fields} for each in finding.records],
        }
        for finding in findings
    ]
    return json.dumps(_compact(data), ensure_ascii=False)


def without_identifiers(text: str) -> str:
    return _IDENTIFIER.sub("…", text)


def _compact(value: Any) -> Any:
    """Shortened field by field, so that the JSON stays whole."""
    if isinstance(value, Mapping):
        kept = (key for key in value if key != "id" and not key.endswith("_id"))
        return {without_identifiers(key): _compact(value[key]) for key in kept}
    if isinstance(value, list | tuple):
        return [_compact(each) for each in value]
    if isinstance(value, str):
        text = without_identifiers(value)
        return text if len(text) <= FIELD_CHARACTERS else text[:FIELD_CHARACTERS] + "…"
    return value
