"""Pins: a model points to the user's words, and code checks the pointer and remembers it."""
