"""Ratings of answers, kept with what was answered."""
