from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, BeforeValidator, ConfigDict


def _split_commas(value: Any) -> Any:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


CommaList = Annotated[tuple[str, ...], BeforeValidator(_split_commas)]


class Section(BaseModel):
    """A table of askgrc.toml. Each key is also an environment variable."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)
    prefix: ClassVar[str]
    unprefixed: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def variable(cls, key: str) -> str:
        return key.upper() if key in cls.unprefixed else cls.prefix + key.upper()
