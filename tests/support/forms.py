"""A page's form, filled in and sent as a browser would."""

from html.parser import HTMLParser

from tests.support.imports import record
from tests.support.register import signed_in


class Form(HTMLParser):
    """The form in a page's `main`. Give it a response to go on from a refusal."""

    def __init__(self, client, address, response=None):
        super().__init__()
        self.client, self.address, self.values, self._open = client, address, {}, None
        response = response or client.get(address)
        assert response.status_code in (200, 409), response.status_code
        self.text = response.text.partition("<main")[2].partition("</main>")[0]
        self.feed(self.text)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "input" and given.get("type") == "checkbox":
            self.values.setdefault(given["name"], []).extend(
                [given.get("value", "on")] * ("checked" in given)
            )
        elif tag == "input":
            self.values.setdefault(given["name"], []).append(given.get("value", ""))
        elif tag in ("select", "textarea"):
            self._open = (tag, given["name"])
        elif tag == "option" and self._open and ("selected" in given or self._open[1] not in self.values):
            self.values[self._open[1]] = [given["value"]]

    def handle_data(self, data):
        if self._open and self._open[0] == "textarea":
            self.values[self._open[1]] = [data.removeprefix("\n").replace("\n", "\r\n")]

    def handle_endtag(self, tag):
        if tag in ("select", "textarea"):
            self._open = None

    def __getitem__(self, name):
        [value] = self.values[name]
        return value

    def send(self, changes=None, **more):
        return self.client.post(self.address, self.values | (changes or {}) | more)

    def errors(self, changes=None, **more):
        """Sends it. Empty if it was saved."""
        response = self.send(changes, **more)
        return {} if response.status_code == 302 else dict(response.context["form"].errors)


def record_form(username, kind, reference=None):
    address = f"{record(kind, reference).get_absolute_url()}edit/" if reference else f"/register/{kind}/new/"
    return Form(signed_in(username), address)


def edit(username, kind, target, **changes):
    """Gives the form's errors."""
    return record_form(username, kind, target).errors(changes)


def confirm(username, address):
    """Sends a page that asks before it deletes."""
    return Form(signed_in(username), address).send()
