"""A model's reply as a plan, whether or not a schema constrained it."""

import json
from typing import Any

from pydantic import BaseModel, field_validator

from assistant.errors import ModelError
from assistant.planner.plan import Step


class Draft(BaseModel):
    steps: list[Step]
    small_talk: list[str] = []
    """The words that the model holds to carry no condition."""

    @field_validator("small_talk", mode="before")
    @classmethod
    def _may_be_null(cls, small_talk: Any) -> Any:
        return small_talk or []

    @field_validator("steps", mode="before")
    @classmethod
    def _decode_once(cls, steps: Any) -> Any:
        """Claude sometimes gives an array as the text of one."""
        return _without_nulls(json.loads(steps) if isinstance(steps, str) else steps)


def read_draft(text: str) -> Draft:
    """Without a schema, the JSON may come in a code fence or among words."""
    try:
        found, _ = json.JSONDecoder().raw_decode(text, text.index("{"))
        draft = Draft.model_validate(found)
        # What cannot be stored cannot be an answer: a NUL, half a surrogate pair, NaN.
        if "\\u0000" not in json.dumps(found, allow_nan=False) and draft.model_dump_json():
            return draft
    except (ValueError, RecursionError):
        pass
    raise ModelError("The model's reply is not a plan.")


def _without_nulls(value: Any) -> Any:
    if isinstance(value, list):
        return [_without_nulls(each) for each in value]
    if isinstance(value, dict):
        cleaned = {name: _without_nulls(each) for name, each in value.items()}
        return {name: each for name, each in cleaned.items() if each not in (None, "", [], {})}
    return value
