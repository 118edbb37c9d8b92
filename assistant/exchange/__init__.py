"""Files into the register, and the register into files. docs/import.md follows a file's way."""
