"""Vectors for passages, and the index that finds the nearest."""
