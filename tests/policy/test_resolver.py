from itertools import product
from typing import get_args

import pytest

from assistant.policy.resolver import SCOPES, Posture, is_wider, resolve_effective_policy, resolve_posture
from config.schema import Mode

EVERY_INPUT = list(product(get_args(Mode), SCOPES, [True, False, None]))


@pytest.mark.parametrize(
    ("mode", "scope", "production", "effective"),
    [
        ("byo", "code_only", True, "code_only"),
        ("byo", "phi", True, "code_only"),
        ("managed_claude_baa", "phi", True, "phi"),
        ("managed_claude_baa", "deidentified", True, "code_only"),
        ("managed_claude_baa", "synthetic", True, "synthetic"),
        ("byo", "phi", False, "synthetic"),
        ("byo", "deidentified", False, "synthetic"),
        ("off", "phi", True, "code_only"),
        ("managed_endpoint", "synthetic", True, "code_only"),
        ("managed_endpoint", "phi", True, "code_only"),
        ("managed_endpoint", "records", True, "records"),
        ("managed_claude", "records", True, "records"),
        ("managed_claude_baa", "records", True, "records"),
        ("managed_endpoint", "records", False, "synthetic"),
        ("byo", "records", True, "code_only"),
        ("off", "records", False, "code_only"),
    ],
)
def test_effective_scope(mode, scope, production, effective):
    assert resolve_effective_policy(mode, scope, production).data_scope == effective


def test_properties_of_every_input():
    for mode, scope, production in EVERY_INPUT:
        result = resolve_effective_policy(mode, scope, production)
        assert result.mode == mode
        assert not is_wider(result.data_scope, scope)
        assert result.data_scope != "deidentified"
        assert (result.reason is None) == (result.data_scope == scope)
        if result.data_scope == "phi":
            assert (mode, production) == ("managed_claude_baa", True)
        if production is None or mode == "off":
            assert result.data_scope == "code_only"
        assert resolve_effective_policy(mode, result.data_scope, production).reason is None


def test_every_clamp_is_in_the_reason():
    reason = resolve_effective_policy("off", "phi", False).reason
    assert "from phi to synthetic" in reason
    assert "from synthetic to code_only" in reason


@pytest.mark.parametrize(
    ("environment", "stated", "posture"),
    [
        ("dev", Posture(), Posture(False, "synthetic")),
        ("staging", Posture(), Posture(False, "phi")),
        ("prod", Posture(), Posture(True, "phi")),
        ("prod", Posture(production=False), Posture(False, "phi")),
        ("dev", Posture(data_class="phi"), Posture(False, "phi")),
        ("poc", Posture(production=True), Posture(True, None)),
        (None, Posture(), Posture()),
    ],
)
def test_posture_is_derived_from_a_known_name_unless_stated(environment, stated, posture):
    assert resolve_posture(environment, stated) == posture
