"""Where the register's pages are. Django's `reverse` would load every view to say so, in any process."""

from urllib.parse import quote, urlencode


def of_list(name: str) -> str:
    return f"/register/{quote(name)}/"


def of_record(list_name: str, record_id: object) -> str:
    return f"{of_list(list_name)}{record_id}/"


def of_settings(list_name: str) -> str:
    return f"{of_list(list_name)}settings/"


def to_teach(word: str, list_name: str) -> str:
    return f"/teach/?{urlencode({'word': word, 'list': list_name})}"
