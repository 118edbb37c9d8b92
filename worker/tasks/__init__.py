"""Every module here is loaded by the worker. A task takes ids and returns nothing, since both are logged."""
