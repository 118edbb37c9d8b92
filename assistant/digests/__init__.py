"""Saved questions, and the digests and reminders that bring their answers unasked."""
