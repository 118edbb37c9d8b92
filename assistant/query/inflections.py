"""Whole words and their inflections, as tests on a record's search text. "AI" is not in "maintenance"."""

import re

from django.db.models import Q

from assistant.register.text import words

_ENDING = re.compile(r"(?<=\w{3})(?:ies|y|aux|al)$|(?<=\w{4})(?:ing|ed|ees?|es|e)$|(?<=\w{2}[^s])[sx]$")
_ENDINGS = ("", "s", "x", "e", "es", "ee", "ees", "ed", "ing")
_IRREGULAR = {"y": ("y", "ies", "ied"), "ies": ("y", "ies", "ied"), "al": ("al", "als", "ale", "ales", "aux")}


def forms(word: str) -> list[str]:
    if len(word) <= 2 or not word.isalpha():
        return [word]
    ending = found[0] if (found := _ENDING.search(word)) else ""
    stem = word.removesuffix(ending)
    endings = _IRREGULAR.get("al" if ending == "aux" else ending, _ENDINGS if len(stem) > 3 else ("", "s"))
    return list(dict.fromkeys([word, *(stem + each for each in endings)]))


def has_words(text: str, prefix: bool) -> Q:
    """With `prefix`, a word may also be the beginning of one."""
    tests = []
    for term in filter(None, map(words, text.split())):
        *first, last = term
        phrases = [" ".join(["", *first, form, ""]) for form in forms(last)]
        if prefix:
            phrases[0] = phrases[0].rstrip()
        # The shared beginning rules most records out in one pass.
        beginning = Q(search_text__contains=min(phrases, key=len).rstrip()[:-2] or " ")
        tests.append(beginning & Q(*(Q(search_text__contains=each) for each in phrases), _connector=Q.OR))
    return Q(*tests) if tests else Q(pk__in=[])
