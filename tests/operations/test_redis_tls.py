"""A real Redis that speaks TLS alone, under a private authority, and asks for a client's certificate."""

import shutil
import subprocess
from contextlib import closing
from urllib.parse import urlencode

import httpx
import pytest
from redis import Redis, RedisError

from config import env
from tests.support.instance import palette_answer
from tests.support.processes import free_port, is_listening, running, wait_for
from tests.support.stacks import once_for_both
from worker.locks import LockBusy, exclusive

PASSWORD, FLOWER_PASSWORD = "the-redis-password", "the-flower-password"


def certify(folder, name, *options):
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", f"{name}.key"]
    command = ["openssl", "req", "-x509", *key, "-subj", f"/CN={name}", "-out", f"{name}.pem", *options]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder / f"{name}.pem"


@pytest.fixture(scope="module")
def redis_url(tmp_path_factory):
    """Gives the server's URL: a right one, unless told otherwise."""
    if not (shutil.which("redis-server") and shutil.which("openssl")):
        pytest.skip("redis-server or openssl is not on the PATH")
    folder, port = tmp_path_factory.mktemp("tls"), free_port()
    authority = certify(folder, "authority", "-addext", "keyUsage=keyCertSign")
    signed = ["-CA", authority, "-CAkey", "authority.key", "-addext", "basicConstraints=CA:FALSE"]
    certificate = certify(folder, "redis", *signed, "-addext", "subjectAltName=IP:127.0.0.1")
    key = certificate.with_suffix(".key")

    def url(host="127.0.0.1", trusts_authority=True):
        files = {"ssl_certfile": certificate, "ssl_keyfile": key}
        files |= {"ssl_ca_certs": authority} if trusts_authority else {}
        return f"rediss://:{PASSWORD}@{host}:{port}/0?{urlencode(files)}"

    address = ["--port", 0, "--tls-port", port, "--bind", "127.0.0.1"]
    tls = ["--tls-cert-file", certificate, "--tls-key-file", key, "--tls-ca-cert-file", authority]
    command = ["redis-server", *address, *tls, "--requirepass", PASSWORD, "--save", ""]
    with running(command, port, stdout=subprocess.DEVNULL):
        yield url


@once_for_both
def test_a_question_is_answered_and_flower_sees_it(redis_url, new_demo):
    instance = new_demo(
        REDIS_URL=redis_url(), ASKGRC_FLOWER_PASSWORD=FLOWER_PASSWORD, AI_ASSISTANT_RATE_LIMIT="0"
    )
    port = free_port()
    with (
        instance.start("flower", "--port", port),
        instance.start("serve"),
        closing(instance.session("ciso")) as session,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", auth=("flower", FLOWER_PASSWORD)) as flower,
    ):
        assert "RISK-3" in palette_answer(session, "Which critical risks are open?")

        wait_for(lambda: is_listening(port))
        wait_for(lambda: flower.get("/api/workers?refresh=1").json(), 30)
        # Workers tell of their tasks only once Flower has asked them to, which it does every 5 seconds.
        wait_for(
            lambda: palette_answer(session, "risks") and flower.get("/api/tasks?taskname=ask").json(), 30
        )
        queues = flower.get("/api/queues/length").raise_for_status().json()["active_queues"]
        assert {queue["name"] for queue in queues} == {"questions", "bulk"}
    assert PASSWORD not in instance.log.read_text()


def test_a_lock_is_held(redis_url, monkeypatch):
    monkeypatch.setenv("REDIS_URL", redis_url())
    with exclusive("rebuild") as check:
        check()
        with pytest.raises(LockBusy), exclusive("rebuild"):
            pass


@pytest.mark.parametrize("flaw", [{"trusts_authority": False}, {"host": "localhost"}], ids=str)
def test_a_certificate_that_cannot_be_verified_gets_no_password(redis_url, new_demo, monkeypatch, flaw):
    with Redis.from_url(redis_url()) as observer:
        observer.config_resetstat()

        doctor = new_demo(REDIS_URL=redis_url(**flaw)).run("doctor", "--wait", 0.1, check=False)
        assert "cannot be reached over TLS" in doctor.stdout
        monkeypatch.setenv("REDIS_URL", redis_url(**flaw))
        with pytest.raises(RedisError, match="CERTIFICATE_VERIFY_FAILED"), exclusive("rebuild"):
            pass

        assert not {"cmdstat_auth", "cmdstat_hello"} & observer.info("commandstats").keys()


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("rediss://:{}@127.0.0.1:1/0?ssl_cert_reqs=none", "always verified"),
        ("rediss://:{}@127.0.0.1:1/0?ssl_check_hostname=false", "always verified"),
        ("rediss://:{}@127.0.0.1:1/0?ssl_ca_certs=missing.pem", "ssl_ca_certs names no file"),
        ("redis://:{}@127.0.0.1:1/0?ssl_cert_reqs=required", "need the scheme rediss://"),
        ("rediss://:[{}]@127.0.0.1:1/0", "not a URL"),
    ],
)
def test_a_url_that_would_not_be_verified_is_refused(monkeypatch, url, message):
    monkeypatch.setenv("REDIS_URL", url.format(PASSWORD))
    with pytest.raises(env.ConfigurationError, match=f"REDIS_URL.*{message}") as refusal:
        env.current()
    assert PASSWORD not in str(refusal.value)
