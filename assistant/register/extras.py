"""A cell that its column could not hold, such as a link to nothing, is kept as an extra column."""

_AS_TYPED = " (as typed)"


def as_typed(column: str) -> str:
    return column + _AS_TYPED


def is_as_typed(heading: str) -> bool:
    return heading.endswith(_AS_TYPED)
