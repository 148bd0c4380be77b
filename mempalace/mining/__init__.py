"""Runs of `mine` and `sync`."""
