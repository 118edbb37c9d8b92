from config.section import Section


class SignIn(Section):
    """How people prove who they are."""

    prefix = "ASKGRC_"
