"""Which document is wanted. An order is plain data, so that a job's row can hold it."""

from datetime import date
from typing import Annotated, Any, ClassVar, Literal

from django.utils.translation import gettext_lazy
from pydantic import BaseModel, Discriminator, TypeAdapter

OWN_SECTION = "own"
_OFFICE = "application/vnd.openxmlformats-officedocument"


class PackOrder(BaseModel):
    title: ClassVar[Any] = gettext_lazy("Management review pack")
    suffix: ClassVar[str] = ".docx"
    content_type: ClassVar[str] = f"{_OFFICE}.wordprocessingml.document"

    document: Literal["management-review"] = "management-review"
    language: str = "en"
    review: str = ""
    """The one that the pack is for."""
    since: date | None = None
    """If not the day of the review before."""
    sections: dict[str, str] = {}
    """By own list, a key of SECTIONS or OWN_SECTION."""

    @property
    def subject(self) -> str:
        return self.review


class SoaOrder(BaseModel):
    title: ClassVar[Any] = gettext_lazy("Statement of applicability")
    suffix: ClassVar[str] = ".xlsx"
    content_type: ClassVar[str] = f"{_OFFICE}.spreadsheetml.sheet"

    document: Literal["soa"] = "soa"
    language: str = "en"
    framework: str = ""
    """With none, it is of the requirements that are in no framework."""

    @property
    def subject(self) -> str:
        return self.framework


Order = PackOrder | SoaOrder
order_from = TypeAdapter[Order](Annotated[Order, Discriminator("document")]).validate_python
