from assistant.query.computed import computed_columns

__all__ = ["computed_columns"]
