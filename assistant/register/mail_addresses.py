from django.core.exceptions import ValidationError
from django.core.validators import validate_email

_LONGEST = 254


def is_a_mail_address(text: str) -> bool:
    try:
        validate_email(text)
    except ValidationError:
        return False
    return len(text) <= _LONGEST
