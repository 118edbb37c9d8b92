"""Browsers that sign in, an authenticator app, and an OpenID Connect provider on loopback."""

import base64
import re
import time

import httpx
from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from django.test import Client

from tests.support.register import follow_link, person, run_command

PASSWORD = "a long enough passphrase"


def link(username="ciso", *options):
    return run_command("link", username, *options).strip()


def by_link(username="ciso", *options):
    client = Client()
    follow_link(client, link(username, *options))
    return client


def by_password(username="ciso", password=PASSWORD, address="127.0.0.1"):
    client = Client(REMOTE_ADDR=address)
    client.page = client.post("/sign-in/", {"username": username, "password": password})
    return client


def choose_password(client, password=PASSWORD):
    return client.post("/account/", {"new_password1": password, "new_password2": password})


def who(client):
    """Whose account page this browser can open, if anyone's."""
    page = client.get("/account/")
    return page.context["user"].username if page.status_code == 200 else None


def edit_person(client, target, **changes):
    edited = person(target)
    form = {"name": edited.name, "username": edited.username, "role": edited.role, "is_active": "on"}
    form = {name: value for name, value in (form | changes).items() if value}
    return client.post(f"/administration/people/{edited.pk}/", form)


def api_status(token):
    return Client().get("/api/v1/search/?q=risk", headers={"Authorization": f"Bearer {token}"}).status_code


def app_code(secret):
    return TOTP(base64.b32decode(secret), 6, SHA1(), 30).generate(time.time()).decode()


def add_app(client):
    """Gives its secret, and the recovery codes."""
    secret = re.search(r'id="secret">(\w+)', client.get("/account/app/").text)[1]
    page = client.post("/account/app/", {"code": app_code(secret)}, follow=True)
    return secret, re.findall(r"<code>(\d+)</code>", page.text)


def give_code(client, code):
    return client.post("/sign-in/second-factor/", {"code": code})


class IdentityProvider:
    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}"
        self.http = httpx.Client(base_url=self.url, verify=False)
        self.settings = {
            "ASKGRC_OIDC_ISSUER": self.url,
            "ASKGRC_OIDC_CLIENT_ID": "askgrc",
            "ASKGRC_OIDC_CLIENT_SECRET": "a secret",
        }

    def knows(self, subject, **claims):
        self.http.put(f"/users/{subject}", json=claims).raise_for_status()

    def answer(self, page, **form):
        """Goes where askgrc's page leads, and gives the address that the provider sends the browser to."""
        return self.http.post(page["Refresh"].partition("url=")[2], data=form).headers["Location"]

    def sign_in(self, subject, client=None, start=None, **claims):
        client = client or Client()
        self.knows(subject, **claims)
        page = start(client) if start else client.post("/sign-in/oidc/")
        client.page = client.get(self.answer(page, sub=subject), follow=True)
        return client
