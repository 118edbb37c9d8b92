"""Published frameworks, read from the formats that they come in."""
