"""The forms that a word may take, in English and in French."""

import re

_ENDING = re.compile(r"(?<=\w{3})(?:ies|ie|y|aux|al)$|(?<=\w{4})(?:ing|ed|ees?|es|e)$|(?<=\w{2}[^s])[sx]$")
_ENDINGS = ("", "s", "x", "e", "es", "ee", "ees", "ed", "ing")
_IN_Y, _IN_AL = ("y", "ie", "ies", "ied"), ("al", "als", "ale", "ales", "aux")
_IRREGULAR = {"y": _IN_Y, "ie": _IN_Y, "ies": _IN_Y, "al": _IN_AL, "aux": _IN_AL}


def root(word: str) -> str:
    """What its forms have in common."""
    return min(forms(word), key=lambda form: (len(form), form))


def forms(word: str) -> list[str]:
    if len(word) <= 2 or not word.isalpha():
        return [word]
    ending = found[0] if (found := _ENDING.search(word)) else ""
    stem = word.removesuffix(ending)
    endings = _IRREGULAR.get(ending, _ENDINGS if len(stem) > 3 else ("", "s"))
    return list(dict.fromkeys([word, *(stem + each for each in endings)]))
