"""Holding a model's plan against the words that it quotes, where the built-in planner has no reading.

The question's words make demands of the plan (`names`, `figures`, `logic`, `shaping`), and each part of the
plan must have words behind it (`additions`). `unknown` deals with the words that askgrc does not know.
"""
