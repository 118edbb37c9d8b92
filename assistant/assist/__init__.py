"""The code assistant's client. It runs on a developer's workstation, with no database."""
