"""Proposing rules, to-dos and appointments, and their ends, with no language model."""
