import pytest

from tests.support.sign_in import IdentityProvider


@pytest.fixture(autouse=True)
def quick_hashing(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


@pytest.fixture
def configure(monkeypatch):
    def set_variables(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(f"ASKGRC_{name.upper()}", str(value))

    return set_variables


@pytest.fixture(scope="session")
def identity_provider():
    from oidc_provider_mock import run_server_in_thread  # slow to import

    with pytest.MonkeyPatch.context() as patch, run_server_in_thread() as server:
        patch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
        provider = IdentityProvider(server.server_port)
        with provider.http:
            yield provider


@pytest.fixture
def sso(db, identity_provider, monkeypatch):
    for name, value in identity_provider.settings.items():
        monkeypatch.setenv(name, value)
    return identity_provider
