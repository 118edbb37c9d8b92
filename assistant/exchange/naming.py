"""The title and the reference of a row that has none. The same row always gets the same ones."""

import hashlib
import re
import textwrap

from assistant.register.kinds import Kind
from assistant.register.text import name_key

TITLE_LENGTH = 120
_DIGEST_LENGTH = 10
_SENTENCE_END = re.compile(r"(?<=\w{3})[.!?]\s|\n")


def title_from(description: str) -> str:
    if len(description) <= TITLE_LENGTH and "\n" not in description:
        return description
    sentence = _SENTENCE_END.split(description, maxsplit=1)[0]
    return textwrap.shorten(sentence, TITLE_LENGTH, placeholder="…").lstrip("…") or sentence[:TITLE_LENGTH]


def reference_from(kind: Kind, identity: list[str]) -> str:
    digest = hashlib.sha256("\n".join(name_key(part) or part for part in identity).encode()).hexdigest()
    return f"{kind.prefix}-{digest[:_DIGEST_LENGTH].upper()}"
