from config.section import Section


class Sending(Section):
    """Where digests may go."""

    prefix = "ASKGRC_"
