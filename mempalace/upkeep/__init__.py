"""Keeping a palace for years: export, moving in, erasure and repair."""
