"""Documents to send on: the management review pack, and the statement of applicability."""
