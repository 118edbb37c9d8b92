"""The forms that a word may take, in English and in French."""

import re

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
