from typing import Any

from django.core import checks

from assistant.register.roles import Role
from config import env


@checks.register("accounts")
def mapped_roles_exist(**_: Any) -> list[checks.Error]:
    return [
        checks.Error(
            f"ASKGRC_OIDC_ROLES gives '{role}', which is not a role.",
            hint=f"Use one of: {', '.join(Role.values)}.",
            id="accounts.E001",
        )
        for _group, role in env.current().sign_in.oidc_roles
        if role not in Role.values
    ]
