class CannotAssist(Exception):
    """Its message is for the developer, and never holds a token, a key or a file's content."""
