"""Scoring search against labelled questions, by drawer id and never by text."""
