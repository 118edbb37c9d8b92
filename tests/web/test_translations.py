import pytest

from assistant.register import words
from assistant.register.catalog import BUILT_IN
from ops import translations
from tests.support.register import signed_in


def test_every_message_has_its_french_and_none_is_left_over():
    in_use, french = translations.in_use(), translations.translated("fr")

    assert [message.id for message in translations.difference(in_use, french) if message.id] == []
    assert [message.id for message in translations.difference(french, in_use) if message.id] == []
    assert [message.id for message in french if message.id and (not message.string or message.check())] == []


def test_every_plural_has_each_of_its_french_forms():
    plurals = [message for message in translations.translated("fr") if message.pluralizable]

    assert {len(list(filter(None, message.string))) for message in plurals} == {3}


@pytest.mark.parametrize("language", words.LANGUAGES)
def test_every_kind_column_and_value_has_a_name(language):
    for list_ in BUILT_IN.values():
        assert words.kind_entry(list_.name, language).keys() >= {"one", "many"}
        for column in list_.columns.values():
            assert column.built_in_names(language)
            assert all(words.value_names(list_.name, value, language) for value in column.built_in_values)


def test_a_page_is_in_the_browsers_language_statuses_and_dates_too(db):
    page = signed_in("ciso").get("/register/action_plans/", headers={"Accept-Language": "fr"}).text

    assert "À mettre en œuvre" in page
    assert "30 oct. 2026" in page
