from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.utils import timezone

from assistant.api.models import Token
from assistant.register.models import Person
from tests.support.register import run_command
from tests.support.sign_in import api_status as status

pytestmark = pytest.mark.django_db


def issue(*options):
    return run_command("token", "ciso", *options).strip()


def test_revoking_one_token_leaves_the_others():
    first, second = issue("--name", "report"), issue()
    listed = run_command("token", "ciso", "--list").splitlines()
    assert [status(first), status(second), listed[0].endswith("report")] == [200, 200, True]
    run_command("token", "ciso", "--revoke", listed[0].split()[0])
    assert [status(first), status(second)] == [401, 200]
    run_command("token", "ciso", "--revoke", "all")
    assert status(second) == 401


def test_a_token_expires():
    token = issue("--days", 1)
    assert Token.objects.get().expires <= timezone.now() + timedelta(days=1)
    Token.objects.update(expires=timezone.now())
    assert status(token) == 401


def test_a_deactivated_user_s_token_stops_and_can_still_be_revoked():
    token = issue()
    Person.objects.filter(username="ciso").update(is_active=False)
    assert status(token) == 401
    run_command("token", "ciso", "--revoke", "all")
    assert not Token.objects.exists()


def test_a_mistyped_token_is_401():
    token = issue()
    assert {status(each) for each in (token[:-5], "", "a b", "é")} == {401}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nobody"], "no active user"),
        (["ciso", "--days", 0], "--days"),
        (["ciso", "--revoke", "7"], "no such token"),
    ],
)
def test_the_command_names_its_problem(arguments, cause):
    with pytest.raises(CommandError, match=cause):
        run_command("token", *arguments)
