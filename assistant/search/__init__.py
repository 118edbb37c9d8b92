"""Finding records by their words and by their meaning: the indexes, their upkeep and the ranking."""
