"""Compiles the translations, and prints those that are missing as entries to fill in.

A language has one .po file for each part of the product, in assistant/locale/<language>/.
"""

from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from babel.messages.mofile import write_mo
from babel.messages.pofile import generate_po, read_po

ROOT = Path(__file__).resolve().parent.parent
LOCALES = ROOT / "assistant" / "locale"
_KEYWORDS = {
    **DEFAULT_KEYWORDS,
    **{f"{name}_lazy": DEFAULT_KEYWORDS[name] for name in ("gettext", "ngettext", "pgettext")},
    "gettext_noop": None,
}


def translated(language: str) -> Catalog:
    merged = Catalog(locale=language, fuzzy=False)
    for file in sorted((LOCALES / language).glob("*.po")):
        for message in read_po(BytesIO(file.read_bytes()), locale=language, abort_invalid=True):
            if message.pluralizable:  # French has a form for whole millions, which is seldom worth writing.
                plural = next(filter(None, message.string[:0:-1]), "")
                message.string = (message.string[0], *(each or plural for each in message.string[1:]))
            if message.id:
                merged[message.id] = message
    return merged


def compile_catalogs() -> None:
    for folder in LOCALES.iterdir():
        compiled = BytesIO()
        write_mo(compiled, translated(folder.name))
        (folder / "LC_MESSAGES").mkdir(exist_ok=True)
        (folder / "LC_MESSAGES" / "django.mo").write_bytes(compiled.getvalue())


def in_use() -> Catalog:
    catalog = Catalog(locale="fr")
    for file, source in _sources():
        for line, message, _, context in extract("python", BytesIO(source.encode()), _KEYWORDS):
            catalog.add(message, locations=[(str(file.relative_to(ROOT)), line)], context=context)
    return catalog


def _sources() -> Iterator[tuple[Path, str]]:
    # Django is not there when a wheel is built.
    from django.utils.translation.template import templatize

    for file in sorted((ROOT / "assistant").rglob("*.py")):
        yield file, file.read_text(encoding="utf-8")
    for file in sorted((ROOT / "templates").rglob("*.html")):
        lines = templatize(file.read_text(encoding="utf-8")).splitlines()
        yield file, "\n".join(map(str.strip, lines))


def difference(these: Catalog, those: Catalog) -> Catalog:
    only = Catalog(locale="fr")
    for message in these:
        if message.id and not those.get(message.id, message.context):
            only[message.id] = message
    return only


if __name__ == "__main__":
    compile_catalogs()
    print("".join(generate_po(difference(in_use(), translated("fr")), omit_header=True, width=0)), end="")
