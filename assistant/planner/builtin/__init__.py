"""The planner that needs no model. docs/planner.md tells how it reads a question."""
