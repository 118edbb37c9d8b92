"""A list's settings page, and teaching it a word."""

import pytest

from assistant.register import catalog
from assistant.register.column_types import TYPES
from assistant.register.models import Record
from assistant.web.settings_form import field_name
from tests.support.forms import Form
from tests.support.imports import counts, imported, limited_editor, linked, record
from tests.support.register import signed_in

pytestmark = pytest.mark.usefixtures("incidents")


def settings(username="ciso", name="incidents"):
    return Form(signed_in(username), f"/register/{name}/settings/")


def value(column, key):
    return f"column-{column}-{field_name('value', key)}"


def teach(word, **meaning):
    return Form(signed_in("ciso"), "/teach/").errors(word=word, **meaning)


@pytest.fixture
def found(ask):
    """The numbers of the incidents in an answer. None if it was declined."""

    def numbers(question, username="ciso"):
        answer = ask(question, username)
        if answer.outcome == "answered":
            return [int(card.reference[-1]) for card in answer.results[0].records]
        return None

    return numbers


@pytest.mark.parametrize("name", ["incidents", "risks"])
def test_saving_an_untouched_page_changes_nothing(name):
    before = catalog.current().token

    assert not settings("admin", name).errors()
    assert catalog.current().token == before


def test_an_administrator_renames_a_list_and_opens_it_to_a_role(found, incidents):
    assert not settings("ciso").errors(title="Mishaps", readers=["viewer"])
    assert (found("mishaps"), found("incidents", "viewer")) == (None, None)

    assert not settings("admin").errors(title="Mishaps", readers=["viewer", "ciso"])

    assert found("mishaps in York", "viewer") == [2]
    assert found("mishaps", "auditor") is None
    assert counts(incidents()) == (0, 0, 4)
    assert set(settings("admin").errors(title=" ")) == {"title"}


def test_only_an_editor_has_the_pages():
    for address in ("/register/incidents/settings/", "/teach/"):
        assert signed_in("auditor").post(address).status_code == 403


def test_an_old_tab_undoes_nothing():
    stale = settings("admin")
    settings("admin").send({"readers": [], "names": "mishaps", "column-site-type": "text"})
    stale.send({"column-loss-names": "damage"})

    list_ = catalog.current()["incidents"]
    assert (list_.readers, list_.names, list_.columns["site"].type.name) == ([], ["mishaps"], "text")
    assert list_.columns["loss"].names == ["damage"]


@pytest.mark.parametrize("key", ["loss", "systems", "vendor"])
def test_a_column_goes_through_every_type_and_loses_nothing(key):
    stored = Record.objects.filter(list="incidents").values("cells", "values", "search_text")
    before, original = list(stored), catalog.current()["incidents"].columns[key].type.name
    settings().send({"role-rank": ""})
    form = settings()
    for name in (*(name for name in TYPES if name not in ("link", original)), original):
        assert not form.errors({f"column-{key}-type": name, f"initial-column-{key}-type": ""})
        assert catalog.current()["incidents"].columns[key].type.name == name

    assert list(stored.all()) == before
    assert linked(record("incidents", "INC-001"), "vendor") == ["SUP-2"]


def test_dates_that_could_be_read_two_ways_are_asked_about():
    imported("Code,Place,Seen\nV-1,Gate,01/02/2027\nV-2,Roof,never\nV-3,Yard,soon\n", name="visits.csv")
    form = settings(name="visits")
    again = Form(form.client, form.address, form.send({"column-seen-type": "date"}))

    assert "could be read in two ways" in again.text
    assert not again.errors({"column-seen-convention": "month-first"})
    assert record("visits", "V-1").values["seen"] == "2027-01-02"


def test_someone_with_scopes_cannot_turn_a_link_into_text():
    limited_editor("SCOPE-3")

    assert settings("lab").errors({"column-vendor-type": "text"})
    assert catalog.current()["incidents"].columns["vendor"].is_link


def test_roles_give_askgrcs_words_their_meaning(found, incidents):
    assert set(settings().errors({"role-due": "site"})) == {"role-due"}
    assert not settings().errors({"role-rank": "loss", "role-title": "site", "role-owner": ""})

    assert found("top 2 incidents") == [1, 3]
    assert record("incidents", "INC-002").title == "York"
    assert counts(incidents()) == (0, 0, 4)
    assert "owner" not in catalog.current()["incidents"].roles


def test_values_are_put_in_order(found):
    ranks = {value("site", key): rank for key, rank in (("hull", 3), ("york", 2), ("leeds", 1))}
    assert settings().errors({value("site", "hull"): 3})
    assert not settings().errors(ranks | {"role-rank": "site"})

    assert found("top 2 incidents") == [4, 2]


@pytest.mark.parametrize(("state", "numbers"), [("open", [2, 3, 4]), ("finished", [3, 4])])
def test_a_question_is_declined_until_its_status_is_settled(ask, found, state, numbers):
    assert ask("open incidents").settings_url == "/register/incidents/settings/"
    assert not settings().errors({value("status", "gnarly"): state})

    assert found("open incidents") == numbers


@pytest.mark.parametrize(
    ("word", "meaning", "question", "numbers"),
    [
        ("snafus", {"meaning": "incidents"}, "snafus in York", [2]),
        ("ouch", {"meaning": "incidents.loss"}, "incidents with ouch over 50", [1, 3]),
        ("mothership", {"meaning": "incidents.site.leeds"}, "mothership incidents", [1, 3]),
        ("eye watering", {"question": "incidents with a loss over 1000"}, "eye watering incidents", [1]),
    ],
)
def test_a_taught_word_holds_for_everyone_and_through_an_import(
    found, incidents, word, meaning, question, numbers
):
    assert found(question) is None
    assert not teach(word, **meaning)
    incidents()

    assert found(question, "auditor") == numbers


def test_a_word_has_its_latest_meaning_until_it_is_forgotten(found):
    teach("zappy", question="incidents in York")
    teach("Zappy", meaning="incidents.site.hull")
    assert found("zappy incidents") == [4]

    form = settings()
    form.send({name: "on" for name in form.values if name.startswith("forget-")})
    assert found("zappy incidents") is None


@pytest.mark.parametrize(
    ("word", "meaning"),
    [
        ("?!", {"meaning": "incidents"}),
        ("zappy", {}),
        ("zappy", {"meaning": "incidents.nothing"}),
        ("zappy", {"question": "incidents by site"}),
        ("zappy", {"question": "blorp incidents"}),
    ],
)
def test_a_lesson_that_means_nothing_is_refused(builtin, word, meaning):
    assert teach(word, **meaning)
