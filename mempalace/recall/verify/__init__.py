"""Checking a draft's claims against the record."""
