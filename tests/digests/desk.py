"""Someone who saves questions and schedules them, through the pages and the API."""

from datetime import UTC, datetime, timedelta

from assistant.digests import delivery
from assistant.register.catalog import Catalog
from assistant.register.editing import changing_register
from tests.support.imports import counts, imported
from tests.web.pages import Visitor

WEDNESDAY = datetime(2031, 3, 12, 12, tzinfo=UTC)
SAVED = "/api/v1/assistant/saved/"
ACTIONS = """\
Ref,Title,Owner,Status,Due date,Team,Cost,Scope,Sensitivity
C-1,Patch the gateway,Hélène Marchand,Open,2031-03-01,Network,100,SCOPE-3,
C-2,Renew the certificate,Sophie Brennan,Open,2031-03-05,Network,200,SCOPE-2,
C-3,Call Mrs Quéroult back,Hélène Marchand,Open,2031-03-02,Care,300,SCOPE-3,phi
C-4,Rotate the keys,Hélène Marchand,Open,2031-03-20,Platform,400,SCOPE-3,
C-5,Negotiate with Zephyr,Hélène Marchand,Open,2031-03-03,Legal,9876,SCOPE-2,
C-6,Test the backups,Sophie Brennan,Closed,2031-04-10,Platform,600,SCOPE-2,
"""


class Desk(Visitor):
    def save(self, question, **fields):
        """The id of the saved question."""
        answer = self.ask(question)
        assert answer["data-outcome"] == "answered", answer.text
        saving = {"answer_id": answer["data-id"], "name": "Monday's question"} | fields
        response = self.client.post(SAVED, saving, "application/json")
        assert response.status_code == 201, response.text
        return response.json()["id"]

    def answer(self, saved):
        return self.client.get(f"{SAVED}{saved}/answer/").json()

    def references(self, saved):
        return sorted(card["reference"] for card in self.answer(saved)["results"][0]["records"])

    def schedule(self, saved, kind="digest", expect=200, **fields):
        address = f"{SAVED}{saved}/schedules/{kind}/"
        response = self.client.put(address, {"frequency": "daily"} | fields, "application/json")
        assert response.status_code == expect, response.text
        return response.json()

    @staticmethod
    def let_read(name, *roles):
        with changing_register():
            catalog = Catalog.load()
            catalog[name].readers = list(roles)
            catalog.save()


def reimport(content, *flags):
    counts(imported(content, "--list", "Chores", *flags, name="chores.csv"))


def later(clock, **time):
    """Lets that long pass, a day by default, and then does what a worker would."""
    clock.shift(timedelta(**time or {"days": 1}))
    while delivery.step():
        pass


def body(mail):
    return mail.get_content().replace("\r\n", "\n")
