"""Finding requirements by meaning: the index, its upkeep and its tool."""
