"""How each provider is spoken to. Only the policy gate calls a remote one."""
