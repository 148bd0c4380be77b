"""Keeping a palace for years: checking, repairing and forgetting."""
