"""All that leaves a workstation: the names of the kinds and tools, the open file and the question."""

from assistant.assist.attachment import Attachment
from assistant.assist.errors import CannotAssist
from assistant.engine.code_help import MAX_CHARACTERS
from assistant.register.kinds import KINDS
from assistant.tools.catalog import REGISTER_TOOLS, SEMANTIC_SEARCH


def compose(question: str, attachment: Attachment | None) -> str:
    if not question.strip():
        raise CannotAssist("The question is empty.")
    parts = [
        f"Kinds of record: {', '.join(KINDS)}",
        f"Tools: {', '.join([*REGISTER_TOOLS, SEMANTIC_SEARCH])}",
        *([f'<file name="{attachment.name}">\n{attachment.text}\n</file>'] if attachment else []),
        f"Question: {question.strip()}",
    ]
    prompt = "\n\n".join(parts).encode(errors="replace").decode()
    if len(prompt) > MAX_CHARACTERS:
        raise CannotAssist(
            f"The question and its context make {len(prompt):,} characters: the most is {MAX_CHARACTERS:,}."
        )
    return prompt
